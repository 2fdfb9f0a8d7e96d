//! English grammar: nouns, lists and sentences.

use std::fmt::Display;

use itertools::Itertools;

/// The number of items that a list shows before it counts the rest.
pub const MAX_LISTED_ITEMS: usize = 8;

/// A noun phrase without its article.
#[derive(Clone)]
pub struct Noun {
    pub singular: String,
    pub plural: String,
}

impl Noun {
    /// A noun with a regular plural.
    pub fn new(singular: &str) -> Self {
        let is_sibilant = ["s", "x", "z", "ch", "sh"].iter().any(|end| singular.ends_with(end));
        let suffix = if is_sibilant { "es" } else { "s" };
        Self { singular: singular.into(), plural: format!("{singular}{suffix}") }
    }

    pub fn append(self, qualifier: &str) -> Self {
        Self {
            singular: format!("{} {qualifier}", self.singular),
            plural: format!("{} {qualifier}", self.plural),
        }
    }

    pub fn add_alternative(self, other: Self) -> Self {
        Self {
            singular: format!("{} or {}", self.singular, other.singular),
            plural: format!("{} or {}", self.plural, other.plural),
        }
    }

    pub fn format_indefinite(&self) -> String {
        let starts_with_vowel = self.singular.starts_with(['a', 'e', 'i', 'o', 'u']);
        format!("{} {}", if starts_with_vowel { "an" } else { "a" }, self.singular)
    }

    pub fn format_count(&self, count: i64) -> String {
        format!("{count} {}", if count == 1 { &self.singular } else { &self.plural })
    }
}

/// Such as "a, b and c". A long list ends with the number of the omitted items.
pub fn join_list<T: Display>(items: impl IntoIterator<Item = T>, conjunction: &str) -> String {
    let mut items = items.into_iter();
    let mut shown =
        items.by_ref().take(MAX_LISTED_ITEMS).map(|item| item.to_string()).collect_vec();
    match items.count() {
        0 => {}
        omitted_count => shown.push(format!("{omitted_count} more")),
    }
    match shown.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => shown.concat(),
    }
}

/// Adds a period, and a capital letter unless `clause` starts with the name of a square or variable.
pub fn format_sentence(clause: &str) -> String {
    let first_word = clause.split(' ').next().unwrap_or_default();
    let is_word = first_word == "a"
        || first_word.len() > 1 && first_word.chars().all(|letter| letter.is_ascii_lowercase());
    let mut sentence = format!("{clause}.");
    if is_word {
        sentence[..1].make_ascii_uppercase();
    }
    sentence
}
