//! How two trajectories, or two reports, differ.
