//! Reading a document's primitives and morph targets.

use super::expressions::{self, BoundExpression, MeshTarget};
use super::placement::{BindPose, VertexPlace};
use super::{FaceFile, MeshPart};
use crate::avatar::vrm::{Entry, Gltf};
use crate::base::error::{Error, Result, unknown};
use crate::face::mesh::{Face, Morph};
use glam::{DMat3, DVec3, Vec3};
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};

/// The most vertices in a file.
const MAX_VERTICES: usize = 2_000_000;
/// The most triangles in a file.
const MAX_TRIANGLES: usize = 4_000_000;
/// The most shapes in a file.
const MAX_SHAPES: usize = 2_000;
/// The most deltas in a file: each primitive's vertices times its targets.
const MAX_DELTAS: usize = 50_000_000;

struct MeshParser<'a> {
    gltf: &'a Gltf,
    scene: BindPose,
    face: Face,
    parts: Vec<MeshPart>,
    to_world: Vec<DMat3>,
    deltas_read: usize,
    /// The shape that each target belongs to.
    shape_of: BTreeMap<MeshTarget, usize>,
}

pub fn read(gltf: Gltf, wanted: Option<&Regex>) -> Result<FaceFile> {
    gltf.honour_required_extensions()?;
    let (scene, face) = (BindPose::new(&gltf)?, Face { name: gltf.name.clone(), ..Face::default() });
    let mut reader = MeshParser {
        gltf: &gltf,
        scene,
        face,
        parts: Vec::new(),
        to_world: Vec::new(),
        deltas_read: 0,
        shape_of: BTreeMap::new(),
    };
    for (index, mesh) in gltf.root().get("meshes").items()?.iter().enumerate() {
        reader.mesh(index, mesh)?;
    }
    if let Some(pattern) = wanted {
        reader.pick_head(pattern)?;
    } else if !reader.face.head.contains(&true) {
        reader.face.head.fill(true);
    }
    reader.gather_clues();
    let MeshParser { face, parts, to_world, .. } = reader;
    Ok(FaceFile { face, gltf, parts, to_world })
}

/// The names of a mesh's targets, where exporters put them. Missing and repeated ones are numbered.
pub fn target_names(index: usize, mesh: &Entry) -> Result<Vec<String>> {
    let first = mesh.get("primitives").at(0);
    let lists = [mesh, &first].map(|owner| owner.get("extras").get("targetNames"));
    let count = first.get("targets").items()?.len();
    let mut taken = BTreeSet::new();
    let name = |target: usize| match lists.iter().find_map(|list| list.at(target).text()) {
        Some(name) if !name.is_empty() && taken.insert(name) => name.to_owned(),
        name => format!("{index}.{target}:{}", name.unwrap_or_default()),
    };
    Ok((0..count).map(name).collect())
}

