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

/// `path` as a word of a command, which must not be taken for a flag.
pub fn path_word(path: &std::path::Path) -> String {
    let word = path.display().to_string();
    if word.starts_with('-') { format!("./{word}") } else { word }
}

/// A command's words as a line for this system's shell: PowerShell on Windows, and elsewhere a POSIX one.
pub fn shell_line(words: &[String]) -> String {
    if cfg!(windows) { powershell_line(words) } else { posix_line(words) }
}

fn powershell_line(words: &[String]) -> String {
    let bare = |letter: char| letter.is_alphanumeric() || r"_-./\:=".contains(letter);
    // PowerShell takes curly quotes for straight ones.
    let escaped = |letter: char| match letter {
        '\'' | '‘'..='‛' => format!("{letter}{letter}"),
        _ if letter.is_control() => format!("'+[char]{}+'", u32::from(letter)),
        _ => letter.to_string(),
    };
    let quoted = |word: &String| match word.chars().map(escaped).collect::<String>() {
        _ if !word.is_empty() && word.chars().all(bare) => word.clone(),
        text if word.contains(char::is_control) => format!("('{text}')"),
        text => format!("'{text}'"),
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

fn posix_line(words: &[String]) -> String {
    let bare = |letter: char| letter.is_alphanumeric() || "_-./:,+@%=".contains(letter);
    let quoted = |word: &String| match word {
        _ if !word.is_empty() && !word.starts_with('=') && word.chars().all(bare) => word.clone(),
        _ if word.contains(char::is_control) => {
            let escaped = |letter: char| match letter {
                '\\' | '\'' => format!("\\{letter}"),
                _ if letter.is_control() => letter.to_string().bytes().map(|byte| format!("\\{byte:03o}")).collect(),
                _ => letter.to_string(),
            };
            format!("$'{}'", word.chars().map(escaped).collect::<String>())
        }
        _ => format!("'{}'", word.replace('\'', r"'\''")),
    };
    words.iter().map(quoted).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shell_reads_each_word_back() {
        let words = ["run", "a b", "it's", "$(x)", "", "=1+1", "髪", "a\nb"].map(String::from);
        assert_eq!(posix_line(&words), r"run 'a b' 'it'\''s' '$(x)' '' '=1+1' 髪 $'a\012b'");
        assert_eq!(powershell_line(&words), "run 'a b' 'it''s' '$(x)' '' '=1+1' 髪 ('a'+[char]10+'b')");
        assert_eq!(powershell_line(&[r"C:\a\b.lua", "a,b", "it’s"].map(String::from)), r"C:\a\b.lua 'a,b' 'it’’s'");
    }
}
