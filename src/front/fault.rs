//! Named bugs that can be switched on.

pub use crate::base::fault::{Fault, Faults, Subject};
