//! Many worlds at once.
