//! `check.clipping`, as scripts call it.

use crate::support::{Sandbox, repo, validate};

#[test]
fn it_measures_by_place_and_never_passes_what_it_cannot_see() {
    let script = repo("tests/lab/clipping/check.lua");
    let sandbox = Sandbox::new();
    sandbox.run(["run", script.to_str().unwrap(), "--backend", "simd"]).exits(0);
}

#[test]
fn the_figures_are_the_same_on_any_number_of_threads() {
    let sandbox = Sandbox::new();
    let script = r#"local lab = require("springlab")
lab.scenario("run", function()
  lab.check.clipping(lab.simulate { avatar = "builtin:mannequin", clip = "builtin:run", seconds = 1 })
end)"#;
    sandbox.write("s.lua", script);
    let [one, three] = ["1", "3"].map(|threads| {
        sandbox
            .command()
            .args(["run", "s.lua", "--backend", "simd"])
            .env("RAYON_NUM_THREADS", threads)
            .output()
            .unwrap();
        sandbox.json("reports/latest/report.json")["scenarios"][0]["checks"][0]["figures"].take()
    });
    assert!(one["mean_cm2"].as_f64().unwrap() > 0.0);
    assert_eq!(one, three);
}

#[test]
#[ignore = "needs validator"]
fn the_dressed_mannequin_is_valid_gltf() {
    let sandbox = Sandbox::new();
    sandbox.run(["export", "builtin:mannequin", "--out", "mannequin.vrm"]).exits(0);
    validate(&sandbox.path("mannequin.vrm"), "0 errors, 0 warnings");
}
