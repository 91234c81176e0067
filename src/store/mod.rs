//! What is kept between runs: baselines, history and repro files.
