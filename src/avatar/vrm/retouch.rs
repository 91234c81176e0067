//! A copy of a file with other spring settings, and every other byte as it was.

use super::{Gltf, LoadOptions, from_gltf};
use crate::avatar::rig::{JointParams, Rig, Shape, Version};
use crate::base::error::{At, Error, Result};
use serde_json::Value;
use serde_json::value::RawValue;
use std::collections::{BTreeMap, HashMap};

/// Where a GLB holds its own length, its JSON chunk's length, and that chunk.
const LENGTH_AT: usize = 8;
const JSON_LENGTH_AT: usize = 12;
const JSON_AT: usize = 20;

/// Numbers by key, for objects by JSON pointer.
type Edits = BTreeMap<String, BTreeMap<&'static str, f32>>;

fn settings(params: &JointParams) -> [f32; 4] {
    [params.stiffness, params.drag, params.gravity, params.radius].map(|value| value as f32)
}

fn radius(shape: &Shape) -> Option<f32> {
    shape.radius().map(|radius| radius as f32)
}

/// `a.b[2]` as `/a/b/2`.
fn pointer(entry: &str) -> String {
    format!("/{}", entry.replace(['.', '['], "/").replace(']', ""))
}

/// `file` with the stiffness, drag, gravity power and radii of `wanted`, which is its own rig but for those.
pub fn with_settings(file: Vec<u8>, wanted: &Rig, options: &LoadOptions) -> Result<Vec<u8>> {
    let gltf = Gltf::from_bytes(file.clone(), "the avatar")?;
    let edits = edits(&gltf.json, &from_gltf(&gltf, options)?, wanted);
    let is_glb = file.starts_with(b"glTF");
    let word = |at: usize| file[at..].first_chunk().map_or(0, |&word| u32::from_le_bytes(word) as usize);
    let span = if is_glb { JSON_AT..JSON_AT + word(JSON_LENGTH_AT) } else { 0..file.len() };
    let mut json = rewritten(str::from_utf8(&file[span.clone()]).at("its JSON")?, &edits)?.into_bytes();
    let mut head = file[..span.start].to_vec();
    if is_glb {
        json.resize(json.len().next_multiple_of(4), b' ');
        for (at, length) in [(LENGTH_AT, word(LENGTH_AT) + json.len() - span.len()), (JSON_LENGTH_AT, json.len())] {
            head[at..at + 4].copy_from_slice(&(length as u32).to_le_bytes());
        }
    }
    let copy = [&head, &json, &file[span.end..]].concat();

    let written = from_gltf(&Gltf::from_bytes(copy.clone(), "the copy")?, options)?;
    let differs = |(a, b): &(&crate::avatar::rig::Chain, &crate::avatar::rig::Chain)| {
        a.joints.iter().zip(&b.joints).any(|(a, b)| settings(&a.params) != settings(&b.params))
    };
    match written.chains.iter().zip(&wanted.chains).find(differs) {
        Some((chain, _)) => Err(Error::input(
            &chain.entry,
            "VRM 0.x has one setting for a whole bone group; select all of its bones, or none",
        )),
        None => Ok(copy),
    }
}

fn edits(json: &Value, authored: &Rig, wanted: &Rig) -> Edits {
    let old = authored.version == Version::Vrm0;
    let keys = [if old { "stiffiness" } else { "stiffness" }, "dragForce", "gravityPower", "hitRadius"];
    let mut edits = Edits::new();
    for (chain, tuned) in authored.chains.iter().zip(&wanted.chains) {
        let spring = pointer(&chain.entry);
        let listed = json.pointer(&format!("{spring}/joints")).and_then(Value::as_array).into_iter().flatten();
        let places: HashMap<u64, usize> =
            listed.enumerate().filter_map(|(at, joint)| Some((joint["node"].as_u64()?, at))).collect();
        for (joint, tuned) in chain.joints.iter().zip(&tuned.joints) {
            let object = match places.get(&(joint.node as u64)) {
                Some(place) => format!("{spring}/joints/{place}"),
                None => spring.split("/bones/").next().unwrap_or_default().to_owned(),
            };
            let changes = keys.into_iter().zip(settings(&joint.params).into_iter().zip(settings(&tuned.params)));
            for (key, (_, after)) in changes.filter(|(_, (before, after))| before != after) {
                edits.entry(object.clone()).or_default().insert(key, after);
            }
        }
    }
    for (collider, tuned) in authored.colliders.iter().zip(&wanted.colliders) {
        let Some(after) = radius(&tuned.shape).filter(|&after| Some(after) != radius(&collider.shape)) else {
            continue;
        };
        let kind = tuned.shape.kind().name();
        let entry = pointer(&collider.entry);
        let extended = format!("{entry}/extensions/VRMC_springBone_extended_collider");
        let is_extended = json.pointer(&format!("{extended}/specVersion")).is_some_and(|version| version == "1.0");
        let shapes = [format!("{entry}/shape/{kind}"), format!("{extended}/shape/{kind}")];
        let shape = shapes.into_iter().skip(is_extended.into()).find(|shape| json.pointer(shape).is_some());
        edits.entry(shape.unwrap_or(entry)).or_default().insert("radius", after);
    }
    edits
}

