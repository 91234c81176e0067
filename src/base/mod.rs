//! What everything else stands on: errors, files, tables, exact numbers, faults and verdicts.

#[cfg(feature = "cli")]
pub mod console;
#[cfg(feature = "cli")]
pub mod dataframe;
pub mod error;
pub mod fault;
pub mod files;
pub mod guard;
pub mod num;
pub mod panics;
pub mod provenance;
pub mod shell;
pub mod table;
#[cfg(test)]
pub mod testing;
pub mod text;
pub mod verdict;
