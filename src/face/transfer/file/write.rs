//! Adding morph targets to the document that a face came from.

use super::expressions;
use super::read::target_names;
use super::{FaceFile, MeshPart};
use crate::avatar::rig::rotation_between;
use crate::avatar::vrm::Gltf;
use crate::base::error::{Error, Result};
use crate::base::files;
use crate::face::mesh::{Joined, Morph};
use glam::{DMat3, DVec3};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// Adds an accessor of vectors for a vertex attribute or a target.
pub fn add_vectors(gltf: &mut Gltf, vectors: impl Iterator<Item = DVec3>) -> usize {
    const ARRAY_BUFFER: u32 = 34962;
    let accessor = gltf.add_floats(&vectors.map(|vector| vector.as_vec3().to_array()).collect::<Vec<_>>());
    let view = gltf.json["bufferViews"].as_array_mut().and_then(|views| views.last_mut());
    view.into_iter().for_each(|view| view["target"] = ARRAY_BUFFER.into());
    accessor
}

/// A document that is being given targets.
struct TargetWriter<'a> {
    file: &'a FaceFile,
    gltf: Gltf,
    /// For each number of vertices, the one accessor of zeros.
    zeros: BTreeMap<usize, usize>,
}

impl FaceFile {
    /// Refuses a name that a binary glTF file should not have.
    pub fn can_write(path: &Path) -> Result<()> {
        match files::extension(path).as_str() {
            "glb" | "vrm" => Ok(()),
            _ => Err(Error::input(path.display(), "the output is binary glTF, so its name should end in .glb or .vrm")),
        }
    }

    /// The file with `morphs` added to the head's meshes. A target of the same name is replaced where it stands,
    /// a VRM gets an expression for each new shape, side files are packed in, and all else is kept.
    pub fn to_glb(&self, morphs: &[Morph]) -> Result<Vec<u8>> {
        self.with_targets(morphs).map_err(|error| error.within(&self.face.name))?.to_glb()
    }

    fn with_targets(&self, morphs: &[Morph]) -> Result<Gltf> {
        let mut writer = TargetWriter { file: self, gltf: self.gltf.packed()?, zeros: BTreeMap::new() };
        let in_head = self.parts.iter().filter(|part| self.face.head[part.vertices.clone()].contains(&true));
        let mut moved = vec![false; self.face.head.len()];
        morphs.iter().flat_map(|morph| &morph.moves).for_each(|&(vertex, _)| moved[vertex as usize] = true);
        // Hair that nothing moves would pay for every target in every primitive.
        let is_wanted = |part: &&MeshPart| {
            let has_targets = self.gltf.json["meshes"][part.mesh]["primitives"][0]["targets"][0].is_object();
            has_targets || moved[part.vertices.clone()].contains(&true) || !moved.contains(&true)
        };
        let mut slots = BTreeMap::new();
        for mesh in in_head.filter(is_wanted).map(|part| part.mesh).collect::<BTreeSet<_>>() {
            slots.insert(mesh, writer.make_room(mesh, morphs)?);
        }
        let head = Joined::head(&self.face);
        let rest = head.mesh.normals();
        for (number, morph) in morphs.iter().enumerate() {
            let (deltas, shaped) = (morph.deltas(head.index.len()), head.mesh.displaced(&head.deltas(morph)).normals());
            let turn = |vertex: usize| head.index[vertex].map(|at| [rest[at], shaped[at]]).filter(|[a, b]| a != b);
            for (part, slots) in self.parts.iter().filter_map(|part| Some((part, slots.get(&part.mesh)?))) {
                writer.target(part, slots[number], &deltas, &turn)?;
            }
            if !self.face.morphs.contains(morph) {
                let targets: Vec<_> = slots.iter().map(|(&mesh, slots)| (mesh, slots[number])).collect();
                expressions::declare(&mut writer.gltf, &morph.name, &targets)?;
            }
        }
        Ok(writer.gltf)
    }
}

