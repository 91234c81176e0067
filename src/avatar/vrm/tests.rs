use super::*;
use crate::avatar::rig::{HumanBone, Shape};
use crate::base::fault::Fault;
use glam::DVec3;
use serde_json::{Value, json};

/// A root with a strand `a > b > c`, where `a` forks to `d`.
fn nodes() -> Value {
    json!([
        { "name": "root", "children": [1] },
        { "name": "a", "translation": [0, 1.5, 0], "children": [3, 2] },
        { "name": "d", "translation": [0.2, 0, 0] },
        { "name": "b", "translation": [0, -0.1, 0], "children": [4] },
        { "name": "c", "translation": [0, -0.1, 0] },
    ])
}

fn v1() -> Value {
    json!({ "asset": { "version": "2.0" }, "nodes": nodes(), "extensions": { SPRINGS: {
        "specVersion": "1.0",
        "colliders": [
            { "node": 0, "shape": { "sphere": { "offset": [9.0, 0.0, 0.0], "radius": 0.1 } } },
            { "node": 0, "shape": { "sphere": { "offset": [0.03, -0.4, 0], "radius": 0.05 } } },
        ],
        "colliderGroups": [{ "colliders": [0] }, { "colliders": [1] }],
        "springs": [{ "joints": [{ "node": 1 }, { "node": 3 }, { "node": 4 }], "colliderGroups": [1] }],
    } } })
}

fn v0() -> Value {
    json!({ "nodes": nodes(), "extensions": { VRM0: {
        "humanoid": { "humanBones": [{ "bone": "leftThumbProximal", "node": 0 }, { "bone": "jaw", "node": -1 }] },
        "blendShapeMaster": { "blendShapeGroups": [
            { "name": "Smile", "presetName": "joy" }, { "name": "Wink", "presetName": "unknown" },
        ] },
        "secondaryAnimation": {
            "colliderGroups": [{ "node": 0, "colliders": [{ "offset": { "x": 0.1, "y": 0.2, "z": 0.3 }, "radius": 0.05 }] }],
            "boneGroups": [{ "bones": [1], "center": -1, "stiffiness": 2, "colliderGroups": [0] }],
        },
    } } })
}

/// `document` with the member at `pointer` set; `~` at its start stands for the 1.0 springs.
fn patched(mut document: Value, pointer: &str, value: Value) -> Value {
    let pointer = pointer.replace('~', "/extensions/VRMC_springBone");
    let (parent, key) = pointer.rsplit_once('/').unwrap();
    let parent = document.pointer_mut(parent).unwrap();
    match key.parse::<usize>() {
        Ok(index) => parent[index] = value,
        Err(_) => parent[key] = value,
    }
    document
}

fn read_with(document: Value, options: LoadOptions) -> Result<Rig> {
    from_gltf(&Gltf::from_json(document, "test.vrm"), &options)
}

fn read(document: Value) -> Rig {
    read_with(document, LoadOptions::default()).unwrap()
}

fn faulty(document: Value, fault: Fault) -> Rig {
    read_with(document, LoadOptions { faults: fault.into(), ..LoadOptions::default() }).unwrap()
}

fn runs(rig: &Rig) -> Vec<Vec<usize>> {
    rig.chains.iter().map(|chain| chain.joints.iter().map(|joint| joint.node).collect()).collect()
}

fn shapes_on_first_chain(rig: &Rig) -> Vec<Shape> {
    let colliders = rig.chains[0].groups.iter().flat_map(|&group| &rig.groups[group].colliders);
    colliders.map(|&collider| rig.colliders[collider].shape).collect()
}

fn sphere(x: f64, y: f64, z: f64) -> Shape {
    Shape::Sphere { center: DVec3::new(x, y, z), radius: 0.05, inside: false }
}

#[track_caller]
fn assert_warns(rig: &Rig, words: &str) {
    assert!(rig.warnings.iter().any(|warning| warning.to_string().contains(words)), "{words}: {:?}", rig.warnings);
}

