//! The report files.
