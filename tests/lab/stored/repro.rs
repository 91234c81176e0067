use super::*;

/// The last report's repro file, alone in a folder of its own.
fn carried_away(sandbox: &Sandbox) -> Sandbox {
    let path = sandbox.path("reports/latest").join(report(sandbox)["scenarios"][0]["repro"].as_str().unwrap());
    let elsewhere = Sandbox::new();
    elsewhere.write("bug.REPRO", std::fs::read(path).unwrap());
    elsewhere
}

#[test]
fn a_failure_replays_elsewhere_to_the_same_bits_and_verdict() {
    let sandbox = Sandbox::new();
    let script = r#"
        local lab = require("springlab")
        lab.scenario("torn", function()
          local run = lab.simulate {
            avatar = "builtin:mannequin", clip = "builtin:run", model = "particle", velocity = "root", seconds = 0.2,
            root = function(t) return { position = { 0, 0, 3 * t }, yaw = 100 * t } end,
            colliders = { lab.plane { point = { 0, 0.7, 0 }, normal = { 0, 1, 0 } } },
          }
          lab.check.link_length(run, { name = "links hold" })
        end)"#;
    sandbox.write("torn.lua", script);
    lab(&sandbox, "run torn.lua --fault no-distance-pass").exits(1).says(".repro");
    let elsewhere = carried_away(&sandbox);
    elsewhere.run(["run", "bug.REPRO", "--backend", "simd"]).exits(1);
    assert_eq!(check(&elsewhere, "replay")["status"], "pass");
    let digest = |sandbox| report(sandbox)["scenarios"][0]["runs"][0]["digest"].take();
    assert_eq!(digest(&elsewhere), digest(&sandbox));
    for field in ["status", "measured", "bone", "frame", "detail"] {
        assert_eq!(check(&elsewhere, "links hold")[field], check(&sandbox, "links hold")[field]);
    }
}

#[test]
fn a_damaged_file_is_refused_and_does_not_stop_the_others() {
    let sandbox = project();
    sample(&sandbox, "sway.repro");
    sandbox.write("cut.repro", &std::fs::read(sandbox.path("sway.repro")).unwrap()[..500]);
    lab(&sandbox, "run cut.repro hair.lua").exits(2).says("cut.repro").says("cut short");
    assert_eq!(report(&sandbox)["scenarios"][1]["status"], "pass");
    lab(&sandbox, "run sway.repro --fault drag-ignored").exits(2).says("the faults that it was made with");
}

#[test]
fn a_repro_file_of_format_1_still_replays() {
    let sandbox = Sandbox::new();
    sample(&sandbox, "sway.repro");
    lab(&sandbox, "run sway.repro").exits(1);
    assert!(check(&sandbox, "replay")["status"] == "pass" && check(&sandbox, "stable")["status"] == "fail");
}
