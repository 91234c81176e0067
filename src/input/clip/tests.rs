use super::*;
use crate::avatar::vrm::ANIMATION;
use serde_json::json;

/// A clip whose hips rest 50 cm high under a parent in centimetres, with one track.
fn document<const N: usize>(node: usize, path: &str, interpolation: &str, times: &[f32], values: &[[f32; N]]) -> Gltf {
    let mut gltf = Gltf::empty();
    let input = gltf.add_floats(&Vec::from_iter(times.iter().map(|&time| [time])));
    let sampler = json!({ "input": input, "output": gltf.add_floats(values), "interpolation": interpolation });
    gltf.add(
        "animations",
        json!({ "samplers": [sampler], "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }] }),
    );
    gltf.json["nodes"] = json!([
        { "scale": [0.01, 0.01, 0.01], "children": [1] },
        { "translation": [0, 50, 0], "rotation": DQuat::from_rotation_z(1.0) },
        {},
    ]);
    gltf.json["extensions"][ANIMATION] = json!({ "humanoid": { "humanBones": { "hips": { "node": 1 } } }, "expressions": { "preset": { "aa": { "node": 2 } } } });
    gltf
}

fn weights(interpolation: &str, values: &[f32]) -> Clip {
    let values = Vec::from_iter(values.iter().map(|&value| [value, 0.0, 0.0]));
    from_gltf(&document(2, "translation", interpolation, &[1.0, 3.0], &values)).unwrap()
}

fn weight_at(clip: &Clip, time: f64) -> f64 {
    clip.expressions["aa"].sample(time, |a, b, t| a + (b - a) * t).unwrap()
}

#[test]
fn each_interpolation_follows_the_gltf_formula() {
    let (linear, step) = (weights("LINEAR", &[0.25, 0.75]), weights("STEP", &[0.25, 0.75]));
    assert_eq!([0.0, 2.0, 3.0, 9.0].map(|time| weight_at(&linear, time)), [0.25, 0.5, 0.75, 0.75]);
    assert_eq!([0.0, 2.999, 3.0, 9.0].map(|time| weight_at(&step, time)), [0.25, 0.25, 0.75, 0.75]);
    let spline = weights("CUBICSPLINE", &[9.0, 0.25, 0.5, -0.25, 0.75, 9.0]);
    for t in [0.0_f64, 0.1, 0.5, 0.77, 1.0] {
        let (t2, t3) = (t * t, t * t * t);
        let ends = (2.0 * t3 - 3.0 * t2 + 1.0) * 0.25 + (3.0 * t2 - 2.0 * t3) * 0.75;
        let expected = ends + 2.0 * (t3 - 2.0 * t2 + t) * 0.5 + 2.0 * (t3 - t2) * -0.25;
        assert!((weight_at(&spline, 1.0 + 2.0 * t) - expected).abs() < 1e-5);
    }
}

#[test]
fn every_interpolation_plays_the_same_after_export() {
    let spline = weights("CUBICSPLINE", &[0.0, 0.25, 0.5, 0.0, 0.75, 0.0]);
    for clip in [weights("LINEAR", &[0.25, 0.75]), weights("STEP", &[0.25, 0.75]), spline] {
        assert_eq!(from_gltf(&export(&clip)).unwrap(), clip);
    }
}

#[test]
fn a_ramp_that_ends_in_a_step_is_exported_whole() {
    let mut clip = weights("LINEAR", &[0.0, 1.0]);
    clip.expressions.insert("aa".into(), Keys(vec![(0.0, 0.0), (1.0, 1.0), (1.0, 0.0), (3.0, 1.0)]));
    let read = from_gltf(&export(&clip)).unwrap();
    for time in [0.5, 0.999, 1.0, 2.0] {
        assert!((weight_at(&read, time) - weight_at(&clip, time)).abs() < 1e-6, "{time}");
    }
}

#[test]
fn the_rest_pose_and_the_unit_are_taken_out() {
    let rest = DQuat::from_rotation_z(1.0).as_quat().to_array();
    let still = from_gltf(&document(1, "rotation", "LINEAR", &[0.0], &[rest])).unwrap();
    assert!(still.rotations[&HumanBone::Hips].0[0].1.abs_diff_eq(DQuat::IDENTITY, 1e-6));
    let moved = from_gltf(&document(1, "translation", "LINEAR", &[0.0], &[[25.0, 50.0, 0.0]])).unwrap();
    assert_eq!(moved.hips.unwrap().0, [(0.0, DVec3::new(0.5, 1.0, 0.0))]);
}

#[test]
fn a_track_that_cannot_be_played_is_an_error_at_its_sampler() {
    let error = |times: &[f32], values: &[[f32; 4]]| {
        from_gltf(&document(1, "rotation", "LINEAR", times, values)).unwrap_err().to_string()
    };
    assert!(error(&[1.0, 0.0], &[[1.0; 4]; 2]).contains("samplers[0].input: time runs backwards at key 1"));
    assert!(error(&[0.0, 1.0], &[[1.0; 4]]).contains("samplers[0].output: it has 1 values"));
    assert!(error(&[0.0], &[[0.0; 4]]).contains("samplers[0]: the rotation at 0 s has zero length"));
}
