//! Trajectory files, baselines, history and repro files.
