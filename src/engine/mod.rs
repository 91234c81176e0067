//! Other engines, run in their own process.
