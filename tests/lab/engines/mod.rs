//! Other engines.
