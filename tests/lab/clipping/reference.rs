//! The figures of an independent implementation, and vertices that three.js skinned.

use super::{avatar, played};
use crate::support::shared;
use glam::Vec3;
use springlab::internals::cloth::{Outfit, usual_frames};
use springlab::internals::mesh::SkinnedMesh;
use springlab::internals::replay::Replay;
use std::collections::BTreeMap;

const DRESSED: [&str; 3] = ["ulipsync", "derived_v0_skirt", "derived_v1_dress"];

type Record = BTreeMap<String, String>;

fn table(name: &str) -> Vec<Record> {
    let mut reader = csv::Reader::from_path(shared(&format!("oracle/mesh/{name}.csv"))).unwrap();
    reader.deserialize().map(Result::unwrap).collect()
}

fn number(row: &Record, column: &str) -> f64 {
    row[column].parse().unwrap()
}

fn is_near(found: f64, expected: f64, share: f64, least: f64) -> bool {
    (found - expected).abs() <= (share * expected).max(least)
}

#[test]
#[ignore = "needs corpus"]
fn vertices_lie_where_three_js_skins_them() {
    let (rows, clip) = (table("vertices"), shared("corpus/clips/run.vrma"));
    for name in DRESSED {
        let rig = avatar(&shared(&format!("corpus/dressed/{name}.vrm")));
        let (mesh, run) = (SkinnedMesh::of(&rig).unwrap().unwrap(), played(&rig, &clip));
        let replay = Replay::new(&run.plan, &run.trajectory, 0).unwrap();
        // The reference is in the file's own axes.
        let facing = run.plan.actors[0].facing().as_affine3a();
        for frame in [0, 30, 120] {
            let palette = mesh.palette(&replay.matrices(frame));
            let ours: Vec<Vec3> =
                (0..mesh.positions.len() as u32).map(|vertex| mesh.vertex(&palette, vertex)).collect();
            let theirs: Vec<_> =
                rows.iter().filter(|row| row["avatar"] == name && row["frame"] == frame.to_string()).collect();
            assert_eq!(theirs.len(), 200);
            for row in theirs {
                let point = facing.transform_point3(Vec3::from(["x", "y", "z"].map(|axis| number(row, axis) as f32)));
                let off = ours.iter().map(|vertex| vertex.distance(point)).fold(f32::INFINITY, f32::min);
                assert!(off < 1e-5, "{row:?} is {off} m from any vertex");
            }
        }
    }
}

#[test]
#[ignore = "needs corpus"]
fn areas_depths_places_and_swings_are_those_of_the_reference() {
    let (summary, frames) = (table("summary"), table("frames"));
    for row in &summary {
        let path = shared(&format!("corpus/dressed/{}.vrm", row["avatar"]));
        let clip = shared(&format!("corpus/clips/{}.vrma", row["clip"]));
        let rig = avatar(&path);
        let (outfit, run) = (Outfit::of(&rig, None).unwrap().unwrap(), played(&rig, &clip));
        let (replay, indices) = (Replay::new(&run.plan, &run.trajectory, 0).unwrap(), usual_frames(&run.trajectory));
        let (clipped, sway) = (outfit.measure(&replay, &indices), outfit.sway(&replay, &indices));
        let exempt = outfit.cloth.samples.iter().filter(|it| it.exempt).map(|it| it.area_cm2).sum();
        let in_legs =
            clipped.places.iter().filter(|it| ["Leg", "Foot", "Toes"].iter().any(|end| it.part_name().ends_with(end)));
        for (column, found, share, least) in [
            ("samples", outfit.cloth.samples.len() as f64, 0.005, 0.0),
            ("body_triangles", outfit.body.len() as f64, 0.005, 0.0),
            ("exempt_cm2", exempt, 0.01, 0.1),
            ("area_cm2", clipped.mean_cm2, 0.01, 0.1),
            ("leg_area_cm2", in_legs.map(|it| it.area_cm2).sum(), 0.05, 0.5),
            ("worst_place_cm2", clipped.places.first().map_or(0.0, |it| it.area_cm2), 0.05, 0.5),
            ("swing_mm", 1e3 * sway.swing, 0.01, 0.1),
            ("hair_swing_mm", 1e3 * sway.hair_swing, 0.01, 0.1),
            ("offset_mm", 1e3 * sway.offset, 0.01, 0.1),
        ] {
            assert!(is_near(found, number(row, column), share, least), "{column} is {found} for {row:?}");
        }
        if let Some(worst) = clipped.places.first() {
            assert_eq!(worst.name(), format!("{} in {}", row["worst_chain"], row["worst_part"]));
        }
        let theirs: Vec<_> =
            frames.iter().filter(|it| it["avatar"] == row["avatar"] && it["clip"] == row["clip"]).collect();
        assert_eq!(Vec::from_iter(theirs.iter().map(|it| number(it, "frame") as usize)), indices);
        let agreeing = clipped.frames.iter().zip(theirs).filter(|(ours, theirs)| {
            is_near(ours.area_cm2, number(theirs, "area_cm2"), 0.02, 3.0)
                && is_near(1e3 * ours.depth, number(theirs, "depth_mm"), 0.0, 1.0)
        });
        assert!(agreeing.count() >= 44, "{row:?}");
    }
}

#[test]
#[ignore = "needs corpus"]
fn avatars_from_other_exporters_give_their_reference_areas() {
    let clip = shared("corpus/clips/run.vrma");
    for (name, area) in [("churro", 20.91), ("farmgurl", 34.77), ("godette", 0.0)] {
        let rig = avatar(&shared(&format!("corpus/avatars/{name}.vrm")));
        let (outfit, run) = (Outfit::of(&rig, None).unwrap().unwrap(), played(&rig, &clip));
        let replay = Replay::new(&run.plan, &run.trajectory, 0).unwrap();
        let found = outfit.measure(&replay, &usual_frames(&run.trajectory)).mean_cm2;
        assert!(is_near(found, area, 0.01, 0.1) && outfit.unmeasurable().is_none(), "{name}: {found}");
    }
    let rig = avatar(&shared("corpus/avatars/vipe_hero_307.vrm"));
    let outfit = Outfit::of(&rig, None).unwrap().unwrap();
    assert!(!outfit.has_cloth());
    assert_eq!(outfit.idle_chains(&rig).len(), rig.chains.len());
}
