//! The real three-vrm.

use super::{script, statuses};
use crate::support::{Ended, Sandbox, needs, shared};

const ENGINE: [&str; 4] = ["--engine", "three-vrm", "--backend", "scalar"];
const OLD: &str = "target/three-vrm-3.1.6";

fn with_three_vrm() -> Sandbox {
    needs("three-vrm", springlab::internals::installed().is_some());
    Sandbox::new()
}

fn run(sandbox: &Sandbox, words: &[&str]) -> Ended {
    sandbox.run(words.iter().chain(&ENGINE))
}

#[test]
fn without_it_the_lab_says_how_to_get_it() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command();
    command.arg("run").args(ENGINE).env("SPRINGLAB_THREE_VRM", sandbox.path("nowhere"));
    Ended::of(&mut command).exits(3).says("has no node_modules/@pixiv/three-vrm");
}

#[test]
#[ignore = "needs three-vrm"]
fn its_adapter_passes_the_adapter_test() {
    let sandbox = with_three_vrm();
    sandbox.run(["engine", "test", "three-vrm", "--backend", "scalar"]).exits(0);
    let report = sandbox.read("reports/latest/report.json");
    assert!(report.contains("it differs from model vrm") && report.contains("it moves like model three-vrm"));
}

#[test]
#[ignore = "needs corpus, three-vrm"]
fn it_gives_the_oracles_trajectories_and_the_three_vrm_model_agrees_within_their_tolerances() {
    let (sandbox, oracle) = (with_three_vrm(), shared("oracle/expected"));
    let table = std::fs::read_to_string(oracle.join("cases.tsv")).unwrap();
    let mut rows = table.lines().map(|line| line.split('\t').collect::<Vec<_>>());
    let (header, mut compared) = (rows.next().unwrap(), 0);
    let wanted = ["churro.run", "godette.sway", "constraint_twist.run", "derived_v1_scaled.jump", "cubes_plane.sway"];
    let wanted: Vec<_> = wanted.iter().map(|name| format!("{name}.stock")).collect();
    let every = std::env::var_os("SPRINGLAB_EVERY_CASE").is_some();
    for row in rows.filter(|row| row[0].contains(".stock") && (every || wanted.iter().any(|it| row[0].contains(it)))) {
        let cell = |name: &str| row[header.iter().position(|column| *column == name).unwrap()];
        if cell("tol_m") == "chaotic" || cell("flags").contains("assume-extended") {
            continue;
        }
        let path = |name: &str| oracle.join("..").join(name).display().to_string();
        let (avatar, drive) =
            (path(cell("avatar")), cell("drive").strip_prefix("clip:").map_or(cell("drive").into(), path));
        let words =
            ["simulate", &avatar, "--drive", &drive, "--frames", cell("frames"), "--fps", cell("fps"), "--keep-facing"];
        let words = [&words[..], if cell("flags").contains("humanoid") { &["--humanoid"] } else { &[] }].concat();
        run(&sandbox, &[&words[..], &["--dump-bones", "live.csv"]].concat()).exits(0);
        let own = ["--model", "three-vrm", "--backend", "scalar", "--dump-bones", "own.csv"];
        sandbox.run(words.iter().chain(&own)).exits(0);
        for other in [oracle.join(row[0].trim_start_matches("expected/")), sandbox.path("own.csv")] {
            sandbox.run(["diff", "live.csv", other.to_str().unwrap(), "--tolerance", cell("tol_m")]).exits(0);
        }
        compared += 1;
    }
    assert!(compared >= wanted.len(), "{compared}");
}

#[test]
#[ignore = "needs three-vrm"]
fn its_stale_bone_length_is_found_and_shrunk_to_one_chain() {
    let sandbox = with_three_vrm();
    let agreement = ["builtin:engines/agreement.lua", "--set", "seconds=0.25"];
    run(&sandbox, &[&["run"], &agreement[..], &["--set", "model=three-vrm"]].concat()).exits(0);
    run(&sandbox, &[&["run"], &agreement[..]].concat()).exits(1);
    run(&sandbox, &[&["shrink"], &agreement[..], &["--out", "small"]].concat()).exits(0).says("1 chain");
}

