//! Merging shapes that differ only in values. Shapes of one length are split, top down, at every word that could be what
//! a rule is about; a group whose remaining differences all look like values is one template.

use super::shape::is_route;
use foldhash::HashMap;

/// A word with the space or sign that follows it, so that `user=alice` has its value as a word of its own.
fn words(shape: &str) -> Vec<&str> {
    shape.split_inclusive([' ', '=']).collect()
}

fn core(word: &str) -> &str {
    word.trim_matches(|c: char| !c.is_alphanumeric() && c != '*' && c != '/')
}

/// The punctuation and space after a word.
fn ending(word: &str) -> &str {
    &word[word.trim_end_matches([' ', ',', ';', ':', '.', '"']).len()..]
}

/// Words that tell what happened or how it went.
fn is_outcome(word: &str) -> bool {
    const OUTCOMES: &[&str] = &[
        "abort", "add", "begin", "close", "commit", "complete", "create", "delete", "done", "down", "end", "error",
        "exit", "fail", "failure", "found", "get", "in", "lock", "login", "logout", "lost", "not", "off", "ok", "on",
        "open", "out", "paid", "post", "put", "read", "remove", "rollback", "sent", "start", "stop", "success",
        "timeout", "unlock", "up", "update", "write",
    ];
    let word = core(word).to_ascii_lowercase();
    word.bytes().all(|byte| byte.is_ascii_alphabetic())
        && ((word.len() > 4 && (word.ends_with("ed") || word.ends_with("ing"))) || OUTCOMES.contains(&word.as_str()))
}

/// A path, host or address rather than a word of the language.
fn is_name(word: &str) -> bool {
    let word = core(word);
    word.contains(['/', '\\', '@', '*'])
        || (word.contains('.') && !word.contains(char::is_uppercase))
        || word.matches('.').count() > 2
}

#[derive(PartialEq, Clone, Copy)]
enum Verdict {
    Wording,
    /// A value only by the number of different words seen there.
    Likely,
    Value,
}

fn judge(variants: &[&str], before: Option<&str>) -> Verdict {
    let outcomes = variants.iter().filter(|word| is_outcome(word)).count();
    let names = variants.iter().filter(|word| is_name(word)).count();
    let masked = variants.iter().any(|word| core(word) == "*");
    let numbered = variants.iter().filter(|word| word.contains(|c: char| c.is_ascii_digit())).count();
    let key = before.filter(|word| word.ends_with('=') || word.ends_with(": ")).map(str::to_ascii_lowercase);
    let follows_method = before.is_some_and(|word| ["GET", "POST", "PUT", "DELETE", "PATCH"].contains(&core(word)));
    let tells_state = ["action", "event", "op=", "outcome", "result", "state", "status", "success", "type"];
    if outcomes * 3 > variants.len() || (follows_method && !masked && variants.len() <= 30) {
        Verdict::Wording
    } else if names == variants.len() || (masked && (key.is_some() || names * 2 >= variants.len())) {
        Verdict::Value
    } else if let Some(key) = key.filter(|key| key.ends_with('=')) {
        if variants.len() < 12 && tells_state.iter().any(|word| key.contains(word)) {
            Verdict::Wording
        } else {
            Verdict::Value
        }
    } else if masked
        || variants.len() >= if before.is_none() { 8 } else { 3 }
        || (numbered == variants.len() && numbered >= 3)
    {
        Verdict::Likely
    } else {
        Verdict::Wording
    }
}

