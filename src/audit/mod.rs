//! Switching each fault on, to see which checks catch it.