#[test]
#[ignore = "needs three-vrm"]
fn a_scenarios_colliders_travel_in_the_file() {
    let sandbox = with_three_vrm();
    let body = r#"
        local colliders = {
          lab.sphere { center = function(t) return { 0.3 - 0.6 * t, 1.2, 0.01 } end, radius = 0.04 },
          lab.capsule { from = { -1, 1.3, -0.05 }, to = function(t) return { 2 * math.cos(0.1 * t) - 1, 1.3, 2 * math.sin(0.1 * t) - 0.05 } end, radius = 0.02 },
          lab.plane { point = { 0, 1.11, 0 }, normal = { 0.1, 1, 0 } },
          lab.sphere { node = "hair_1", center = { 0.02, -0.2, 0 }, radius = 0.02 },
        }
        for _, avatar in ipairs { strand, lab.avatar { from = strand, version = "0.x" } } do
          for index, collider in ipairs(colliders) do
            if avatar == strand or index == 1 then
              local function on(engine)
                return lab.simulate { avatar = avatar, root = sway, colliders = { collider }, model = "three-vrm", seconds = 1, engine = engine }
              end
              local own = on("springlab")
              lab.check.that("it is touched", #own:contacts(), { min = 1 })
              lab.check.agrees(on("three-vrm"), { with = own, tolerance = 1e-4 })
            end
          end
        end"#;
    sandbox.write("s.lua", script(body));
    sandbox.run(["run", "s.lua", "--backend", "scalar"]).exits(0);
    assert!(statuses(&sandbox).iter().all(|status| status.ends_with(" pass")));
}

#[test]
#[ignore = "needs three-vrm"]
fn an_untouched_file_meets_the_engines_own_loader() {
    let sandbox = with_three_vrm();
    // The lab uses an extended collider that has neither a version nor a base shape. three-vrm cannot load one.
    let body = r#"
        local floor = lab.rig { chains = { { name = "hair", links = 2, length = 0.1, groups = 0 } }, groups = { { colliders = lab.plane { point = { 0, -1, 0 }, normal = { 0, 1, 0 } } } } }
        local avatar = lab.avatar { from = floor, patch = function(file)
          local collider = file.extensions.VRMC_springBone.colliders[1]
          collider.shape, collider.extensions.VRMC_springBone_extended_collider.specVersion = nil, nil
        end }
        lab.check.finite(lab.simulate { avatar = avatar:with_joints { drag = 0.5 }, frames = 2 })
        lab.check.finite(lab.simulate { avatar = avatar, frames = 2 })"#;
    sandbox.write("s.lua", script(body));
    run(&sandbox, &["run", "s.lua"]).exits(2).says("`load` failed");
    assert_eq!(statuses(&sandbox), ["finite pass"]);
}

/// Runs the lab with three-vrm 3.1.6 as its engine.
fn run_old(sandbox: &Sandbox, words: &[&str]) -> Ended {
    let folder = crate::support::repo(OLD);
    needs("old-three-vrm", folder.join("node_modules/three").exists());
    let mut command = sandbox.command();
    command.args(words).args(["--engine", "three-vrm@3.1.6", "--backend", "scalar"]);
    Ended::of(command.env("SPRINGLAB_THREE_VRM", folder))
}

#[test]
#[ignore = "needs corpus, old-three-vrm"]
fn three_departures_are_all_that_its_old_releases_had_under_a_scaled_center() {
    let (sandbox, avatar) = (Sandbox::new(), shared("corpus/avatars/derived_v1_scaled.vrm"));
    let body = format!(
        r#"local function on(engine, departures)
          return lab.simulate {{ avatar = {avatar:?}, clip = "builtin:run", seconds = 1, model = "three-vrm", engine = engine, departures = departures }}
        end
        local theirs = on()
        local departures = {{ forces_in_center_units = true, gravity_skewed_by_center = true, gravity_direction_normalised = true }}
        lab.check.agrees(theirs, {{ with = on("springlab"), tolerance = 0.02, known_failure = "the hips have a scale of 0.01" }})
        lab.check.agrees(theirs, {{ with = on("springlab", departures), tolerance = 1e-4 }})"#
    );
    sandbox.write("s.lua", script(&body));
    let ended = run_old(&sandbox, &["run", "s.lua"]);
    ended.exits(0);
    assert_eq!(statuses(&sandbox), ["agrees known_failure", "agrees pass"]);
}

#[test]
#[ignore = "needs corpus, old-three-vrm"]
fn check_traces_an_old_releases_departure_to_its_cause_and_gives_a_command_that_shrinks_it() {
    let (sandbox, avatar) = (Sandbox::new(), shared("corpus/avatars/derived_v1_scaled.vrm"));
    sandbox.write("my avatar.vrm", std::fs::read(avatar).unwrap());
    let ended = run_old(&sandbox, &["check", "my avatar.vrm", "--model", "three-vrm"]);
    ended.exits(0).says("forces_in_center_units");
    let scenario = sandbox.json("reports/latest/report.json")["scenarios"][0].take();
    let departures =
        Vec::from_iter(scenario["findings"].as_array().unwrap().iter().filter(|it| !it["ghost"].is_null()));
    assert_eq!(departures.len(), 2, "only the ears have a center: {departures:?}");
    for found in &departures {
        assert!(found["detail"].as_str().unwrap().contains("`forces_in_center_units`"), "{found}");
        assert!(
            found["bone"].as_str().unwrap().contains("Ear") && found["frame"].is_u64() && found["plot"].is_object()
        );
    }

    let command = departures[0]["advice"].as_str().unwrap().split('`').nth(1).unwrap();
    let command = command.replacen("springlab", env!("CARGO_BIN_EXE_springlab"), 1) + " --backend scalar";
    let mut shell = std::process::Command::new("sh");
    shell.args(["-c", &command]).current_dir(sandbox.path("")).env("SPRINGLAB_THREE_VRM", crate::support::repo(OLD));
    Ended::of(&mut shell).exits(0).says("after    1 chain");
    assert!(sandbox.read("shrunk.lua").contains("center"));
    run_old(&sandbox, &["run", "shrunk.lua"]).exits(1);
}
