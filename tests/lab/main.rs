//! Every integration test, in one binary so that it links once.

mod audit;
mod avatars;
mod clipping;
mod commands;
mod devices;
mod engines;
mod faces;
mod layers;
mod library;
mod reports;
mod solver;
mod stored;
mod support;
#[path = "../../src/base/testing.rs"]
mod testing;
