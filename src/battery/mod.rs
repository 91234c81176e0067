//! The standard checks on an avatar that has no script.
