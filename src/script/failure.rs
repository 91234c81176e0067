//! Between Lua's errors and the lab's, so that each names the script's line.

use super::budget::out_of_memory;
use super::sandbox::OWN_CHUNK;
use crate::base::error::Error;
use regex::Regex;
use std::sync::LazyLock;

const TRACEBACK: &str = "\nstack traceback:";
/// Lua keeps this many bytes of a longer file name, after `...`.
const SHORT_NAME_BYTES: usize = 56;

static FRAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^\t(.+):(\d+): in ").expect("a valid pattern"));
static PLACED: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?s)^(.+?):(\d+): (.*)$").expect("a valid pattern"));

impl From<Error> for mlua::Error {
    fn from(error: Error) -> Self {
        Self::external(error)
    }
}

/// The lab's error for one of Lua's. `files` are the scripts loaded, and `fallback` is blamed if none of their lines is.
pub(super) fn explain(lua: &mlua::Lua, error: &mlua::Error, files: &[String], fallback: &str) -> Error {
    let (mut root, mut traceback) = (error, "");
    while let mlua::Error::CallbackError { traceback: inner, cause } = root {
        (root, traceback) = (cause, inner);
    }
    let cause = match root {
        mlua::Error::RuntimeError(message) | mlua::Error::SyntaxError { message, .. } => {
            let (message, inner) = message.split_once(TRACEBACK).unwrap_or((message, traceback));
            traceback = inner;
            match PLACED.captures(message) {
                Some(parts) if &parts[1] == OWN_CHUNK => parts[3].to_owned(),
                Some(parts) => match full_name(&parts[1], files) {
                    Some(file) => return Error::input(format!("{file}:{}", &parts[2]), hinted(&parts[3])),
                    None => message.to_owned(),
                },
                None => message.to_owned(),
            }
        }
        mlua::Error::MemoryError(_) => out_of_memory(lua),
        other => match other.downcast_ref::<Error>() {
            Some(machine @ Error::Machine(_)) => return machine.clone(),
            _ => other.to_string(),
        },
    };
    let line = |frame: regex::Captures| Some(format!("{}:{}", full_name(&frame[1], files)?, &frame[2]));
    Error::input(FRAME.captures_iter(traceback).find_map(line).as_deref().unwrap_or(fallback), cause)
}

fn full_name<'a>(short: &str, files: &'a [String]) -> Option<&'a String> {
    files.iter().find(|file| {
        let end = &file.as_bytes()[file.len().saturating_sub(SHORT_NAME_BYTES)..];
        *file == short || short.strip_prefix("...") == Some(&String::from_utf8_lossy(end))
    })
}

/// Adds the reason to Lua's message about a library that the sandbox leaves out, or a byte that it cannot show.
fn hinted(message: &str) -> String {
    let absent = ["io", "os", "debug", "package", "dofile", "loadfile", "collectgarbage"];
    match absent.iter().find(|name| message.ends_with(&format!("nil value (global '{name}')"))) {
        Some(name) => format!("`{name}` is not available: a scenario depends on its own files alone"),
        None if message.contains(r" near '<\") => {
            format!("{message}: a no-break space, curly quote or other character that is not ASCII stands in the code")
        }
        None => message.to_owned(),
    }
}
