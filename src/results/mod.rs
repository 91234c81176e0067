//! What scenarios found, as data: outcomes, their differences, and what is stored of them.

pub mod diff;
pub mod outcome;
pub mod store;
