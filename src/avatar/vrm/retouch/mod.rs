//! A copy of a file with other springs, and every other byte as it was.

mod v0;
mod v1;

use super::gltf::{push, spliced};
use super::{Gltf, LoadOptions, SPRINGS, from_gltf};
use crate::avatar::rig::{Chain, JointParams, Rig};
use crate::base::error::{Error, Result};
use glam::DVec3;
use serde_json::{Value, json};

/// `file` with the chains, settings and colliders of `wanted`. That is an edited copy of the rig that `options` load from
/// `document`, which is the file's own or a patched copy of it.
pub fn with_springs(file: &[u8], document: &Gltf, wanted: &Rig, options: &LoadOptions) -> Result<Vec<u8>> {
    let (authored, mut edited) = (from_gltf(document, options)?, document.clone());
    match document.root().extension(SPRINGS).exists() {
        true => v1::edit(&mut edited, &authored, wanted),
        false => v0::edit(&mut edited.json, &authored, wanted)?,
    }
    let written = from_gltf(&edited, options)?;
    let turns = |rig: &Rig, chain: &Chain| {
        let joints = chain.turning().iter().map(|joint| (joint.node, settings(&joint.params)));
        (Vec::from_iter(joints), chain.center, chain.colliders(rig).len())
    };
    let differs = |(at, chain): &(usize, &Chain)| {
        wanted.chains.get(*at).is_none_or(|it| turns(wanted, it) != turns(&written, chain))
    };
    match written
        .chains
        .iter()
        .enumerate()
        .find(differs)
        .map(|(_, chain)| chain)
        .or(wanted.chains.get(written.chains.len()))
    {
        Some(chain) => Err(Error::input(
            &chain.entry,
            "the file has one setting for all the bones below this entry; change or remove all of them, or none",
        )),
        None => spliced(file, &Gltf::from_bytes(file.to_vec(), &document.name)?.json, &edited.json),
    }
}

/// In single precision, as solvers have them.
fn settings(params: &JointParams) -> [f32; 4] {
    [params.stiffness, params.drag, params.gravity, params.radius].map(|value| value as f32)
}

/// A number that came through single precision is written with no more digits than that has.
fn number(value: f64) -> Value {
    let single = value as f32;
    json!(if f64::from(single) == value { single.to_string().parse().unwrap_or(value) } else { value })
}

/// Writes into `object` those of a joint's settings that have changed. `vector` is the format's way with a direction.
fn edit_settings(object: &mut Value, [before, after]: [&JointParams; 2], stiffness: &str, vector: fn(DVec3) -> Value) {
    let changes = settings(before).into_iter().zip(settings(after));
    for (key, (before, after)) in [stiffness, "dragForce", "gravityPower", "hitRadius"].into_iter().zip(changes) {
        if before != after {
            object[key] = number(after.into());
        }
    }
    if before.gravity_direction != after.gravity_direction {
        object["gravityDir"] = vector(after.gravity_direction);
    }
}

/// Writes into `object` the members in which `after` differs from `before`.
fn edit_members(object: &mut Value, before: &Value, after: &Value) {
    for (key, value) in after.as_object().into_iter().flatten().filter(|(key, value)| before[key] != **value) {
        object[key] = value.as_f64().map_or_else(|| value.clone(), number);
    }
}

