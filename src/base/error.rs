//! What the lab tells its user when it cannot go on, or goes on with a reservation.

use serde::{Deserialize, Serialize};
use std::fmt::{self, Display};

/// A result whose error is meant for the user.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why work could not be done. A failed check is not an error: it is a verdict.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// Bad usage, script or file.
    Input {
        /// The file, and the line or JSON entry within it.
        place: String,
        /// What is wrong there.
        cause: String,
    },
    /// The machine lacks what was asked for: no GPU, or a lost device.
    Machine(String),
    /// Another engine lacks what a plan needs. In a scenario that is no error: the rest of it is `not_run`.
    Unsupported(String),
}

impl Error {
    /// Bad input at `place`.
    pub fn input(place: impl Display, cause: impl Display) -> Self {
        Self::Input { place: place.to_string(), cause: cause.to_string() }
    }

    /// Names the file or script line that led to this error.
    pub fn within(self, outer: impl Display) -> Self {
        match self {
            Self::Input { place, cause } => Self::Input { place: format!("{outer}: {place}"), cause },
            machine => machine,
        }
    }

    /// The exit code that the contract gives this error.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::Input { .. } => 2,
            Self::Machine(_) | Self::Unsupported(_) => 3,
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Input { place, cause } => write!(f, "{place}: {cause}"),
            Self::Machine(cause) | Self::Unsupported(cause) => f.write_str(cause),
        }
    }
}

impl std::error::Error for Error {}

/// Turns a library's error into an [`Error::Input`].
pub(crate) trait At<T> {
    /// Blames `place`, with the library's message as the cause.
    fn at(self, place: impl Display) -> Result<T>;
}

impl<T, E: Display> At<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|cause| Error::input(place, cause))
    }
}

/// Something that was skipped or assumed, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    /// The JSON entry, bone or setting concerned.
    pub place: String,
    /// What was found, and what the lab did about it.
    pub text: String,
}

impl Warning {
    /// A warning about `place`.
    pub fn new(place: impl Display, text: impl Display) -> Self {
        Self { place: place.to_string(), text: text.to_string() }
    }
}

impl Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place, self.text)
    }
}

/// The known name that a mistyped one most resembles.
pub(crate) fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let likeness = |name: &str| strsim::normalized_damerau_levenshtein(&typed, &name.to_lowercase());
    known.into_iter().min_by(|a, b| likeness(b).total_cmp(&likeness(a)))
}

/// The cause to give for an unknown name: ``unknown key `fsp`; the nearest is `fps` ``.
pub(crate) fn unknown<'a>(what: &str, typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    match nearest(typed, known) {
        Some(name) => format!("unknown {what} `{typed}`; the nearest is `{name}`"),
        None => format!("unknown {what} `{typed}`"),
    }
}

/// Lets a type that has a `name` method be shown as that name, and be parsed from the name of one of `$all`.
macro_rules! by_name {
    ($type:ty, $what:literal, $all:expr) => {
        impl std::str::FromStr for $type {
            type Err = String;
            fn from_str(name: &str) -> Result<Self, String> {
                let unknown = || $crate::base::error::unknown($what, name, $all.map(Self::name));
                $all.find(|known| known.name() == name).ok_or_else(unknown)
            }
        }
        impl TryFrom<String> for $type {
            type Error = String;
            fn try_from(name: String) -> Result<Self, String> {
                name.parse()
            }
        }
        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(self.name())
            }
        }
    };
}
pub(crate) use by_name;
