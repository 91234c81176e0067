//! A running adapter: requests out, checked answers back.

use super::child::{Child, Silence};
use super::protocol::{Answer, Hello, PROTOCOL, Request};
use crate::base::error::{At, Error, Result};
use serde::de::DeserializeOwned;
use std::process::Command;
use std::time::Duration;

/// An adapter that has said hello.
pub struct Session {
    /// What the user calls it.
    pub name: String,
    /// What it said of itself.
    pub hello: Hello,
    /// Whether it has been stopped for misbehaving.
    pub broken: bool,
    child: Child,
    patience: Duration,
    requests: u64,
}

impl Session {
    /// Starts an adapter, which may take `patience` over each line.
    pub fn start(name: &str, command: Command, patience: Duration) -> Result<Self> {
        let program = command.get_program().to_string_lossy().into_owned();
        let child = Child::start(command).at(format!("engine `{name}`: `{program}` cannot be started"))?;
        let hello = Hello { protocol: PROTOCOL, name: name.into(), supports: Vec::new() };
        let mut session = Self { name: name.into(), hello, broken: false, child, patience, requests: 0 };
        session.hello = session.read("its first line")?;
        match session.hello.protocol {
            PROTOCOL => Ok(session),
            other => Err(session.fail(format!("it speaks protocol {other}, and this springlab speaks {PROTOCOL}"))),
        }
    }

    /// Stops the adapter, and gives the error that says why, with its stderr.
    pub fn fail(&mut self, cause: String) -> Error {
        self.broken = true;
        let stderr: String = self.child.kill().lines().flat_map(|line| ["\n  | ", line]).collect();
        let stderr =
            if stderr.is_empty() { "; its stderr is empty".into() } else { format!("; its stderr ends:{stderr}") };
        Error::input(format!("engine `{}`", self.name), cause + &stderr)
    }

    /// The error that makes a run `not_run`.
    pub fn lacks(&self, what: &str) -> Error {
        Error::Unsupported(format!("engine `{}` does not support {what}", self.name))
    }

    /// Sends `request`, which messages call `what`, and waits for its answer.
    pub fn ask(&mut self, request: &Request, what: &str) -> Result<Answer> {
        self.requests += 1;
        let mut message = serde_json::to_value(request).at(what)?;
        message["id"] = self.requests.into();
        self.child.send(message.to_string());
        match self.read(&format!("the answer to {what}"))? {
            Answer { id, .. } if id != self.requests => {
                Err(self.fail(format!("the answer to {what} has the id {id}, not {}", self.requests)))
            }
            Answer { error: Some(cause), .. } => Err(self.fail(format!("{what} failed: {cause}"))),
            Answer { unsupported: Some(feature), .. } => Err(self.lacks(&feature)),
            answer => Ok(answer),
        }
    }

    fn read<T: DeserializeOwned>(&mut self, what: &str) -> Result<T> {
        let cause = match self.child.receive(self.patience) {
            Ok(line) => match parse(String::from_utf8_lossy(&line).trim_matches(['\u{feff}', '\r', '\n'])) {
                Ok(message) => return Ok(message),
                Err(problem) => format!("{what} is not in the protocol: {problem}"),
            },
            Err(Silence::Hung) => {
                format!("{what} did not come within {} s (--engine-timeout)", self.patience.as_secs_f64())
            }
            Err(Silence::Ended) => match self.child.dismiss() {
                Some(status) => format!("it ended ({status}) before {what}"),
                None => format!("it closed its stdout before {what}"),
            },
        };
        Err(self.fail(cause))
    }
}

fn parse<T: DeserializeOwned>(line: &str) -> Result<T, String> {
    // Python and .NET write non-finite numbers as words, and an engine that blows up is what we are here to see.
    let nulled =
        || ["-Infinity", "Infinity", "NaN"].iter().fold(line.to_owned(), |line, word| line.replace(word, "null"));
    serde_json::from_str(line).or_else(|_| serde_json::from_str(&nulled())).map_err(|problem| {
        format!("{problem}, in {:?}. Logs belong on stderr", line.chars().take(120).collect::<String>())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn non_finite_numbers_are_read_however_they_are_spelt() {
        let answer: Answer = parse(r#"{"id": 1, "positions": [[NaN, -Infinity, 2], [null, Infinity, 3]]}"#).unwrap();
        assert_eq!(answer.positions, [[None, None, Some(2.0)], [None, None, Some(3.0)]]);
    }
}