#[test]
fn omitted_settings_take_their_defaults() {
    let rig = read(v1());
    assert_eq!((rig.version, rig.joint_count(), rig.warnings.len()), (Version::Bare, 2, 0));
    let expected =
        JointParams { stiffness: 1.0, drag: 0.4, gravity: 0.0, gravity_direction: DVec3::NEG_Y, radius: 0.0 };
    assert_eq!(rig.chains[0].joints[0].params, expected);
    assert_eq!(shapes_on_first_chain(&rig), [sphere(0.03, -0.4, 0.0)]);
    let rig = read_with(v1(), LoadOptions { default_drag: 0.5, ..LoadOptions::default() }).unwrap();
    assert_eq!(rig.chains[0].joints[0].params.drag, 0.5);
}

#[test]
fn a_bone_group_is_cut_into_runs_of_first_children() {
    let rig = read(v0());
    assert_eq!((runs(&rig), rig.warnings.len()), (vec![vec![1, 3, 4], vec![2]], 0));
    assert_eq!(rig.chains[1].virtual_tail, Some(DVec3::new(0.07, 0.0, 0.0)));
    assert_eq!(rig.chains[1].joints[0].params.stiffness, 2.0);
    assert_eq!(shapes_on_first_chain(&rig), [sphere(0.1, 0.2, -0.3)]);
    assert_eq!(Vec::from_iter(rig.humanoid), [(HumanBone::LeftThumbMetacarpal, 0)]);
    assert_eq!(rig.expressions, ["happy", "Wink"]);
}

#[test]
fn a_defect_is_named_stays_local_and_is_refused_when_strict() {
    let defects = [
        ("~/colliders/0/node", json!(-1), "colliders[0].node: node -1 does not exist"),
        ("~/colliders/0/shape", json!({ "cube": {} }), "colliders[0]: it has no known shape"),
        ("~/colliderGroups/0/colliders", json!([]), "colliderGroups[0]: the group has no colliders"),
        ("~/colliderGroups/0/colliders", json!([7]), "colliders[0]: collider 7 does not exist"),
        ("~/springs/0/colliderGroups", json!([-1, 1]), "colliderGroups[0]: collider group -1 does not exist"),
        ("~/springs/0/center", json!(99), "center: node 99 does not exist"),
        ("/nodes/0/children", json!([1, 99]), "nodes[0].children[1]: node 99 does not exist"),
    ];
    for (pointer, value, words) in defects {
        let document = patched(v1(), pointer, value);
        let rig = read(document.clone());
        assert_warns(&rig, words);
        assert_eq!((runs(&rig), shapes_on_first_chain(&rig)), (vec![vec![1, 3, 4]], vec![sphere(0.03, -0.4, 0.0)]));
        let refusal = read_with(document, LoadOptions { strict: true, ..LoadOptions::default() }).unwrap_err();
        assert!(refusal.to_string().contains(words), "{refusal}");
    }
}

#[test]
fn strict_loading_refuses_what_the_specifications_forbid() {
    let strict = |document| read_with(document, LoadOptions { strict: true, ..LoadOptions::default() });
    let springs = patched(v1(), "/extensionsUsed", json!([SPRINGS, CONSTRAINT]));
    let spring =
        |nodes: &[usize]| json!({ "joints": Value::from_iter(nodes.iter().map(|node| json!({ "node": node }))) });
    let constraint = |body: Value| json!({ CONSTRAINT: { "specVersion": "1.0", "constraint": body } });
    let mut below_another = spring(&[3, 4]);
    below_another["center"] = 1.into();
    let of_springs = vec![
        ("~/springs/0/center", json!(4), "center: `c` is neither the first joint nor above it"),
        ("~/springs", json!([spring(&[1, 4]), spring(&[3, 4])]), "is in the spring `a` too"),
        ("~/springs", json!([spring(&[1, 3]), spring(&[3, 4])]), "`b` is in the spring `a` too"),
        ("~/springs", json!([spring(&[1, 2]), below_another]), "`a` is in or below another spring"),
        ("~/specVersion", Value::Null, "specVersion: expected \"1.0\""),
        ("~/springs/0/joints/0/gravityPower", json!(-1), "gravityPower: -1 is negative"),
        ("~/colliders/0/shape/capsule", json!({}), "more than one shape"),
        ("/extensionsUsed", Value::Null, "VRMC_springBone is not listed"),
        ("/nodes/2/rotation", json!([0, 0, 0, 2]), "its length is 2.000"),
        ("/nodes/2/extensions", constraint(json!({ "rotation": { "source": 2 } })), "its own source"),
        ("/nodes/2/extensions", constraint(json!({ "rotation": { "source": 0, "weight": 2 } })), "outside 0 to 1"),
    ];
    let whole = export(&crate::avatar::mannequin::rig(), Version::Vrm1).unwrap().json;
    let bones = &whole["extensions"][VRM1]["humanoid"]["humanBones"];
    let of_humanoid = vec![
        ("/humanoid/humanBones/head", Value::Null, "`head` is required"),
        ("/humanoid/humanBones/chest", Value::Null, "`upperChest` needs `chest`"),
        ("/humanoid/humanBones/jaw", bones["leftEye"].clone(), "is both `leftEye` and `jaw`"),
        ("/humanoid/humanBones/jaw", bones["leftToes"].clone(), "`jaw` is not below `head`"),
        ("/meta/authors", json!([]), "authors[0]: expected text"),
        ("/expressions/custom", json!({ "happy": {} }), "has a preset's name"),
        ("/expressions/preset/happy", json!({ "overrideMouth": "stop" }), "not none, block or blend"),
    ];
    for (sound, start, defects) in [(springs, "", of_springs), (whole, "/extensions/VRMC_vrm", of_humanoid)] {
        strict(sound.clone()).unwrap();
        for (pointer, value, words) in defects {
            let document = patched(sound.clone(), &format!("{start}{pointer}"), value);
            assert!(!read(document.clone()).chains.is_empty());
            let refusal = strict(document).unwrap_err().to_string();
            assert!(refusal.contains(words), "{refusal}");
        }
    }
}

