//! Plots, HTML, JUnit and the terminal summary.
