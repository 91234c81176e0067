//! Commands as text for the user's shell.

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
