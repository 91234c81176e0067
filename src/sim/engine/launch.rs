//! From an engine's name to the command that starts its adapter.

use super::builtin::BuiltinEngine;
use crate::base::error::{Error, Result, unknown};
use crate::base::files;
use std::path::Path;
use std::process::Command;

/// An adapter to start from.
pub const PYTHON_TEMPLATE: &str = include_str!("../../../adapters/python/adapter.py");

/// A command line's words, with a POSIX shell's quotes. A backslash is kept where it can only be a path's: before the
/// start of a name or, on Windows, anywhere.
pub fn words_of(line: &str, on_windows: bool) -> Vec<String> {
    // No argument can hold a NUL, so that stands in for a backslash that is kept.
    let starts_a_name = |letter: &char| letter.is_alphanumeric() || "._-".contains(*letter);
    let (mut letters, mut masked) = (line.chars().peekable(), String::new());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' if on_windows || letters.peek().is_some_and(starts_a_name) => masked.push('\0'),
            '\\' => masked.extend([letter].into_iter().chain(letters.next_if_eq(&'\\'))),
            _ => masked.push(letter),
        }
    }
    shlex::split(&masked).unwrap_or_default().iter().map(|word| word.replace('\0', "\\")).collect()
}

/// The command for a built-in engine, an adapter's file, or a command line, which no shell sees.
pub fn command(name: &str) -> Result<Command> {
    if let Some(engine) = BuiltinEngine::named(name)? {
        return engine.command();
    }
    let words = match files::extension(Path::new(name)).as_str() {
        _ if !Path::new(name).is_file() => words_of(name, cfg!(windows)),
        "py" => vec![if cfg!(windows) { "python" } else { "python3" }.into(), name.into()],
        "js" | "mjs" => vec!["node".into(), name.into()],
        _ => vec![Path::new(".").join(name).display().to_string()],
    };
    let is_misspelt = |word: &str| {
        let stem = word.split('@').next().unwrap_or(word).to_lowercase();
        let is_near = |name: &&str| strsim::damerau_levenshtein(&stem, name) <= name.len() / 4;
        !word.contains(['/', '\\']) && BuiltinEngine::NAMES.iter().any(is_near)
    };
    match words.as_slice() {
        [] => Err(Error::input("--engine", format!("`{name}` is not a file or a whole command line"))),
        [word] if is_misspelt(word) => Err(Error::input("--engine", unknown("engine", word, BuiltinEngine::NAMES))),
        [program, arguments @ ..] => {
            let mut command = Command::new(program);
            command.args(arguments);
            Ok(command)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        let line = r#"C:\Python\python.exe "C:\My Tools\adapter.py" '.\.venv\x' ..\髪\_a"#;
        for on_windows in [false, true] {
            let words = [r"C:\Python\python.exe", r"C:\My Tools\adapter.py", r".\.venv\x", r"..\髪\_a"];
            assert_eq!(words_of(line, on_windows), words);
        }
        assert_eq!(words_of(r#"\\server\a.exe "C:\out\" x"#, true), [r"\\server\a.exe", r"C:\out\", "x"]);
    }

    #[test]
    fn elsewhere_a_backslash_still_escapes_what_a_shell_would_read() {
        assert_eq!(
            words_of(r#"my\ adapter a\\b "say \"x\"" 'c\\d'"#, false),
            ["my adapter", r"a\b", r#"say "x""#, r"c\\d"]
        );
    }
}
