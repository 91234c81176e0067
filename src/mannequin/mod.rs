//! The built-in avatar and its clips.
