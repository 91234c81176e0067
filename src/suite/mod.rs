//! Finding scenarios and running them side by side.
