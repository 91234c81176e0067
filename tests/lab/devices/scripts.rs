//! Devices in scripts: the scenarios, the faults that they catch, and mistakes.

use crate::support::{Ended, Sandbox, repo};

fn run(body: &str) -> Ended {
    let sandbox = Sandbox::new();
    let prelude = r#"local lab = require("springlab"); local check, vmc = lab.check, lab.vmc
        local function simulate(keys) keys.avatar, keys.seconds = keys.avatar or "builtin:mannequin", 0.1; return lab.simulate(keys) end"#;
    sandbox.write("s.lua", format!("{prelude}\nlab.scenario('s', function() {body} end)"));
    sandbox.run(["run", "s.lua", "--backend", "scalar"])
}

#[test]
fn the_whole_performance_passes_in_lockstep() {
    Sandbox::new().run(["run", "builtin:devices"]).exits(0);
}

#[test]
fn a_check_with_nothing_to_judge_is_not_a_pass() {
    run(r#"local function idle(kind, keys, options)
          options = options or {}
          options.record = false
          check.that(kind, check[kind](simulate(keys), options).status == "not_exercised")
        end
        idle("reach", { ik = { left = { target = { 5, 0, 0 } } } })
        idle("reach", { ik = { left = { target = { 0.4, 1.2, 0.2 }, weight = 0.5 } } })
        idle("hold", { ik = { left = { target = function(t) return { 0.4, 1.2, t } end } } })
        idle("continuity", { humanoid = true })
        idle("inputs_accounted", { vmc = vmc.stream { { at = 9, vmc.apply() } } })
        idle("atomic_commit", { vmc = vmc.stream { { at = 0, vmc.value("A", 1), vmc.apply() } } })
        idle("returns_to_neutral", { speech = lab.audio { silence = 1 } }, { after = 0.05, within = 0 })
        idle("valid_weights", {})"#)
    .exits(0);
}

#[test]
fn each_of_several_avatars_has_its_own_devices() {
    run(r#"local m = "builtin:mannequin"
        local run = lab.simulate { seconds = 0.1, avatars = {
          { name = "a", avatar = m, speech = lab.audio { vowel = "ou", seconds = 1 } },
          { name = "b", avatar = m, ik = { right = { target = { 0.6, 1.2, 0.2 } } },
            vmc = vmc.stream { { at = 0, vmc.root { position = { -1, 0, 0 } }, "junk" } } } } }
        check.reach(run, { bones = "^b/" })
        check.says(run, { viseme = "a/ou", seconds = { 0.05, 0.1 } })
        check.that("junk", run:vmc("b").bad_datagrams == 1)"#)
    .exits(0);
}

#[test]
fn messages_are_plain_strings_that_can_be_read_back() {
    run(r#"local read = vmc.decode(vmc.bundle { vmc.message("/a", 1, 0.5, "x", true) })[1]
        check.that("arguments", read.address == "/a" and math.type(read[1]) == "integer" and read[2] == 0.5 and read[4])
        check.that("damage", select(2, vmc.decode(vmc.apply():sub(1, 9))) == "truncated")
        local stream = vmc.stream { { at = 0, vmc.apply() }, { at = 1, vmc.apply(), "raw" } }
        check.that("a window is half-open", #stream:drop { seconds = { 0, 1 } }:datagrams() == 2)
        check.that("a stream lists itself", vmc.stream(stream:datagrams()).seconds == 1)"#)
    .exits(0);
}

#[test]
fn overrides_a_hands_twist_and_a_fade_have_their_right_values() {
    let script = repo("tests/lab/devices/right_values.lua").display().to_string();
    Sandbox::new().run(["run", &script, "--backend", "scalar"]).exits(0);
}

#[test]
fn mistakes_are_named_at_their_line() {
    let mistakes = [
        ("simulate { ik = { left = { taget = { 0, 1, 0 } } } }", "the nearest is `target`"),
        ("simulate { layers = { { bones = { leftUperArm = {} } } } }", "the nearest is `leftUpperArm`"),
        (
            "simulate { avatar = lab.rig { chains = { { links = 1, length = 1 } } }, ik = { left = {} } }",
            "with a humanoid",
        ),
        ("simulate { clip = { 'builtin:walk', 'builtin:run' } }", "at = 1, fade = 0.3"),
        ("simulate { clip = { 'builtin:walk', { file = 'builtin:run', at = 5 } } }", "after the end of the run"),
        ("simulate { vmc = 's.lua' }", "neither a VMC recording nor"),
        ("vmc.stream { { at = 0, vmc.apply() } }:drop { matching = 'Bone' }", "selects nothing"),
        ("vmc.stream { { at = 0, ('x'):rep(70000) } }", "UDP carries"),
        ("lab.audio { vowel = 'aa', seconds = 1e9 }", "the limit is"),
        ("simulate { speech = { audio = lab.audio { silence = 1 }, gate = 2 } }", "below the full scale"),
    ];
    for (body, words) in mistakes {
        run(body).exits(2).says("s.lua:3").says(words);
    }
}
