//! Our own files, damaged at random: each loads, or is refused, and nothing panics.

use proptest::prelude::*;
use proptest::sample::Index;
use serde_json::{Value, json};
use springlab::clip;
use springlab::internals::mannequin;
use springlab::internals::plan::{Actor, ClipPlay, Poser};
use springlab::internals::rig::{Rig, Shape, Version};
use springlab::internals::vrm::{self, Gltf, LoadOptions};
use std::path::Path;
use std::sync::LazyLock;

/// Two of the mannequin's chains on its colliders made spheres, so that 0.x can hold it too.
fn small_rig() -> Rig {
    let mut rig = mannequin::rig();
    rig.chains.truncate(2);
    rig.nodes.truncate(rig.chains[1].joints[8].node + 1);
    for collider in &mut rig.colliders {
        collider.shape = Shape::Sphere { center: glam::DVec3::Y * 0.01, radius: 0.05, inside: false };
    }
    rig
}

/// A document for each loader, and the pointer to every value in it.
static DOCUMENTS: LazyLock<Vec<(Gltf, Vec<String>)>> = LazyLock::new(|| {
    fn pointers(value: &Value, at: String, found: &mut Vec<String>) {
        value
            .as_array()
            .into_iter()
            .flatten()
            .zip(0..)
            .for_each(|(item, key)| pointers(item, format!("{at}/{key}"), found));
        value.as_object().into_iter().flatten().for_each(|(key, item)| pointers(item, format!("{at}/{key}"), found));
        found.push(at);
    }
    let mut run = springlab::mannequin::clip("builtin:run", Path::new("")).unwrap();
    run.rotations.retain(|bone, _| !bone.name().starts_with("right"));
    let mut documents =
        [Version::Vrm0, Version::Vrm1].map(|version| vrm::export(&small_rig(), version).unwrap()).to_vec();
    documents[1].json["nodes"][5]["extensions"]["VRMC_node_constraint"] =
        json!({ "constraint": { "aim": { "source": 16, "aimAxis": "PositiveZ" } } });
    documents.push(clip::export(&run));
    let indexed = |gltf: Gltf| {
        let mut found = Vec::new();
        pointers(&gltf.json, String::new(), &mut found);
        (gltf, found)
    };
    documents.into_iter().map(indexed).collect()
});

const BVH: &str =
    "HIERARCHY ROOT Hips { OFFSET 0 0 0 CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
    JOINT LeftUpLeg { OFFSET 1 0 0 CHANNELS 1 Xrotation JOINT LeftLeg { OFFSET 0 -4 0 JOINT LeftFoot { OFFSET 0 -4 0
    End Site { OFFSET 0 -1 1 } } } } JOINT RightUpLeg { OFFSET -1 0 0 } JOINT Head { OFFSET 0 5 0 } }
    MOTION Frames: 3 Frame Time: 0.1 \n 0 9 0 0 0 0 0 \n 1 9 0 10 20 30 40 \n 2 9 0 11 21 31 41 \n";

fn odd_value() -> impl Strategy<Value = Value> {
    let odd = json!([
        null,
        true,
        "",
        "STEP",
        "CUBICSPLINE",
        [],
        {},
        [0, 0, 0],
        [1, 2],
        -1,
        0.5,
        1e-40,
        3e38,
        1e300,
        4_294_967_294_u64
    ]);
    prop_oneof![prop::sample::select(odd.as_array().unwrap().clone()), (0..80).prop_map(Value::from)]
}

/// Whatever loads must be fit to pose, lint and export.
fn load_and_use(gltf: &Gltf) {
    if let Ok(rig) = vrm::from_gltf(gltf, &LoadOptions::default()) {
        for pair in rig.chains.iter().flat_map(|chain| chain.joints.windows(2)) {
            assert!(rig.ancestors(pair[1].node).any(|above| above == pair[0].node));
        }
        springlab::internals::lint(&rig).unwrap();
        assert_eq!(
            vrm::convert(&rig, Version::Bare, &LoadOptions::default())
                .map_or(rig.joint_count(), |copy| copy.joint_count()),
            rig.joint_count()
        );
        assert_eq!(Poser::new(&Actor::new(rig.clone())).unwrap().pose(0, 0.0).len(), rig.nodes.len());
    }
    clip::from_gltf(gltf).into_iter().for_each(assert_plays);
}

fn assert_plays(clip: clip::Clip) {
    static RIG: LazyLock<std::sync::Arc<Rig>> = LazyLock::new(|| small_rig().into());
    let actor = Actor { clip: Some(ClipPlay::new(clip)), ..Actor::new(RIG.clone()) };
    let pose = Poser::new(&actor).unwrap().pose(0, 0.13);
    assert!(pose.iter().all(|node| node.translation.is_finite() && node.rotation.is_normalized()));
}

proptest! {
    #![proptest_config(crate::testing::seeded(256))]

    #[test]
    fn patched_json_loads_or_is_refused(which in 0..3_usize, edits in prop::collection::vec((any::<Index>(), odd_value()), 1..4)) {
        let (mut gltf, pointers) = (DOCUMENTS[which].0.clone(), &DOCUMENTS[which].1);
        for (index, value) in edits {
            if let Some(place) = gltf.json.pointer_mut(index.get::<String>(pointers)) {
                *place = value;
            }
        }
        load_and_use(&gltf);
    }

    #[test]
    fn a_damaged_container_loads_or_is_refused(edits in prop::collection::vec((any::<Index>(), any::<bool>(), any::<u8>()), 1..4)) {
        static GLB: LazyLock<Vec<u8>> = LazyLock::new(|| DOCUMENTS[2].0.to_glb().unwrap());
        let mut bytes = GLB.clone();
        for (index, in_header, byte) in edits {
            bytes[index.index(if in_header { 20 } else { GLB.len() })] = byte;
        }
        Gltf::from_bytes(bytes, "damaged").iter().for_each(load_and_use);
    }

    #[test]
    fn a_bvh_with_damaged_bytes_loads_or_is_refused(mutation in crate::testing::mutations()) {
        let sandbox = crate::support::Sandbox::new();
        clip::load(&sandbox.write("take.bvh", mutation.applied(BVH.into()))).into_iter().for_each(assert_plays);
    }

    #[test]
    fn a_damaged_bvh_loads_or_is_refused(edits in prop::collection::vec((any::<Index>(), any::<Index>()), 0..3)) {
        let mut words: Vec<&str> = BVH.split(' ').collect();
        let spare = [words.clone(), vec!["", "é", "nan", "3e38", "1e-40", "-1", "99999999999", "{", "}"]].concat();
        for (place, word) in &edits {
            *place.get_mut(&mut words) = word.get::<&str>(&spare);
        }
        let sandbox = crate::support::Sandbox::new();
        let loaded = clip::load(&sandbox.write("take.BVH", words.join(" ")));
        prop_assert!(loaded.is_ok() || !edits.is_empty(), "{loaded:?}");
        loaded.into_iter().for_each(assert_plays);
    }
}
