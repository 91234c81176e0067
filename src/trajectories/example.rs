//! A small trajectory with every channel, for tests.

use super::*;
use crate::avatar::rig::Shape;
use glam::DVec3;

/// Labels that a careless writer would turn into markup, a formula, a path or two cells.
pub(crate) const LABELS: [&str; 6] = ["<script>", "=1+1", "../x", "a,\"b", "髪", "human:hips"];

/// One chain of five nodes that sways, and a humanoid row. Only exact arithmetic goes into it.
pub(crate) fn example(frames: u32) -> Trajectory {
    let bone = |(row, label): (usize, &str)| {
        let parent = row.checked_sub(1).filter(|_| row < 5);
        let kind = if row < 5 { BoneKind::Spring } else { BoneKind::Human };
        Bone {
            label: label.into(),
            kind,
            actor: 0,
            node: Some(row),
            parent,
            previous: parent,
            chain: Some("hair".into()),
        }
    };
    let point = |frame: u32, depth: f32| Vec3::new(0.001 * depth * (frame * frame % 17) as f32, 1.5 - 0.1 * depth, 0.0);
    let samples = |at: &dyn Fn(u32, f32) -> Vec3| -> Vec<Vec3> {
        (0..frames).flat_map(|frame| (0..6).map(move |row| at(frame, row as f32))).collect()
    };
    let world = samples(&point);
    let shape = |frame: u32| match frame % 4 {
        0 => Some(Shape::Sphere { center: DVec3::X, radius: 0.1, inside: true }),
        1 => Some(Shape::Capsule { from: DVec3::X, to: DVec3::Y, radius: 0.2, inside: false }),
        2 => Some(Shape::Plane { point: DVec3::Z, normal: DVec3::Y }),
        _ => None,
    };
    let stepping = Stepping { frame_s: 1.0 / 60.0, substeps: 2, reset: Some(Reset::Asked), ..Stepping::default() };
    Trajectory {
        finite: Default::default(),
        engine: None,
        bones: LABELS.into_iter().enumerate().map(bone).collect(),
        frames: (0..frames).collect(),
        times: (0..frames).map(|frame| f64::from(frame) / 60.0).collect(),
        parent: samples(&|frame, depth| point(frame, depth - 1.0)),
        rigid: samples(&|_, depth| point(0, depth)),
        rotations: Some(world.iter().map(|at| Quat::from_xyzw(at.x, -0.0, 0.0, 1.0)).collect()),
        particles: Some(world.iter().map(|&at| Particle { position: at * 2.0, previous: at * 3.0 }).collect()),
        contacts: Some((0..frames * 6).map(|sample| Contact { count: sample % 2, collider: 0 }).collect()),
        guards: Some((0..frames * 6).map(|sample| sample % 3).collect()),
        colliders: Some(Colliders {
            paths: vec![ColliderPath { name: "head".into(), shapes: (0..frames).map(shape).collect() }],
            acting_on: vec![vec![], vec![0], vec![0], vec![0], vec![0], vec![]],
            hit_radii: vec![0.02; world.len()],
        }),
        stepping: Some(vec![stepping; frames as usize]),
        roots: vec![(0..frames).map(|frame| DAffine3::from_translation(DVec3::X * f64::from(frame))).collect()],
        expressions: [("aa".to_owned(), vec![0.1; frames as usize])].into(),
        marks: vec![Mark { frame: 1, label: "reset".into() }],
        world,
    }
}
