//! What a transfer keeps of the user's file, and where it finds the head.

use super::heads::{document, egg, face, scaled, transfer, vectors};
use crate::support::{Sandbox, shared, validate};
use base64::Engine;
use glam::{DAffine3, DVec3, Mat4};
use serde_json::json;
use springlab::internals::{Face, FaceFile, Mesh, Morph};
use springlab::vrm::Gltf;

const PIXEL_PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/// `head` as a VRM 0.x avatar has it: facing -Z, skinned under a scaled bone, with normals, an animated shape of its
/// own, and a body on the hips in the same mesh.
pub fn dressed(head: &Mesh) -> Gltf {
    let parts = [head.transformed(&DAffine3::from_scale(DVec3::new(-1.0, 1.0, -1.0))), egg(DVec3::splat(30.0))];
    let mut gltf = document(&parts);
    for (bone, part) in parts.iter().enumerate() {
        let count = part.positions.len();
        let normals: Vec<_> = part.normals().iter().map(|normal| normal.normalize_or(DVec3::Y)).collect();
        let (normals, joints) = (vectors(&mut gltf, &normals), gltf.add_joints(&vec![[bone as u16, 0, 0, 0]; count]));
        let weights = gltf.add_floats(&vec![[1.0, 0.0, 0.0, 0.0]; count]);
        let [moves, turns] = [DVec3::Y, DVec3::ZERO].map(|delta| vectors(&mut gltf, &vec![delta; count]));
        let primitive = &mut gltf.json["meshes"][0]["primitives"][bone];
        for (key, accessor) in [("NORMAL", normals), ("JOINTS_0", joints), ("WEIGHTS_0", weights)] {
            primitive["attributes"][key] = accessor.into();
        }
        primitive["targets"] = json!([{ "POSITION": moves, "NORMAL": turns }]);
    }
    gltf.json["meshes"][0]["extras"] = json!({ "targetNames": ["hop"], "artist": "kept" });
    gltf.json["meshes"][0]["weights"] = json!([0.5]);
    gltf.json["nodes"] = json!([
        { "mesh": 0, "skin": 0, "weights": [0.25] },
        { "name": "hips", "translation": [0, 1, 0], "scale": [0.01, 0.01, 0.01], "children": [2] },
        { "name": "head", "translation": [0, 50, 0] },
    ]);
    gltf.json["scenes"] = json!([{ "nodes": [0, 1] }]);
    let inverses = gltf.add_floats(&[Mat4::IDENTITY.to_cols_array(); 2]);
    gltf.add("skins", json!({ "joints": [2, 1], "inverseBindMatrices": inverses }));
    let [times, keys] = [(); 2].map(|()| gltf.add_floats(&[[0.0], [1.0]]));
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "weights" } });
    gltf.add("animations", json!({ "samplers": [{ "input": times, "output": keys }], "channels": [channel] }));
    let bones = json!([{ "bone": "hips", "node": 1 }, { "bone": "head", "node": 2 }]);
    gltf.json["extensions"] = json!({ "VRM": { "humanoid": { "humanBones": bones } } });
    gltf.json["extensionsUsed"] = json!(["VRM"]);
    gltf
}

/// Writes the dressed built-in head as `.gltf` with a side buffer and image, and transfers onto it.
fn transferred(sandbox: &Sandbox) -> Gltf {
    let mut gltf = dressed(&face("builtin:head").mesh);
    let (glb, length) = (gltf.to_glb().unwrap(), gltf.json["buffers"][0]["byteLength"].as_u64().unwrap() as usize);
    sandbox.write("in/頭 data.bin", &glb[glb.len() - length..]);
    sandbox.write("in/skin.PNG", base64::prelude::BASE64_STANDARD.decode(PIXEL_PNG).unwrap());
    gltf.json["buffers"][0]["uri"] = "%E9%A0%AD%20data.bin".into();
    gltf.add("images", json!({ "uri": "skin.PNG" }));
    transfer(sandbox, "builtin:face", sandbox.write("in/head.gltf", gltf.json.to_string()), &[]).exits(0);
    gltf
}

