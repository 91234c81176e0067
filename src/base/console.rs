//! Standard output and standard error, either of which may be full or closed. Rust's own macros panic then.

use crate::base::error::{Error, Result};
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::sync::OnceLock;

static LOST_OUTPUT: OnceLock<Error> = OnceLock::new();

/// Writes a line to standard output. A reader that has gone, as after `| head`, is no error.
pub fn say(text: impl Display) {
    if let Some(cause) = writeln!(io::stdout(), "{text}").err().filter(|it| it.kind() != ErrorKind::BrokenPipe) {
        LOST_OUTPUT.get_or_init(|| Error::input("standard output", cause));
    }
}

/// Writes a line to standard error. If that fails, there is nowhere left to say so.
pub fn remark(text: impl Display) {
    writeln!(io::stderr(), "{text}").ok();
}

/// Fails if something that was said could not be written.
pub fn all_was_said() -> Result<()> {
    LOST_OUTPUT.get().cloned().map_or(Ok(()), Err)
}
