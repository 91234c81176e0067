//! Exact arithmetic over lanes.
