use super::*;
use crate::avatar::rig::HumanBone::*;
use crate::input::clip::Keys;
use glam::DVec3;

const MIXAMO: [&str; 11] = ["Hips", "Spine", "Neck", "Head", "Left", "Right", "Arm", "ForeArm", "Hand", "UpLeg", "Leg"];
const UNITY: [&str; 11] =
    ["Hips", "Spine", "Neck", "Head", "Left", "Right", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg"];
const POSER: [&str; 11] = ["hip", "abdomen", "neck", "head", "l", "r", "Shldr", "ForeArm", "Hand", "Thigh", "Shin"];

/// A figure whose hips are 10 units high, with arms along `arm`. Only the root and the left upper arm have channels.
fn bvh(prefix: &str, names: [&str; 11], arm: [f64; 2], order: &str, rows: &[&str]) -> String {
    let joint =
        |name: &str, [x, y]: [f64; 2], inner: &str| format!("JOINT {prefix}{name}\n{{\nOFFSET {x} {y} 0\n{inner}}}\n");
    let channels: String = order.chars().map(|axis| format!(" {axis}rotation")).collect();
    let limbs = |side: &str, sign: f64, channels: &str| {
        let (named, along) = (|part: &str| format!("{side}{part}"), [sign * arm[0], arm[1]]);
        let forearm = joint(&named(names[7]), along, &joint(&named(names[8]), along, ""));
        let foot = joint(&named("Foot"), [0.0, -4.0], "End Site\n{\nOFFSET 0 -1 1\n}\n");
        let leg = joint(&named(names[9]), [sign, -1.0], &joint(&named(names[10]), [0.0, -4.0], &foot));
        (joint(&named(names[6]), [2.0 * sign, 4.0], &format!("{channels}{forearm}")), leg)
    };
    let (left, right) = (limbs(names[4], 1.0, &format!("CHANNELS 3{channels}\n")), limbs(names[5], -1.0, ""));
    let neck = joint(names[2], [0.0, 5.0], &joint(names[3], [0.0, 1.0], ""));
    let spine = joint(names[1], [0.0, 1.0], &[neck, left.0, right.0].concat());
    let root = format!("ROOT {prefix}{}\n{{\nOFFSET 0 10 0\nCHANNELS 3 Xposition Yposition Zposition\n", names[0]);
    let motion = format!("MOTION\nFrames: {}\nFrame Time: .5\n{}\n", rows.len(), rows.join("\n"));
    format!("HIERARCHY\n{root}{spine}{}{}}}\n{motion}", left.1, right.1)
}

fn plain(rows: &[&str]) -> String {
    bvh("", MIXAMO, [3.0, 0.0], "ZYX", rows)
}

#[track_caller]
fn assert_arm_points(clip: &Clip, expected: DVec3) {
    let direction = clip.rotations[&LeftUpperArm].0[0].1 * DVec3::X;
    assert!(direction.distance(expected.normalize()) < 1e-6, "{direction}");
}

#[test]
fn every_naming_gives_the_same_clip() {
    let rows = ["5 10 0 30 20 10"];
    let clip = from_text(&plain(&rows)).unwrap();
    assert_eq!(clip.hips, Some(Keys(vec![(0.0, DVec3::new(0.5, 1.0, 0.0))])));
    assert_eq!((clip.rotations.len(), clip.warnings.len()), (16, 0));
    for (prefix, names) in [("mixamorig:", MIXAMO), ("Character1_", MIXAMO), ("", UNITY), ("", POSER)] {
        assert_eq!(from_text(&bvh(prefix, names, [3.0, 0.0], "ZYX", &rows)).unwrap(), clip);
    }
    for saved in [plain(&rows).replace('\n', "\r\n\r\n"), plain(&rows).replace(' ', "\t"), plain(&rows).to_lowercase()]
    {
        assert_eq!(from_text(&saved).unwrap(), clip);
    }
}

#[test]
fn travel_that_cannot_be_scaled_is_said_to_be_dropped() {
    let clip = from_text(&plain(&["5 10 0 0 0 0"]).replace("LeftFoot", "Paw")).unwrap();
    assert!(clip.hips.is_none() && clip.warnings.iter().any(|it| it.to_string().contains("travel is dropped")));
}

#[test]
fn rotations_compose_in_the_order_of_their_channels() {
    let turned = |order| from_text(&bvh("", MIXAMO, [3.0, 0.0], order, &["0 10 0 90 90 0"])).unwrap();
    assert_arm_points(&turned("ZYX"), DVec3::NEG_Z);
    assert_arm_points(&turned("YZX"), DVec3::Y);
    assert_arm_points(&turned("XZY"), DVec3::Z);
}

#[test]
fn arms_that_rest_lowered_stay_lowered() {
    let clip = from_text(&bvh("", MIXAMO, [2.0, -2.0], "ZYX", &["0 10 0 0 0 0"])).unwrap();
    assert_arm_points(&clip, DVec3::new(1.0, -1.0, 0.0));
    assert!(clip.rotations[&LeftHand].0[0].1.is_near_identity());
}

#[test]
fn an_added_t_pose_is_not_played_but_a_real_one_is() {
    let added = from_text(&plain(&["0 10 0 0 0 0", "0 10 0 -90 0 0", "0 10 0 -89 0 0"])).unwrap();
    assert_arm_points(&added, DVec3::NEG_Y);
    assert_eq!((added.duration, added.warnings.len()), (0.5, 1));
    assert_eq!(from_text(&plain(&["0 10 0 0 0 0", "0 10 0 -20 0 0", "0 10 0 -40 0 0"])).unwrap().duration, 1.0);
}

#[test]
fn an_origin_at_the_hips_is_raised_to_their_height() {
    let clip = from_text(&plain(&["5 0 0 0 0 0", "5 -1 0 0 0 0"]).replace("OFFSET 0 10 0", "OFFSET 0 0 0")).unwrap();
    let heights: Vec<f32> = clip.hips.unwrap().0.iter().map(|(_, position)| position.y as f32).collect();
    assert_eq!(heights, [1.0, 0.9]);
    assert!(clip.warnings[0].text.contains("the origin is at the hips"));
}

#[test]
fn a_bad_file_is_an_error_at_its_line() {
    let lines = plain(&["0"]).lines().count();
    let cases = [
        (plain(&["0 10 0 0 0"]), format!("line {lines}: the frame has 5 values")),
        (plain(&["0 10 0 nan 0 0"]), format!("line {lines}: expected a finite number")),
        (plain(&["0 10 0 1,5 0 0"]), "found `1,5`".into()),
        (plain(&["0 10 0 0 0 0"]).replace("Frames: 1", "Frames: 2"), "ends after 1 frames".into()),
        (plain(&[])[..60].into(), "line 5".into()),
        (plain(&["0 10 0 0 0 0"]).replace("Left", "A").replace("Right", "B"), "no arm or leg".into()),
    ];
    for (text, words) in cases {
        let error = from_text(&text).unwrap_err().to_string();
        assert!(error.contains(&words), "{error}");
    }
}
