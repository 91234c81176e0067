//! Many scenarios: finding them in scripts, folders and suites, and running them apart from each other.

mod agenda;
mod job;

pub use agenda::{Agenda, Selection};
pub use job::{Job, in_parallel};
