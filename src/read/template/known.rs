//! Recognising the templates of an earlier log, which a rules file has only as digests.

use super::cluster::{is_mask, is_outcome, words};
use crate::thresholds::OUTLINES_TRIED;
use foldhash::HashSet;
use sha2::{Digest, Sha256};
use std::collections::{BTreeMap, BTreeSet};

/// 64 bits of SHA-256. The text cannot be read from it; only a guess at the whole text can be confirmed.
pub(crate) fn digest(text: &str) -> u64 {
    let hash = Sha256::new().chain_update(b"tracelore kind\0").chain_update(text).finalize();
    hash.first_chunk().map_or(0, |&bytes| u64::from_be_bytes(bytes))
}

/// A template with `_` for each word but its masks: `Login by * from *, ok` has the outline `__* _*, _`.
fn outline(template: &str) -> String {
    words(template).into_iter().map(|word| if is_mask(word) { word } else { "_" }).collect()
}

/// The templates of a log's messages, in a form that recognises them and cannot be read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct KnownTemplates {
    /// For each outline, the digests of the templates that have it.
    pub(crate) by_outline: BTreeMap<String, BTreeSet<u64>>,
}

impl KnownTemplates {
    pub(crate) fn of<'a>(templates: impl Iterator<Item = &'a str>) -> Self {
        let mut known = KnownTemplates::default();
        for template in templates {
            known.by_outline.entry(outline(template)).or_default().insert(digest(template));
        }
        known
    }
}

/// The masks of an outline, each with its position among the words.
type Masks<'a> = Vec<(usize, &'a str)>;

/// Looks a shape up by digest, once for each outline of its length. So the cost does not grow with the templates.
pub struct Recogniser<'a> {
    digests: HashSet<u64>,
    /// By the number of words, those with the fewest masks first.
    outlines: BTreeMap<usize, Vec<Masks<'a>>>,
}

impl<'a> Recogniser<'a> {
    pub fn new(known: &'a KnownTemplates) -> Self {
        let mut outlines: BTreeMap<usize, Vec<Masks>> = BTreeMap::new();
        for outline in known.by_outline.keys() {
            let mut starts: Vec<usize> = outline.match_indices(['_', '*']).map(|found| found.0).collect();
            starts.push(outline.len());
            let words = starts.windows(2).map(|ends| &outline[ends[0]..ends[1]]).enumerate();
            outlines.entry(words.len()).or_default().push(words.filter(|word| word.1.starts_with('*')).collect());
        }
        outlines.values_mut().for_each(|alike| alike.sort_by_key(Vec::len));
        Recogniser { digests: known.by_outline.values().flatten().copied().collect(), outlines }
    }

    /// The known template with the fewest masks that fits.
    pub fn template_of(&self, shape: &str, words: &[&str]) -> Option<String> {
        if self.digests.is_empty() {
            return None;
        }
        if self.digests.contains(&digest(shape)) {
            return Some(shape.to_owned());
        }
        // A value at the end may be a name of several words.
        let is_in_name = |word: &&&str| word.starts_with(char::is_uppercase) && !is_outcome(word);
        let spare = words.iter().rev().take(4).take_while(is_in_name).count().saturating_sub(1);
        (0..=spare).find_map(|spare| self.fitting(&words[..words.len() - spare], spare > 0))
    }

    fn fitting(&self, words: &[&str], must_end_masked: bool) -> Option<String> {
        let own_masks = words.iter().filter(|word| is_mask(word)).count();
        let can_mask: Vec<bool> = words.iter().map(|word| !is_outcome(word)).collect();
        let could_fit = |masks: &&Masks| {
            masks.iter().all(|mask| can_mask[mask.0])
                && masks.iter().filter(|mask| is_mask(words[mask.0])).count() == own_masks
                && (!must_end_masked || (words.len() > 2 && masks.last().is_some_and(|mask| mask.0 + 1 == words.len())))
        };
        self.outlines.get(&words.len())?.iter().filter(could_fit).take(OUTLINES_TRIED).find_map(|masks| {
            let mut template = words.to_vec();
            masks.iter().for_each(|&(position, mask)| template[position] = mask);
            Some(template.concat()).filter(|template| self.digests.contains(&digest(template)))
        })
    }
}