impl MeshParser<'_> {
    fn mesh(&mut self, index: usize, mesh: &Entry) -> Result<()> {
        let names = target_names(index, mesh)?;
        let mut shared = BTreeMap::new();
        for (number, primitive) in mesh.get("primitives").items()?.iter().enumerate() {
            let targets = primitive.get("targets").items()?;
            if targets.len() != names.len() {
                let cause = format!("it has {} targets, and the mesh's first primitive {}", targets.len(), names.len());
                return Err(primitive.error(cause));
            }
            let attributes = primitive.get("attributes");
            let sources = [attributes.get("POSITION"), attributes.get("NORMAL"), attributes.get("JOINTS_0")];
            let sources = sources.into_iter().chain(targets.iter().map(|target| target.get("POSITION")));
            let key: Vec<_> = sources.map(|source| source.index_below(usize::MAX)).collect();
            let part = *shared.entry(key).or_insert(self.parts.len());
            if part == self.parts.len() {
                self.vertices(index, primitive)?;
                for (slot, (name, target)) in names.iter().zip(&targets).enumerate() {
                    let shape = self.target(name, &target.get("POSITION"), part)?;
                    self.shape_of.insert((index, slot), shape);
                }
            }
            self.parts[part].primitives.push(number);
            self.triangles(primitive, part)?;
        }
        Ok(())
    }

    fn vertices(&mut self, mesh: usize, primitive: &Entry) -> Result<()> {
        let source = primitive.get("attributes").get("POSITION");
        let (local, first) = (self.gltf.floats::<3>(&source)?, self.to_world.len());
        source.within_limit(first + local.len(), MAX_VERTICES, "vertices")?;
        for (&point, VertexPlace { matrix, of_head, of_eye }) in
            local.iter().zip(self.scene.place(self.gltf, mesh, primitive, local.len())?)
        {
            let point = matrix.transform_point3(Vec3::from(point).as_dvec3());
            if !point.as_vec3().is_finite() {
                return Err(source.error("a vertex's place in the world is not finite in single precision"));
            }
            self.face.mesh.positions.push(point);
            self.face.clues.on_eye_bones.extend(of_eye.then_some(self.to_world.len()));
            self.face.head.push(of_head);
            self.to_world.push(matrix.matrix3);
        }
        self.parts.push(MeshPart { mesh, primitives: Vec::new(), vertices: first..self.to_world.len() });
        Ok(())
    }

    /// Returns the shape that the target is added to.
    fn target(&mut self, name: &str, source: &Entry, part: usize) -> Result<usize> {
        let (morphs, vertices) = (&mut self.face.morphs, self.parts[part].vertices.clone());
        let index = morphs.iter().position(|morph| morph.name == name).unwrap_or(morphs.len());
        if index == morphs.len() {
            source.within_limit(index + 1, MAX_SHAPES, "shapes")?;
            morphs.push(Morph::new(name, []));
        }
        self.deltas_read += vertices.len();
        source.within_limit(self.deltas_read, MAX_DELTAS, "deltas")?;
        if !source.exists() {
            return Ok(index);
        }
        let deltas = self.gltf.floats::<3>(source)?;
        if deltas.len() != vertices.len() {
            return Err(source.error(format!("it has {} deltas for {} vertices", deltas.len(), vertices.len())));
        }
        for (vertex, delta) in vertices.zip(deltas).filter(|(_, delta)| *delta != [0.0; 3]) {
            let delta = (self.to_world[vertex] * DVec3::from(delta.map(f64::from))).as_vec3();
            if !delta.is_finite() {
                return Err(source.error("a delta in the world is not finite in single precision"));
            }
            morphs[index].moves.push((vertex as u32, delta));
        }
        Ok(index)
    }

    fn triangles(&mut self, primitive: &Entry, part: usize) -> Result<()> {
        let vertices = self.parts[part].vertices.clone();
        let corners = self.gltf.triangles(primitive, vertices.len())?;
        let triangles = &mut self.face.mesh.triangles;
        primitive.within_limit(triangles.len() + corners.len(), MAX_TRIANGLES, "triangles")?;
        for [a, b, c] in corners.into_iter().map(|corners| corners.map(|at| vertices.start + at as usize)) {
            // glTF turns the winding round under a mirroring matrix.
            triangles.push(if self.to_world[a].determinant() < 0.0 { [c, b, a] } else { [a, b, c] });
        }
        Ok(())
    }

    fn gather_clues(&mut self) {
        let mut bound = expressions::read(self.gltf);
        // The expression that drives the fewest targets says most about each.
        bound.sort_by_key(|expression| expression.binds.len());
        let shapes = |expression: &BoundExpression| -> BTreeMap<usize, f64> {
            let binds = expression.binds.iter().filter(|(_, weight)| *weight > 0.0);
            binds.filter_map(|(target, weight)| Some((*self.shape_of.get(target)?, weight.min(1.0)))).collect()
        };
        let Face { morphs, clues, head, .. } = &mut self.face;
        let mixed = |choices: &[&[&str]]| {
            let named = |names: &[&str]| -> BTreeMap<usize, f64> {
                bound.iter().filter(|it| names.contains(&it.name.as_str())).flat_map(&shapes).collect()
            };
            let mut sum = vec![DVec3::ZERO; head.len()];
            for (shape, weight) in
                choices.iter().map(|names| named(names)).find(|it| !it.is_empty()).unwrap_or_default()
            {
                morphs[shape].moves.iter().for_each(|&(vertex, by)| sum[vertex as usize] += by.as_dvec3() * weight);
            }
            Morph::new("", sum)
        };
        clues.head_bone = self.scene.head_bone;
        clues.blink = mixed(&[&["blink"], &["blinkLeft", "blinkRight"]]);
        clues.vowel = mixed(&[&["aa"], &["oh"], &["ee"], &["ih"], &["ou"]]);
        for expression in bound.iter().filter(|expression| !expression.name.is_empty()) {
            let unnamed = shapes(expression).into_keys().map(|shape| &morphs[shape].name).filter(|name| {
                name.chars().all(|letter| letter.is_ascii_digit() || ".:".contains(letter))
                    && !clues.labels.contains_key(*name)
            });
            let unnamed: Vec<&String> = unnamed.collect();
            for (name, number) in unnamed.iter().zip(1..) {
                let part = if unnamed.len() > 1 { format!(" (part {number})") } else { String::new() };
                clues.labels.insert((*name).clone(), format!("{}{part}", expression.name));
            }
        }
    }

    fn pick_head(&mut self, pattern: &Regex) -> Result<()> {
        let (root, mut known) = (self.gltf.root(), Vec::new());
        for part in &self.parts {
            let node = self.scene.showing.get(&part.mesh).map(|&node| root.get("nodes").at(node));
            let owners = [Some(root.get("meshes").at(part.mesh)), node].into_iter().flatten();
            let names: Vec<&str> = owners.filter_map(|owner| owner.get("name").text()).collect();
            self.face.head[part.vertices.clone()].fill(names.iter().any(|name| pattern.is_match(name)));
            known.extend(names);
        }
        match self.face.head.contains(&true) {
            true => Ok(()),
            false => Err(Error::input("meshes", unknown("mesh", pattern.as_str(), known))),
        }
    }
}