#[test]
fn a_required_extension_is_refused_only_if_it_could_change_what_is_read() {
    let requiring = |name: &str| read_with(patched(v1(), "/extensionsRequired", json!([name])), LoadOptions::default());
    for name in [SPRINGS, "KHR_materials_unlit", "KHR_texture_basisu", "KHR_draco_mesh_compression"] {
        requiring(name).unwrap();
    }
    assert!(requiring("EXT_unheard_of").unwrap_err().to_string().contains("[0]: the file requires EXT_unheard_of"));
}

#[test]
fn overrides_and_binary_expressions_are_read_and_written() {
    let mut document = export(&crate::avatar::mannequin::rig(), Version::Vrm1).unwrap().json;
    document["extensions"][VRM1]["expressions"]["preset"]["sad"] =
        json!({ "isBinary": true, "overrideBlink": "blend" });
    let rig = read(document);
    assert_eq!(
        json!(rig.expression_rules),
        json!({ "sad": { "binary": true, "overrides": ["none", "blend", "none"] } })
    );
    assert_eq!(convert(&rig, Version::Vrm1, &LoadOptions::default()).unwrap().expression_rules, rig.expression_rules);
    let old = read(patched(v0(), "/extensions/VRM/blendShapeMaster/blendShapeGroups/0/isBinary", json!(true)));
    assert!(old.expression_rules["happy"].binary);
}

#[test]
fn a_joint_with_no_node_is_dropped_and_its_place_kept() {
    let rig = read(patched(v1(), "~/springs/0/joints", json!([{ "node": 1 }, { "node": 999 }, { "node": 3 }])));
    assert_eq!((runs(&rig), &rig.chains[0].dropped), (vec![vec![1, 3]], &vec![1]));
}

#[test]
fn a_chain_is_cut_where_a_joint_is_no_descendant() {
    let joints = json!([{ "node": 1 }, { "node": 2 }, { "node": 3 }, { "node": 4 }, { "node": 4 }]);
    let rig = read(patched(v1(), "~/springs/0/joints", joints));
    assert_eq!(runs(&rig), [[1, 2], [3, 4]]);
    assert_warns(&rig, "joints[2]: `b` is not a descendant of `d`");
}

#[test]
fn a_near_zero_link_warns() {
    let short = patched(v1(), "/nodes/4/translation", json!([0, 1.7e-7, 0]));
    assert_warns(&read(short), "from `b` to `c` has almost no length");
}

