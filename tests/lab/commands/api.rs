//! What `lab.rig`, `lab.avatar` and `lab.simulate` are told reaches the run. Expected values are closed forms.

use super::*;
use crate::support::shared;

#[test]
#[ignore = "needs corpus"]
fn the_examples_of_the_contract_pass() {
    let examples = shared("examples");
    run(&Sandbox::new(), &[examples.to_str().unwrap()]).exits(0);
}

#[test]
fn vectors_and_rotations_follow_the_right_hand() {
    run_body(
        "local v, quarter = lab.vector(1, 2, 2), lab.rotation { yaw = 90 }
        near('length', v:length(), 3)
        near('arithmetic', (2 * v - { 1, 1, 1 }) / 2 + -v, { -0.5, -0.5, -0.5 })
        near('cross', lab.vector { x = 1, y = 0, z = 0 }:cross { 0, 1, 0 }, { 0, 0, 1 })
        near('yaw turns +Z to +X', quarter * { 0, 0, 1 }, { 1, 0, 0 })
        near('axis and degrees', lab.rotation { axis = { 0, 2, 0 }, degrees = 90 }:angle(quarter), 0)
        near('the right one acts first', quarter * lab.rotation { pitch = 90 } * { 0, 1, 0 }, { 1, 0, 0 })
        near('angle', (quarter * quarter):angle(), 180)",
    )
    .exits(0);
}

#[test]
fn a_rig_has_branches_extra_nodes_and_settings_for_each_joint() {
    run_body(
        "local rig = lab.rig {
          chains = {
            { name = 'side', parent = 'main_1', at = { 0.03, 0, 0 }, offsets = { { 0, 0, 0.1 } }, center = 'head' },
            { name = 'main', parent = 'head', length = { 0.1, 0.2 }, stiffness = { 2, 3 } },
          },
          nodes = { { name = 'head', at = { 0, 2, 0 }, rotation = { yaw = 90 }, scale = 2 } },
        }
        local run = lab.simulate { avatar = rig, frames = 0 }
        near('main', run:position('main_2'), { 0, 1.4, 0 })
        near('side', run:position('side_1'), { 0.2, 1.8, -0.06 })
        near('bind pose', rig:position('side_1'), { 0.2, 1.8, -0.06 })
        holds('settings', rig.chains[2].joints[2].stiffness == 3 and rig.chains[1].center == 'head')",
    )
    .exits(0);
}

