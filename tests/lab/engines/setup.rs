//! Naming and installing the built-in engines.

use crate::support::{Ended, Sandbox};

fn with_empty_cache(sandbox: &Sandbox, words: &[&str]) -> Ended {
    let mut command = sandbox.command();
    command.args(words).env("XDG_CACHE_HOME", sandbox.path("cache")).env("PATH", sandbox.path("no programs"));
    Ended::of(command.env_remove("SPRINGLAB_BLENDER").env_remove("SPRINGLAB_THREE_VRM"))
}

#[test]
fn an_engine_that_is_not_installed_is_never_replaced_by_another() {
    let sandbox = Sandbox::new();
    for engine in ["blender", "three-vrm@3.1.6"] {
        let ended = with_empty_cache(&sandbox, &["run", "--backend", "scalar", "--engine", engine]);
        ended.exits(3).says(&format!("run `springlab engine setup {engine}`"));
    }
}

#[test]
fn a_setup_that_cannot_be_done_says_why_and_leaves_nothing() {
    let sandbox = Sandbox::new();
    for (engine, code, cause) in [
        ("three-vrm@latest", 2, "give a whole version"),
        ("three-vrm@3.1", 2, "give a whole version"),
        ("three-vrm@0.6.11", 2, "before 1.0.0"),
        ("blendr", 2, "the nearest is `blender`"),
        ("three-vrm@3.1.6", 3, "needs Node 20"),
        ("blender", 3, "needs Python 3.11"),
    ] {
        with_empty_cache(&sandbox, &["engine", "setup", engine]).exits(code).says(cause);
    }
    assert_eq!(std::fs::read_dir(sandbox.path("cache/springlab")).unwrap().count(), 0);
}