/// The numbers in the brackets of an entry such as `a.b[2].c[0]`.
fn indices(entry: &str) -> Vec<usize> {
    entry.split(['[', ']']).filter_map(|part| part.parse().ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::avatar::rig::{Collider, ColliderGroup, Shape, Version};

    const FILE: &str = r#"{ "asset" : {"version":"2.0"}, "extras": [1.50, 1e2],
  "nodes": [{"children":[1]}, {"translation":[0,-0.10,0]}],
  "extensions": {"VRMC_springBone": {"specVersion":"1.0",
    "colliders": [{"node":0, "shape":{"sphere":{}}}],
    "colliderGroups": [{"colliders":[0]}],
    "springs": [{"joints": [{"node":0, "stiffness": 1.000}, {"node":1}]}]}}}"#;

    fn retouched(file: Vec<u8>, change: impl Fn(&mut Rig)) -> Result<Vec<u8>> {
        let gltf = Gltf::from_bytes(file.clone(), "test")?;
        let mut rig = from_gltf(&gltf, &LoadOptions::default())?;
        change(&mut rig);
        with_springs(&file, &gltf, &rig, &LoadOptions::default())
    }

    #[test]
    fn only_the_changed_numbers_are_rewritten() -> Result<()> {
        let copy = retouched(FILE.into(), |rig| {
            let params = &mut rig.chains[0].joints[0].params;
            (params.stiffness, params.drag) = (2.5, 0.125);
            rig.colliders[0].shape = Shape::Sphere { center: glam::DVec3::ZERO, radius: 0.1, inside: false };
        })?;
        let expected = FILE
            .replace(r#"{"node":0, "stiffness": 1.000}"#, r#"{"node":0, "stiffness": 2.5,"dragForce":0.125}"#)
            .replace(r#""sphere":{}"#, r#""sphere":{"radius":0.1}"#);
        assert_eq!(String::from_utf8_lossy(&copy), expected);
        Ok(())
    }

    #[test]
    fn a_glb_keeps_its_binary_chunk_and_is_the_same_file_if_nothing_changes() -> Result<()> {
        let file = super::super::export(&crate::avatar::mannequin::rig(), Version::Vrm1)?.to_glb()?;
        assert_eq!(retouched(file.clone(), |_| {})?, file);
        let copy = retouched(file.clone(), |rig| rig.chains[3].joints[1].params.drag = 0.123_456)?;
        let binary = |glb: &[u8]| ::gltf::Glb::from_slice(glb).unwrap().bin.unwrap().into_owned();
        assert_eq!(binary(&copy), binary(&file));
        assert!(String::from_utf8_lossy(&copy).contains("0.123456"));
        Ok(())
    }

    #[test]
    fn half_of_a_chain_of_0x_cannot_be_written() {
        let old = r#"{"asset":{"version":"2.0"}, "nodes":[{"children":[1]},{"translation":[0,-1,0]}],
            "extensions":{"VRM":{"secondaryAnimation":{"boneGroups":[{"stiffiness":1,"bones":[0]}]}}}}"#;
        let all =
            retouched(old.into(), |rig| rig.chains[0].joints.iter_mut().for_each(|joint| joint.params.stiffness = 3.0));
        assert_eq!(String::from_utf8_lossy(&all.unwrap()), old.replace(r#""stiffiness":1"#, r#""stiffiness":3.0"#));
        let half = retouched(old.into(), |rig| rig.chains[0].joints[0].params.stiffness = 3.0);
        assert!(half.unwrap_err().to_string().contains("one setting"));
    }

    #[test]
    fn new_colliders_and_a_split_bone_group_are_read_back_as_they_were_meant() {
        let old = r#"{"asset":{"version":"2.0"}, "nodes":[{"translation":[0,-1,0]},{"translation":[1,0,0]},{}],
            "extensions":{"VRM":{"secondaryAnimation":{"boneGroups":[{"comment":"kept","bones":[0,1]}]}}}}"#;
        for (file, node) in [(old, 2), (FILE, 0)] {
            let shape = Shape::Sphere { center: glam::DVec3::new(0.1, 0.2, 0.3), radius: 0.05, inside: false };
            let copy = retouched(file.into(), |rig| {
                rig.groups.push(ColliderGroup { name: "new".into(), colliders: vec![rig.colliders.len()] });
                rig.colliders.push(Collider::new(node, shape));
                (rig.chains[0].groups, rig.chains[0].center) = (vec![rig.groups.len() - 1], Some(node));
            });
            let gltf = Gltf::from_bytes(copy.unwrap(), "copy").unwrap();
            let rig = from_gltf(&gltf, &LoadOptions::default()).unwrap();
            assert_eq!(
                Vec::from_iter(rig.chains[0].colliders(&rig).into_iter().map(|it| rig.colliders[it].shape)),
                [shape]
            );
            assert!(rig.chains[0].center == Some(node) && rig.chains[1..].iter().all(|it| it.groups.is_empty()));
            assert_eq!(gltf.json.to_string().matches("kept").count(), 2 * usize::from(file == old));
        }
    }
}