#[test]
fn an_extended_collider_without_a_version_yields_to_a_base_shape() {
    let plane = Shape::Plane { point: DVec3::ZERO, normal: DVec3::Z };
    let with = |extended| patched(v1(), "~/colliders/1/extensions", json!({ EXTENDED_COLLIDER: extended }));
    let unversioned = with(json!({ "shape": { "plane": {} } }));
    assert_eq!(shapes_on_first_chain(&read(with(json!({ "specVersion": "1.0", "shape": { "plane": {} } })))), [plane]);
    assert_eq!(shapes_on_first_chain(&read(unversioned.clone())), [sphere(0.03, -0.4, 0.0)]);
    let exported = read(export(&read(unversioned.clone()), Version::Bare).unwrap().json);
    assert_eq!(exported.colliders[1].unversioned, Some(plane));
    assert_eq!(shapes_on_first_chain(&read(patched(unversioned, "~/colliders/1/shape", Value::Null))), [plane]);
}

#[test]
fn what_cannot_be_simulated_is_an_error_at_its_place() {
    let errors = [
        ("/nodes/4/children", json!([0]), "cycle"),
        ("/nodes/4/children", json!([1]), "cycle"),
        ("/nodes/1/translation", json!([0, 1e39, 0]), "nodes[1].translation[1]: 1e39 is not finite"),
        ("/nodes/1/rotation", json!([0, 0, 0, 0]), "nodes[1].rotation"),
        ("~/springs/0/joints/1/stiffness", Value::Null, "joints[1].stiffness: expected a finite number"),
        ("~/colliders/1/shape/sphere/offset", json!([1, 2]), "offset: expected a list of 3 numbers, found a list of 2"),
    ];
    for (pointer, value, words) in errors {
        let error = read_with(patched(v1(), pointer, value), LoadOptions::default()).unwrap_err().to_string();
        assert!(error.starts_with("test.vrm: ") && error.contains(words), "{error}");
    }
}

#[test]
fn a_broken_container_is_an_error_that_names_the_cause() {
    let glb = Gltf::from_json(v1(), "whole").to_glb().unwrap();
    assert_eq!(Gltf::from_bytes(glb.clone(), "whole").unwrap().json, v1());
    let error = |bytes: &[u8]| Gltf::from_bytes(bytes.to_vec(), "x").unwrap_err().to_string();
    assert!((4..glb.len()).all(|length| error(&glb[..length]).contains("truncated")));
    assert!(error(b"\x89PNG").contains("not a glTF file"));
    for number in ["NaN", "1e999", "-Infinity"] {
        let message = error(format!(r#"{{"nodes":[{{"scale":[1,{number},1]}}]}}"#).as_bytes());
        assert!(message.contains("nodes[0].scale[1]"), "{message}");
    }
}

#[test]
fn each_loader_fault_changes_what_it_says() {
    assert_eq!(faulty(v1(), Fault::GravityDefaultsUp).chains[0].joints[0].params.gravity_direction, DVec3::Y);
    assert_eq!(shapes_on_first_chain(&faulty(v0(), Fault::V0ColliderNotFlipped)), [sphere(0.1, 0.2, 0.3)]);
    assert_eq!(faulty(v0(), Fault::V0LeafWithoutTail).joint_count(), 2);
    assert_eq!(runs(&faulty(v0(), Fault::V0BranchesRigid)), [[1, 3, 4]]);
    assert_eq!(shapes_on_first_chain(&faulty(v1(), Fault::WholeNumbersZeroVector)), [sphere(0.0, 0.0, 0.0)]);
    let broken = patched(v1(), "~/colliders/0/node", json!(-1));
    assert_eq!(shapes_on_first_chain(&faulty(broken, Fault::SkippedEntryShiftsIndices)), []);
}

#[test]
fn input_past_a_limit_is_refused() {
    let deep: Value = (1..=1_002).map(|child| json!({ "children": [child] })).collect();
    let roots = "/extensions/VRM/secondaryAnimation/boneGroups/0/bones";
    let documents = [
        (patched(v1(), "/nodes", deep), "more than 1000 ancestors"),
        (patched(v1(), "/nodes", json!(vec![0; 100_001])), "nodes: it has 100001 entries"),
        (patched(v1(), "/nodes/0/name", json!("x".repeat(1_001))), "nodes[0].name: it has 1001 bytes"),
        (patched(v1(), "~/springs/0/joints", json!(vec![0; 50_001])), "more than 50000 joints"),
        (patched(v0(), roots, json!(vec![1; 13_000])), "more than 50000 joints"),
    ];
    for (document, words) in documents {
        let error = read_with(document, LoadOptions::default()).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