/// The word at which `group` must be split, or else its template.
fn examine(shapes: &[Vec<&str>], group: &[usize]) -> Result<String, usize> {
    let first = &shapes[group[0]];
    // For each word that varies: its verdict, how many variants it has, and its position.
    let mut varying = Vec::new();
    let mut variants = Vec::new();
    for position in
        (0..first.len()).filter(|&position| group.iter().any(|&shape| shapes[shape][position] != first[position]))
    {
        variants.clear();
        variants.extend(group.iter().map(|&shape| shapes[shape][position]));
        variants.sort_unstable();
        variants.dedup();
        let keys_differ = variants.iter().any(|word| word.ends_with('='));
        let verdict = if keys_differ {
            Verdict::Wording
        } else {
            judge(&variants, position.checked_sub(1).map(|before| first[before]))
        };
        varying.push((verdict, variants.len(), position));
    }
    let fewest = |verdict| varying.iter().filter(|word| word.0 == verdict).min_by_key(|word| word.1).map(|word| word.2);
    let likely: Vec<usize> = varying.iter().filter(|word| word.0 == Verdict::Likely).map(|word| word.2).collect();
    let is_fixed = |position: &usize| {
        varying.iter().all(|word| word.2 != *position) && first[*position].contains(char::is_alphabetic)
    };
    let fixed = (0..first.len()).filter(is_fixed).count();
    let doubtful = fixed < 2 * likely.len() || likely.windows(2).any(|pair| pair[0] + 1 == pair[1]);
    let split = fewest(Verdict::Wording)
        .or(fewest(Verdict::Likely).filter(|_| doubtful))
        .or(fewest(Verdict::Value).filter(|_| fixed == 0));
    if let Some(position) = split {
        return Err(position);
    }
    let write = |(position, word): (usize, &&str)| {
        if varying.iter().all(|word| word.2 != position) {
            return (*word).to_owned();
        }
        let ending = ending(word);
        let is_shared = group.iter().all(|&shape| shapes[shape][position].ends_with(ending));
        format!(
            "*{}",
            if is_shared {
                ending
            } else if position + 1 < first.len() {
                " "
            } else {
                ""
            }
        )
    };
    Ok(first.iter().enumerate().map(write).collect())
}

/// The template of each shape. A shape that fits one of the `known` templates gets that one.
pub fn label(shapes: &[&str], known: &[&str]) -> Vec<String> {
    let (texts, shapes): (_, Vec<Vec<&str>>) = (shapes, shapes.iter().map(|shape| words(shape)).collect());
    let mut known_by_length: HashMap<usize, Vec<Vec<&str>>> = HashMap::default();
    known
        .iter()
        .map(|template| words(template))
        .for_each(|words| known_by_length.entry(words.len()).or_default().push(words));
    let is_mask = |word: &&str| word.strip_suffix(ending(word)) == Some("*");

    let mut labels = vec![String::new(); shapes.len()];
    let mut unknown = Vec::new();
    for (shape, words) in shapes.iter().enumerate() {
        if is_route(texts[shape].as_bytes()) {
            labels[shape] = texts[shape].to_owned();
            continue;
        }
        let fits = |template: &&Vec<&str>| {
            template.iter().zip(words).all(|(known, word)| known == word || (is_mask(known) && !is_outcome(word)))
        };
        // A value at the end may be a name of several words.
        let is_in_name = |word: &&&str| word.starts_with(char::is_uppercase) && !is_outcome(word);
        let spare = words.iter().rev().take(4).take_while(is_in_name).count().saturating_sub(1);
        let fitting = (0..=spare).find_map(|spare| {
            let candidates = known_by_length.get(&(words.len() - spare)).into_iter().flatten().filter(fits);
            candidates
                .filter(|template| spare == 0 || template.len() > 2 && template.last().is_some_and(is_mask))
                .min_by_key(|template| template.iter().copied().filter(is_mask).count())
        });
        match fitting {
            Some(template) => labels[shape] = template.concat(),
            None => unknown.push(shape),
        }
    }
    unknown.sort_by_key(|&shape| shapes[shape].len());
    let mut groups: Vec<Vec<usize>> =
        unknown.chunk_by(|&a, &b| shapes[a].len() == shapes[b].len()).map(<[usize]>::to_vec).collect();
    while let Some(mut group) = groups.pop() {
        match examine(&shapes, &group) {
            Ok(template) => group.iter().for_each(|&shape| labels[shape].clone_from(&template)),
            Err(position) => {
                group.sort_by_key(|&shape| shapes[shape][position]);
                groups
                    .extend(group.chunk_by(|&a, &b| shapes[a][position] == shapes[b][position]).map(<[usize]>::to_vec));
            }
        }
    }
    labels
}
