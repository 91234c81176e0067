//! The Lua API: it builds plans, runs them and records checks.
//!
//! Each scenario runs in a state of its own, in which the whole file is evaluated again. A file that adds to the API
//! has a `register` function, listed in `library.rs`, and a file of stubs under `src/script/stubs/`.

mod actor;
mod arg;
mod avatar;
mod budget;
mod checks;
mod collider;
mod context;
mod data;
mod declare;
mod devices;
mod events;
mod faces;
mod failure;
mod frames;
mod inspect;
mod json;
mod key_order;
mod library;
mod limit;
mod modules;
mod names;
mod object;
mod params;
mod recipe;
mod rig;
mod run;
mod samples;
mod sandbox;
mod scenario;
mod simulate;
pub mod source;
mod stubs;
mod swallowed;
mod sweep;
mod timeline;
mod values;
mod vector;
mod watchdog;

pub use budget::ScriptLimits;
pub use context::{DEFERRED, Variant, WORLD_ALONE};
pub use declare::Declared;
pub use library::check_kinds;
pub use scenario::{Finished, Script};
pub use stubs::stubs;
pub use watchdog::supervised;
