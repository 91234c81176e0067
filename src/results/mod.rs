//! What scenarios found, as data: outcomes, reports, their differences, and what is stored of them.

pub mod diff;
pub mod outcome;
pub mod report;
pub mod store;
