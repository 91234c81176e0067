//! One file for each kind of check, named as scripts name it. `build.rs` declares every file that it finds here.

include!(concat!(env!("OUT_DIR"), "/checks.rs"));