#[test]
fn a_collider_acts_only_on_the_chains_that_it_is_meant_for() {
    run_body(
        "local function chain(name, groups) return { name = name, at = { 0, 1.5, 0 }, links = 1, length = 0.4, groups = groups } end
        local function ball(hits) return lab.sphere { name = 'ball', center = { 0.03, 1.1, 0 }, radius = 0.05, hits = hits } end
        local groups = { { name = 'far', colliders = {} }, { name = 'near', colliders = { ball() } } }
        for name, run in pairs {
          hits = lab.simulate { avatar = lab.rig { chains = { chain('a'), chain('b') } }, colliders = { ball('^a$') }, frames = 9 },
          groups = lab.simulate { avatar = lab.rig { chains = { chain('a', 'near'), chain('b', 0) }, groups = groups }, frames = 9 },
        } do
          holds(name, run:position('a_1').x < -0.01 and run:position('b_1').x == 0)
          holds(name .. ' logs', run:contacts()[1].collider == 'ball' and #run:contacts { bones = '^b' } == 0)
        end",
    )
    .exits(0);
}

#[test]
fn roots_nodes_and_colliders_move_as_their_functions_say() {
    run_body(
        "local run = lab.simulate {
          avatar = strand, seconds = 1, fps = 10,
          root = { position = function(t) return { t, 0, 0 } end, scale = 2 },
          nodes = { hair_0 = function(t, frame) return { position = { 0, frame / 10, 0 } } end },
          colliders = {
            lab.sphere { name = 'free', center = function(t) return { 5, t, 0 } end, radius = function(t) return t end },
            lab.plane { name = 'carried', node = 'root', point = { 0, -9, 0 }, normal = { 0, 3, 0 } },
          },
        }
        near('node', run:position('hair_0', 5), { 0.5, 1, 0 })
        near('rigid', run:rigid('hair_4', 5), { 0.5, 0.2, 0 })
        near('root', run:root(5).scale, { 2, 2, 2 })
        near('free', run:collider('free', 5).center, { 5, 0.5, 0 })
        near('radius', run:collider('free', 5).radius, 0.5)
        near('carried', run:collider('carried').point, { 1, -18, 0 })
        local values, times = run:column('x', 'hair_0', { frames = { 2, 4 } })
        near('column', lab.vector(#values, values[2], times[2]), { 2, 0.3, 0.3 })",
    )
    .exits(0);
}

#[test]
fn each_frame_may_have_its_own_length() {
    run_body(
        "local function time(spec) spec.avatar = strand; local run = lab.simulate(spec); return lab.vector(run.frames, run.seconds, run:time(1)) end
        near('a list', time { dt = { 0.1, 0.3 } }, { 2, 0.4, 0.1 })
        near('repeated', time { dt = { 0.1, 0.3 }, seconds = 0.8 }, { 4, 0.8, 0.1 })
        near('a function', time { dt = function(frame) return frame / 100 end, frames = 3 }, { 3, 0.06, 0.01 })
        near('the default', time { seconds = 2 }, { 120, 2, 1 / 60 })",
    )
    .exits(0);
}

#[test]
fn events_happen_on_their_frames() {
    run_body(
        "local ball = lab.sphere { name = 'ball', center = { 9, 9, 9 }, radius = 1 }
        local run = lab.simulate { avatar = strand, seconds = 1, fps = 10, events = {
          { at = 0.3, teleport = { 10, 0, 0 }, reset = true },
          { frame = 4, pause = 0.2, add = ball },
          { at = 0.8, remove = 'ball', joints = { bones = 'hair_3', radius = 0.5 } },
        } }
        near('before', run:position('hair_4', 2), { 0, 1.1, 0 })
        near('after', run:position('hair_4', 3), { 10, 1.1, 0 })
        local function frames(test) local found = ''; for f = 0, 10 do found = found .. (test(f) and f or '') end; return found end
        holds('reset', frames(function(f) return run:stepping(f).reset end) == '3')
        holds('paused', frames(function(f) return run:stepping(f).paused end) == '45')
        holds('collider', frames(function(f) return run:collider('ball', f) end) == '4567')
        holds('joints', frames(function(f) return run:radius('hair_4', f) == 0.5 end) == '8910')",
    )
    .exits(0);
}

#[test]
fn avatars_collide_only_with_those_that_they_name() {
    run_body(
        "local post = lab.rig { groups = { { colliders = { lab.sphere { center = { 0.03, 1.1, 0 }, radius = 0.05 } } } } }
        local run = lab.simulate { frames = 9, avatars = {
          { name = 'a', avatar = strand, collides_with = 'post' }, { name = 'b', avatar = strand }, { name = 'post', avatar = post },
        } }
        holds('only a', run:position('a/hair_4').x < -0.01 and run:position('b/hair_4').x == 0)",
    )
    .exits(0);
}

#[test]
fn an_avatar_is_read_patched_and_edited_without_changing_the_original() {
    run_body(
        "local function patch(document)
          local springs = document.extensions.VRMC_springBone
          springs.springs[1].joints[1].dragForce = nil
          springs.colliders = { { node = -1, shape = { sphere = { radius = 1 } } } }
        end
        local patched = lab.avatar { from = strand, patch = patch }
        holds('warns', table.concat(patched.warnings):find('colliders[0]', 1, true))
        holds('strict', not pcall(lab.avatar, { from = strand, patch = patch, strict = true }))
        local function digest(avatar, drag) return lab.simulate { avatar = avatar, root = nudge, frames = 30, default_drag = drag }.digest end
        holds('the defect stays local', digest(patched) == digest(strand))
        holds('a default', digest(patched, 0.5) == digest(strand:with_joints { bones = 'hair_0', drag = 0.5 }))
        holds('the original', strand.chains[1].joints[1].drag == 0.4)
        holds('a document', digest(lab.avatar { document = strand:document() }) == digest(strand))
        local part = lab.avatar('builtin:mannequin'):only { chains = '^hair1$', colliders = '^head$' }
        holds('only', #part.chains == 1 and #part.colliders == 1)
        near('grow', part:with_colliders { radius = 0.1, grow = 2 }.colliders[1].radius, 0.2)",
    )
    .exits(0);
}

#[test]
fn a_later_edit_to_a_table_does_not_reach_its_run() {
    run_body(
        "local spec = { avatar = strand, root = nudge, seconds = 1, model = 'particle', particle = { interpolate = true } }
        local run = lab.simulate(spec)
        spec.root, spec.particle.rate = nil, 'changed'
        local verdict = check.same_at_rate(run, { record = false })
        holds('the twin was run', verdict.measured ~= nil and verdict.measured < 0.05)",
    )
    .exits(0);
}

#[test]
fn simulate_drives_the_root_by_the_stated_formulas() {
    let sandbox = Sandbox::new();
    let hips = |drive: &str| {
        let args = "simulate builtin:mannequin --backend scalar --fps 10 --frames 3 --humanoid --dump-bones a.csv";
        sandbox
            .run(args.split(' ').chain(["--dump-bones-filter", "human:hips", "--drive", drive]))
            .exits(0)
            .says("digest v1:");
        let rows = sandbox.read("a.csv");
        assert_eq!(rows.lines().count(), 5);
        rows.lines().last().unwrap().split(',').skip(3).map(|cell| cell.parse().unwrap()).collect::<Vec<f64>>()
    };
    let (rest, sway, jump) = (hips("rest"), hips("sway"), hips("jump"));
    assert!((sway[0] - 0.25 * (0.6 * std::f64::consts::PI).sin()).abs() < 1e-6);
    assert!((jump[1] - rest[1] - 0.4).abs() < 1e-6);
}
