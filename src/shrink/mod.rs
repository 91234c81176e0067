//! Cutting a failing plan down to a bug report.
