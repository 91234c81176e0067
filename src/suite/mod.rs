//! Many scenarios: finding them in scripts, folders and suites, and running them apart from each other.

mod agenda;
pub mod audit;
pub mod conform;
pub mod examine;
mod file;
mod fix;
mod job;
mod matrix;
mod shards;
mod yaml;

pub use agenda::{Agenda, AgendaFilter, unused_parameter};
pub use fix::FixRequest;
pub use job::{Job, in_parallel};
pub use shards::{Merged, merged};
