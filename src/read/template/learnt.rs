//! The template of each shape in a log. They are so chosen that a check, which only recognises templates, finds the same.

use super::cluster::{cluster, is_mask, is_outcome, words};
use super::known::{KnownTemplates, Licence, Recogniser, digest};
use super::prepare::sql_start;
use super::shape::is_route;
use foldhash::HashSet;
use std::collections::BTreeSet;
use std::hash::BuildHasher;

/// A log's templates, with what their masks have stood for.
#[derive(Default)]
pub struct Learnt {
    templates: Vec<String>,
    licences: BTreeSet<(String, Licence)>,
}

impl Learnt {
    fn hashed(&self, hash: fn(&str) -> u64) -> KnownTemplates {
        let mut known = KnownTemplates::default();
        self.templates.iter().for_each(|template| known.add(template, hash(template)));
        self.licences.iter().for_each(|(template, licence)| known.add(template, hash(&licence.for_template(template))));
        known
    }

    pub fn known(&self) -> KnownTemplates {
        self.hashed(digest)
    }

    /// Drops and returns the templates that differ from another only by a name of several words, where that has had names
    /// of one. A name has no word that the log's other messages use. Only masks that have had such a name may have more.
    fn drop_those_with_longer_names(&mut self) -> HashSet<String> {
        let known = self.hashed(quick_hash);
        let recogniser = Recogniser::new(&known, quick_hash);
        let has_names = self.licences.iter().any(|licence| licence.1 != Licence::Outcomes);
        let fitted = |template: &String| has_names.then(|| recogniser.with_a_longer_name(&words(template))).flatten();
        let fits: Vec<_> = self.templates.iter().map(fitted).collect();
        let others = self.templates.iter().zip(&fits).filter(|(_, fit)| has_names && fit.is_none());
        let vocabulary: HashSet<String> =
            others.flat_map(|(template, _)| template.split(' ')).map(str::to_lowercase).collect();
        self.licences.retain(|licence| licence.1 == Licence::Outcomes);
        let mut dropped = HashSet::default();
        for (template, (other, place)) in
            self.templates.iter().zip(fits).filter_map(|(template, fit)| Some((template, fit?)))
        {
            if words(template)[place.clone()].iter().all(|word| !vocabulary.contains(&word.trim_end().to_lowercase())) {
                self.licences.insert((other, Licence::Names(place.start)));
                dropped.insert(template.clone());
            }
        }
        self.templates.retain(|template| !dropped.contains(template));
        dropped
    }

    fn of(shapes: &[&str], labels: &[String]) -> Learnt {
        let mut licences = BTreeSet::new();
        for (shape, label) in shapes.iter().zip(labels).filter(|(shape, label)| **shape != *label) {
            let (own, theirs) = (words(shape), words(label));
            let is_word = |&at: &usize| own.len() == theirs.len() && is_mask(theirs[at]) && !own[at].contains('*');
            for at in (0..own.len()).filter(is_word) {
                let is_name = own[at].trim_end().chars().all(char::is_alphabetic);
                let needed = [(is_outcome(own[at]), Licence::Outcomes), (is_name, Licence::Names(at))];
                licences.extend(needed.into_iter().filter(|need| need.0).map(|need| (label.clone(), need.1)));
            }
        }
        let distinct: HashSet<&String> = labels.iter().collect();
        Learnt { templates: distinct.into_iter().cloned().collect(), licences }
    }
}

fn quick_hash(text: &str) -> u64 {
    foldhash::quality::FixedState::default().hash_one(text)
}

/// `events` is how often each shape occurs. A shape that fits one of the `known` templates gets that one.
pub fn label(shapes: &[&str], events: &[u32], known: &KnownTemplates, is_first_edition: bool) -> (Vec<String>, Learnt) {
    let split: Vec<Vec<&str>> = shapes.iter().map(|shape| words(shape)).collect();
    // All that is left of these after masking is their wording.
    let is_final =
        |shape: &str| is_route(shape.as_bytes()) || (!is_first_edition && sql_start(shape.as_bytes()).is_some());
    let recogniser = Recogniser::new(known, digest);
    let mut labels = vec![String::new(); shapes.len()];
    let mut unknown = Vec::new();
    for (nth, (shape, words)) in shapes.iter().zip(&split).enumerate() {
        match is_final(shape).then(|| shape.to_string()).or_else(|| recogniser.template_of(shape, words)) {
            Some(template) => labels[nth] = template,
            None => unknown.push(nth),
        }
    }
    cluster(&split, (!is_first_edition).then_some(events), &unknown, &mut labels);
    let mut learnt = Learnt::of(shapes, &labels);
    if is_first_edition {
        return (labels, learnt);
    }

    let dropped = learnt.drop_those_with_longer_names();
    let known = learnt.hashed(quick_hash);
    let recogniser = Recogniser::new(&known, quick_hash);
    for nth in unknown {
        if shapes[nth] != labels[nth] || dropped.contains(&labels[nth]) {
            let found = recogniser.template_of(shapes[nth], &split[nth]);
            learnt.templates.extend(found.is_none().then(|| shapes[nth].to_owned()));
            labels[nth] = found.unwrap_or_else(|| shapes[nth].to_owned());
        }
    }
    (labels, learnt)
}