impl TargetWriter<'_> {
    /// Names the new targets of a mesh and gives each a weight of zero. Returns each morph's place among the targets.
    fn make_room(&mut self, mesh: usize, morphs: &[Morph]) -> Result<Vec<usize>> {
        let entry = self.file.gltf.root().get("meshes").at(mesh);
        let mut names = target_names(mesh, &entry)?;
        let before = names.len();
        let slots = morphs.iter().map(|morph| {
            names.iter().position(|name| *name == morph.name).unwrap_or_else(|| {
                names.push(morph.name.clone());
                names.len() - 1
            })
        });
        let slots: Vec<usize> = slots.collect();
        if entry.get("extras").value().is_some_and(|extras| !extras.is_object()) {
            return Err(entry.get("extras").expected("an object, to hold `targetNames`"));
        }
        let json = &mut self.gltf.json["meshes"][mesh];
        json["extras"]["targetNames"] = json!(names);
        pad(json.get_mut("weights"), names.len(), json!(0));
        for primitive in json["primitives"].as_array_mut().into_iter().flatten() {
            primitive.pointer_mut("/extras/targetNames").into_iter().for_each(|list| *list = json!(names));
            if !primitive["targets"].is_array() {
                primitive["targets"] = json!([]);
            }
            pad(primitive.get_mut("targets"), names.len(), Value::Null);
        }
        for node in self.gltf.json.get_mut("nodes").and_then(Value::as_array_mut).into_iter().flatten() {
            if node["mesh"] == mesh {
                pad(node.get_mut("weights"), names.len(), json!(0));
            }
        }
        if before > 0 && names.len() > before {
            self.widen_animations(mesh, before, names.len())?;
        }
        Ok(slots)
    }

    /// An animation of a mesh's weights has a value for every target in each key.
    fn widen_animations(&mut self, mesh: usize, before: usize, after: usize) -> Result<()> {
        let (source, root) = (&self.file.gltf, self.file.gltf.root());
        for (index, animation) in root.get("animations").items()?.iter().enumerate() {
            for (number, channel) in animation.get("channels").items()?.iter().enumerate() {
                let target = channel.get("target");
                let node = target.get("node").target_in(&root.get("nodes"));
                let shows_mesh = node.is_ok_and(|node| node.get("mesh").index() == Ok(mesh));
                if target.get("path").text() != Some("weights") || !shows_mesh {
                    continue;
                }
                let sampler = channel.get("sampler").target_in(&animation.get("samplers"))?;
                let keys = source.floats::<1>(&sampler.get("output"))?;
                let widen = |key: &[[f32; 1]]| [key, &vec![[0.0]; after - before]].concat();
                let mut wider = sampler.value().cloned().unwrap_or_default();
                wider["output"] = self.gltf.add_floats(&keys.chunks(before).flat_map(widen).collect::<Vec<_>>()).into();
                // Another mesh's channel may share the sampler, so this one gets its own.
                let json = &mut self.gltf.json["animations"][index];
                json["channels"][number]["sampler"] = json["samplers"].as_array().map_or(0, Vec::len).into();
                json["samplers"].as_array_mut().into_iter().for_each(|samplers| samplers.push(wider.clone()));
            }
        }
        Ok(())
    }

    /// `turn` gives the surface's normal at a vertex before and after, if it changes.
    fn target(
        &mut self,
        part: &MeshPart,
        slot: usize,
        deltas: &[DVec3],
        turn: &dyn Fn(usize) -> Option<[DVec3; 2]>,
    ) -> Result<()> {
        let FaceFile { gltf: source, to_world, .. } = self.file;
        let primitive = source.root().get("meshes").at(part.mesh).get("primitives").at(part.primitives[0]);
        let to_local = |vertex: usize| Some(to_world[vertex].inverse()).filter(DMat3::is_finite).unwrap_or(DMat3::ZERO);
        let moves = part.vertices.clone().map(|vertex| to_local(vertex) * deltas[vertex]);
        let mut target = json!({ "POSITION": self.vectors(moves.collect()) });

        // Some viewers shade wrongly when only some of a primitive's targets have normals.
        let (normals, first) = (primitive.get("attributes").get("NORMAL"), primitive.get("targets").at(0));
        if normals.exists() && (!first.exists() || first.get("NORMAL").exists()) {
            let stored = source.floats::<3>(&normals)?;
            if stored.len() != part.vertices.len() {
                return Err(normals.error(format!(
                    "it has {} normals for {} vertices",
                    stored.len(),
                    part.vertices.len()
                )));
            }
            let change = |(vertex, normal): (usize, [f32; 3])| {
                let local = turn(vertex).map(|normals| normals.map(|normal| to_world[vertex].transpose() * normal));
                let normal = DVec3::from(normal.map(f64::from));
                local.map_or(DVec3::ZERO, |[from, to]| rotation_between(from, to) * normal - normal)
            };
            target["NORMAL"] = self.vectors(part.vertices.clone().zip(stored).map(change).collect()).into();
        }
        for &primitive in &part.primitives {
            self.gltf.json["meshes"][part.mesh]["primitives"][primitive]["targets"][slot] = target.clone();
        }
        Ok(())
    }

    fn vectors(&mut self, vectors: Vec<DVec3>) -> usize {
        let (count, still) = (vectors.len(), vectors.iter().all(|vector| *vector == DVec3::ZERO));
        let add = || add_vectors(&mut self.gltf, vectors.into_iter());
        if still { *self.zeros.entry(count).or_insert_with(add) } else { add() }
    }
}

fn pad(list: Option<&mut Value>, length: usize, filler: Value) {
    if let Some(Value::Array(items)) = list {
        items.resize(length, filler);
    }
}
