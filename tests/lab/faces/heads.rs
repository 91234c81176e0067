//! Reading heads, making awkward copies of them, and writing them out.

use crate::support::{Ended, Sandbox};
use glam::{DAffine3, DVec3};
use serde_json::json;
use springlab::internals::{Face, FaceFile, Mesh};
use springlab::vrm::Gltf;
use std::collections::BTreeMap;
use std::path::Path;

pub fn face(path: impl AsRef<Path>) -> Face {
    FaceFile::open(path.as_ref(), None).unwrap().face
}

pub fn transfer(sandbox: &Sandbox, template: impl AsRef<Path>, target: impl AsRef<Path>, more: &[&str]) -> Ended {
    let mut command = sandbox.command();
    command
        .args(["transfer", "--out", "out.glb", "--template"])
        .arg(template.as_ref())
        .arg("--target")
        .arg(target.as_ref());
    Ended::of(command.args(more))
}

/// The report's check of this name.
pub fn verdict(sandbox: &Sandbox, name: &str) -> serde_json::Value {
    let report = sandbox.json("reports/latest/report.json");
    let mut checks = report["scenarios"].as_array().unwrap().iter().flat_map(|it| it["checks"].as_array().unwrap());
    checks.find(|check| check["name"] == name).unwrap().clone()
}

pub fn vectors(gltf: &mut Gltf, vectors: &[DVec3]) -> usize {
    gltf.add_floats(&vectors.iter().map(|vector| vector.as_vec3().to_array()).collect::<Vec<_>>())
}

/// One mesh on one node, with a primitive for each part.
pub fn document(parts: &[Mesh]) -> Gltf {
    let mut gltf = Gltf::empty();
    let mut primitives = Vec::new();
    for part in parts {
        let indices: Vec<u32> = part.triangles.as_flattened().iter().map(|&vertex| vertex as u32).collect();
        let attributes = json!({ "POSITION": vectors(&mut gltf, &part.positions) });
        primitives.push(json!({ "attributes": attributes, "indices": gltf.add_indices(&indices) }));
    }
    gltf.add("meshes", json!({ "name": "head", "primitives": primitives }));
    gltf.add("nodes", json!({ "mesh": 0 }));
    gltf.add("scenes", json!({ "nodes": [0] }));
    gltf
}

pub fn glb(parts: &[Mesh]) -> Vec<u8> {
    document(parts).to_glb().unwrap()
}

pub fn scaled(mesh: &Mesh, factor: f64) -> Mesh {
    mesh.transformed(&DAffine3::from_scale(DVec3::splat(factor)))
}

/// Only the vertices that are in a triangle.
fn compact(mesh: &Mesh) -> (Mesh, Vec<usize>) {
    let mut used = vec![false; mesh.positions.len()];
    mesh.triangles.as_flattened().iter().for_each(|&vertex| used[vertex] = true);
    mesh.part(|vertex| used[vertex])
}

/// Reversed, shuffled and cut into three primitives by slabs across x; with each vertex's index in `mesh`.
pub fn awkward(mesh: &Mesh) -> (Vec<Mesh>, Vec<usize>) {
    let count = mesh.positions.len();
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(|&vertex| (vertex as u32).wrapping_mul(0x9E37_79B9));
    let mut place = vec![0; count];
    order.iter().enumerate().for_each(|(new, &old)| place[old] = new);
    let slab = |triangle: &[usize; 3]| (mesh.positions[triangle[0]].x / 0.017).floor().rem_euclid(3.0) as usize;
    let (mut parts, mut origins) = (Vec::new(), Vec::new());
    for part in 0..3 {
        let own = mesh.triangles.iter().filter(|triangle| slab(triangle) == part);
        let triangles = own.map(|&[a, b, c]| [place[c], place[b], place[a]]).collect();
        let (part, kept) =
            compact(&Mesh { positions: order.iter().map(|&old| mesh.positions[old]).collect(), triangles });
        origins.extend(kept.iter().map(|&new| order[new]));
        parts.push(part);
    }
    (parts, origins)
}

/// Each triangle cut into four.
pub fn subdivided(mesh: &Mesh) -> Mesh {
    let (mut positions, mut middles) = (mesh.positions.clone(), BTreeMap::new());
    let mut triangles = Vec::new();
    for &[a, b, c] in &mesh.triangles {
        let [ab, bc, ca] = [(a, b), (b, c), (c, a)].map(|(from, to)| {
            *middles.entry((from.min(to), from.max(to))).or_insert_with(|| {
                positions.push(positions[from].midpoint(positions[to]));
                positions.len() - 1
            })
        });
        triangles.extend([[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]);
    }
    Mesh { positions, triangles }
}

/// The edges of the least `cost` collapsed to their middles, until under half of the vertices are left.
pub fn decimated(original: &Mesh, cost: impl Fn(&Mesh, [usize; 2]) -> f64) -> Mesh {
    let mut mesh = original.clone();
    while 2 * mesh.positions.len() > original.positions.len() {
        let mut edges = mesh.edges();
        edges.sort_by(|&a, &b| cost(&mesh, a).total_cmp(&cost(&mesh, b)));
        let mut merged: Vec<Option<usize>> = vec![None; mesh.positions.len()];
        for &[a, b] in &edges[..edges.len() / 3] {
            if merged[a].or(merged[b]).is_none() {
                (merged[a], merged[b]) = (Some(a), Some(a));
                mesh.positions[a] = mesh.positions[a].midpoint(mesh.positions[b]);
            }
        }
        mesh.triangles.iter_mut().for_each(|triangle| *triangle = triangle.map(|at| merged[at].unwrap_or(at)));
        mesh.triangles.retain(|[a, b, c]| a != b && b != c && c != a);
        mesh = compact(&mesh).0;
    }
    mesh
}

/// A closed egg with these radii.
pub fn egg(radii: DVec3) -> Mesh {
    let point = |index: usize| {
        let (down, round) = ((index / 32) as f64 * 0.196, (index % 32) as f64 * std::f64::consts::TAU / 32.0);
        DVec3::new(down.sin() * round.cos(), down.cos(), down.sin() * round.sin()) * radii
    };
    let quad = |a: usize| {
        let b = a / 32 * 32 + (a + 1) % 32;
        [[a, b, b + 32], [a, b + 32, a + 32]]
    };
    Mesh { positions: (0..17 * 32).map(point).collect(), triangles: (0..16 * 32).flat_map(quad).collect() }
}
