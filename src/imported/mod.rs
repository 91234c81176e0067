//! Judging a trajectory that another engine recorded.
