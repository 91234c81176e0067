//! A test lab for VRM spring bones. `docs/architecture.md` draws how the modules depend on each other.

pub mod audit;
pub mod battery;
pub mod check;
pub mod cli;
pub mod drive;
pub mod engine;
pub mod error;
pub mod fault;
pub mod files;
pub mod mannequin;
pub mod mesh;
pub mod num;
pub mod outcome;
pub mod plan;
pub mod report;
pub mod rig;
pub mod run;
pub mod script;
pub mod shrink;
pub mod solver;
pub mod store;
pub mod suite;
pub mod sweep;
pub mod trajectory;
pub mod transfer;
pub mod vrm;
