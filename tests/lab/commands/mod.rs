//! Scripts, suites and the command line.