/// The members of an object or array, as spans of its own text.
fn members(text: &str) -> Result<HashMap<String, &str>> {
    let members: HashMap<String, &RawValue> = match text.starts_with('[') {
        true => serde_json::from_str::<Vec<_>>(text)
            .at("its JSON")?
            .into_iter()
            .enumerate()
            .map(|(at, item)| (at.to_string(), item))
            .collect(),
        false => serde_json::from_str(text).at("its JSON")?,
    };
    Ok(members.into_iter().map(|(key, value)| (key, value.get())).collect())
}

/// `json` with each number replaced where it stands, or added at the start of its object.
fn rewritten(json: &str, edits: &Edits) -> Result<String> {
    let offset = |part: &str| part.as_ptr().addr() - json.as_ptr().addr();
    let mut opened: HashMap<usize, HashMap<String, &str>> = HashMap::new();
    let mut splices = Vec::new();
    for (pointer, numbers) in edits {
        let mut object = json.trim_start_matches('\u{feff}').trim_matches([' ', '\t', '\r', '\n', '\0']);
        for step in pointer.split('/').skip(1) {
            if let std::collections::hash_map::Entry::Vacant(place) = opened.entry(offset(object)) {
                place.insert(members(object)?);
            }
            object =
                opened[&offset(object)].get(step).ok_or_else(|| Error::input(pointer, "the file has no such entry"))?;
        }
        let present = members(object)?;
        for (index, (key, number)) in numbers.iter().enumerate() {
            let comma = if present.is_empty() && index + 1 == numbers.len() { "" } else { "," };
            splices.push(match present.get(*key) {
                Some(value) => (offset(value), value.len(), format!("{number:?}")),
                None => (offset(object) + 1, 0, format!("\"{key}\":{number:?}{comma}")),
            });
        }
    }
    splices.sort_by_key(|&(at, ..)| at);
    let (mut text, mut copied) = (String::with_capacity(json.len()), 0);
    for (at, replaced, with) in splices {
        text.extend([&json[copied..at], &with]);
        copied = at + replaced;
    }
    Ok(text + &json[copied..])
}

#[cfg(test)]
mod tests {
    use super::*;

    const FILE: &str = r#"{ "asset" : {"version":"2.0"}, "extras": [1.50, 1e2],
  "nodes": [{"children":[1]}, {"translation":[0,-0.10,0]}],
  "extensions": {"VRMC_springBone": {"specVersion":"1.0",
    "colliders": [{"node":0, "shape":{"sphere":{}}}],
    "colliderGroups": [{"colliders":[0]}],
    "springs": [{"joints": [{"node":0, "stiffness": 1.000}, {"node":1}]}]}}}"#;

    fn retouched(file: Vec<u8>, change: impl Fn(&mut Rig)) -> Result<Vec<u8>> {
        let mut rig = from_gltf(&Gltf::from_bytes(file.clone(), "test")?, &LoadOptions::default())?;
        change(&mut rig);
        with_settings(file, &rig, &LoadOptions::default())
    }

    #[test]
    fn only_the_changed_numbers_are_rewritten() -> Result<()> {
        let copy = retouched(FILE.into(), |rig| {
            let params = &mut rig.chains[0].joints[0].params;
            (params.stiffness, params.drag) = (2.5, 0.125);
            rig.colliders[0].shape = Shape::Sphere { center: glam::DVec3::ZERO, radius: 0.1, inside: false };
        })?;
        let expected = FILE
            .replace(r#"{"node":0, "stiffness": 1.000}"#, r#"{"dragForce":0.125,"node":0, "stiffness": 2.5}"#)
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
    fn half_of_a_bone_group_cannot_be_written() {
        let old = r#"{"asset":{"version":"2.0"}, "nodes":[{"children":[1]},{"translation":[0,-1,0]}],
            "extensions":{"VRM":{"secondaryAnimation":{"boneGroups":[{"stiffiness":1,"bones":[0]}]}}}}"#;
        let all =
            retouched(old.into(), |rig| rig.chains[0].joints.iter_mut().for_each(|joint| joint.params.stiffness = 3.0));
        assert_eq!(String::from_utf8_lossy(&all.unwrap()), old.replace(r#""stiffiness":1"#, r#""stiffiness":3.0"#));
        let half = retouched(old.into(), |rig| rig.chains[0].joints[0].params.stiffness = 3.0);
        assert!(half.unwrap_err().to_string().contains("whole bone group"));
    }
}
