//! Counts, lists, places and users' text, as messages show them.

use std::collections::BTreeMap;

/// `1 check`, `2 checks`.
pub fn count_of(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// As much of a table's cell as a message needs.
pub(super) fn shortened(cell: &str) -> String {
    cell.chars().take(40).flat_map(char::escape_debug).collect()
}

/// How often each item occurs.
pub fn tally<T: Ord>(items: impl IntoIterator<Item = T>) -> BTreeMap<T, usize> {
    let mut counts = BTreeMap::new();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    counts
}

/// A few of many names, for a sentence.
pub fn listed<T: std::fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    first_few(4, names)
}

/// At most `most` of `names`, and how many more there are.
pub fn first_few<T: std::fmt::Display>(most: usize, names: impl IntoIterator<Item = T>) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(most).map(|name| name.to_string()).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// `file:line`.
pub fn place(file: &str, line: Option<u32>) -> String {
    line.map_or_else(|| file.to_owned(), |line| format!("{file}:{line}"))
}

/// Users' text on one line, with nothing that a terminal obeys or XML forbids.
pub fn plain(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}') {
            shown.extend(letter.escape_default());
        } else {
            shown.push(letter);
        }
    }
    shown
}