#[test]
fn a_skinned_avatar_gets_shapes_on_its_head_alone_and_keeps_all_else() {
    let sandbox = Sandbox::new();
    let (before, after) = (transferred(&sandbox), Gltf::read(&sandbox.path("out.glb")).unwrap());
    for kept in [
        "/extensions/VRM/humanoid",
        "/skins",
        "/scenes",
        "/meshes/0/primitives/1/attributes",
        "/meshes/0/extras/artist",
    ] {
        assert_eq!(before.json.pointer(kept), after.json.pointer(kept), "{kept}");
    }
    assert_eq!(after.json["meshes"][0]["extras"]["targetNames"], json!(["hop", "jawOpen", "mouthSmileLeft"]));
    assert_eq!(after.json["nodes"][0]["weights"], json!([0.25, 0, 0]));
    let keys = after.floats::<1>(&after.root().get("animations").at(0).get("samplers").at(1).get("output"));
    assert_eq!(keys.unwrap().as_flattened(), [0.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    let (given, made) = (face(sandbox.path("in/head.gltf")), face(sandbox.path("out.glb")));
    assert!(given.mesh == made.mesh && given.morphs[0] == made.morphs[0]);
    assert!(made.morphs[1].moves.iter().all(|&(vertex, _)| made.head[vertex as usize]) && made.head.contains(&false));
    // The template's jaw drops 2.4 cm and draws back 0.5 cm, which in this file's frame and unit is toward +Z.
    let stored = after.root().get("meshes").at(0).get("primitives").at(0).get("targets").at(1).get("POSITION");
    let [_, down, back] = after.floats::<3>(&stored).unwrap().into_iter().min_by(|a, b| a[1].total_cmp(&b[1])).unwrap();
    assert!((down + 2.4).abs() < 0.24 && (back - 0.5).abs() < 0.1, "{down} {back}");
}

#[test]
#[ignore = "needs validator"]
fn the_output_is_valid_under_the_khronos_validator() {
    let sandbox = Sandbox::new();
    transferred(&sandbox);
    validate(&sandbox.path("out.glb"), "0 errors, ");
}

#[test]
#[ignore = "needs corpus"]
fn shapes_written_into_real_avatars_read_back_and_their_own_are_kept() {
    for path in ["churro", "godette"].map(|name| shared(&format!("corpus/avatars/{name}.vrm"))) {
        let file = FaceFile::open(&path, None).unwrap();
        let Face { mesh, head, morphs, .. } = &file.face;
        let nod = Morph::new("nod", head.iter().map(|&inside| DVec3::Z * 0.01 * f64::from(inside)));
        let again = Gltf::from_bytes(file.to_glb(std::slice::from_ref(&nod)).unwrap(), "again").unwrap();
        let again = FaceFile::new(again, None).unwrap().face;
        assert!(again.mesh == *mesh && morphs.iter().all(|morph| again.morph(&morph.name) == Some(morph)));
        let [wanted, got] = [&nod, again.morph("nod").unwrap()].map(|morph| morph.deltas(head.len()));
        assert!(wanted.iter().zip(got).all(|(wanted, got)| wanted.abs_diff_eq(got, 1e-7)));
    }
}

#[test]
fn a_head_of_twice_the_size_gets_twice_the_deltas() {
    let (template, head) = (face("builtin:face"), face("builtin:head"));
    let [once, twice] = [1.0, 2.0].map(|size| {
        let target = Face { mesh: scaled(&head.mesh, size), ..head.clone() };
        let made = springlab::internals::transfer(&template, &target, &Default::default(), &|_| ()).unwrap();
        made.morphs[0].deltas(head.head.len())
    });
    assert!(once.iter().zip(twice).all(|(once, twice)| twice.abs_diff_eq(once * 2.0, 1e-3)));
}

#[test]
fn a_mesh_with_no_skin_is_of_the_head_unless_it_hangs_elsewhere_on_the_body() {
    let (sandbox, mut gltf) = (Sandbox::new(), dressed(&face("builtin:head").mesh));
    let prop = gltf.add("meshes", json!({ "primitives": [gltf.json["meshes"][0]["primitives"][1]] }));
    let mut head_vertices = |parent: usize| {
        gltf.json["nodes"][parent]["mesh"] = prop.into();
        let head = face(sandbox.write("prop.glb", gltf.to_glb().unwrap())).head;
        gltf.json["nodes"][parent].as_object_mut().unwrap().remove("mesh");
        head.iter().filter(|inside| **inside).count()
    };
    let [on_hips, on_head] = [1, 2].map(&mut head_vertices);
    assert!(on_hips == face("builtin:head").mesh.positions.len() && on_head > on_hips);
}
