//! The audit, its scenarios and the field reports.
