//! A run's report: its data, the terminal summary, and the JSON, JUnit, Markdown and HTML files.

mod audit;
mod changes;
mod model;

pub use audit::{AuditMatrix, AuditRow, Catch};
pub use changes::{Change, Changes};
pub use model::{FORMAT, Report, Shard};
