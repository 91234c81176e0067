//! Which triangles of an avatar are cloth and which are body. "Cloth" is all that springs move, hair and tails too.

use super::samples::{ClothSample, ClothSamples, centroids};
use super::solid::Solid;
use crate::avatar::mesh::{CENTROID, SkinnedMesh};
use crate::avatar::rig::{Hierarchy, HumanBone, Rig};
use crate::base::error::{At, Result};
use glam::{Affine3A, DAffine3, Vec3};
use regex::Regex;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Chains whose first node has such a name are part of the body, unless the user gives another pattern.
const FLESH: &str = "(?i)bust|breast|boob|oppai|mune|胸";
/// A triangle is cloth if its corners have this much of their weight on chains, on average.
const LEAST_SPRUNG_WEIGHT: f32 = 0.1;
/// The most area that a sample stands for.
const SAMPLE_CM2: f64 = 2.0;
/// Cloth that would need more samples than this, such as a giant's, gets larger ones.
const MOST_SAMPLES: f64 = 200_000.0;

/// An avatar's mesh, sorted into body and cloth.
pub struct Outfit {
    /// All that is drawn.
    pub mesh: Arc<SkinnedMesh>,
    /// Samples of the drawn cloth.
    pub cloth: ClothSamples,
    /// The body's triangles in the mesh, each with its part.
    pub body: Vec<(usize, Option<HumanBone>)>,
    /// Each node's world matrix in the bind pose.
    pub bind: Vec<DAffine3>,
    /// For each node, the first node of the topmost chain at or above it, flesh aside.
    pub roots: Vec<Option<usize>>,
    /// For each node, the nearest humanoid bone at or above it.
    pub parts: Vec<Option<HumanBone>>,
    /// Whether any of the skeleton is inside the body. If not, it is too open, or inside out, for rays to tell.
    pub is_solid: bool,
    is_cloth: Vec<bool>,
    body_vertices: Vec<u32>,
}

impl Outfit {
    /// `None` if `rig` has no mesh. `flesh` is a regex on the names of chains' first nodes.
    pub fn of(rig: &Rig, flesh: Option<&str>) -> Result<Option<Arc<Self>>> {
        let flesh = Regex::new(flesh.unwrap_or(FLESH)).at("flesh")?;
        let Some(mesh) = SkinnedMesh::of(rig)? else { return Ok(None) };
        let hierarchy = Hierarchy::new(rig)?;
        let (roots, part_nodes) = ancestry(rig, &hierarchy, &flesh);
        let bones: BTreeMap<usize, HumanBone> = rig.humanoid.iter().map(|(&bone, &node)| (node, bone)).collect();
        let mut outfit = Self {
            cloth: ClothSamples::default(),
            body: Vec::new(),
            bind: hierarchy.world(&DAffine3::IDENTITY, &rig.rest_pose()),
            parts: part_nodes.iter().map(|node| node.map(|node| bones[&node])).collect(),
            is_solid: true,
            is_cloth: Vec::new(),
            body_vertices: Vec::new(),
            roots,
            mesh,
        };
        let samples = outfit.sort_triangles(&part_nodes);
        let palette = outfit.mesh.palette(&outfit.bind);
        let solid = outfit.solid(&palette);
        outfit.cloth = ClothSamples::new(&outfit.mesh, samples);
        for (point, sample) in outfit.cloth.positions(&palette).into_iter().zip(&mut outfit.cloth.samples) {
            sample.exempt = solid.inside(point).is_some();
        }
        let is_inside = |&node: &usize| solid.inside(outfit.bind[node].translation.as_vec3()).is_some();
        outfit.is_solid = !outfit.body.is_empty() && (bones.is_empty() || bones.keys().any(is_inside));
        Ok(Some(Arc::new(outfit)))
    }

    /// Fills in the body, and gives the cloth's samples.
    fn sort_triangles(&mut self, part_nodes: &[Option<usize>]) -> Vec<ClothSample> {
        let mesh = self.mesh.clone();
        let palette = mesh.palette(&self.bind);
        let at_rest: Vec<Vec3> = (0..mesh.positions.len() as u32).map(|vertex| mesh.vertex(&palette, vertex)).collect();
        let area_cm2 = |triangle: usize| {
            let [a, b, c] = mesh.triangles[triangle].corners.map(|corner| at_rest[corner as usize].as_dvec3());
            Some(0.5e4 * (b - a).cross(c - a).length()).filter(|area| area.is_finite()).unwrap_or(0.0)
        };
        let root = |triangle: usize| {
            heaviest(&mesh, triangle, &self.roots).filter(|&(_, weight)| weight >= LEAST_SPRUNG_WEIGHT).map(|it| it.0)
        };
        let roots: Vec<Option<usize>> = (0..mesh.triangles.len()).map(root).collect();
        let cloth = || roots.iter().enumerate().filter_map(|(triangle, root)| Some((triangle, (*root)?)));
        let cloth_materials: BTreeSet<u32> = cloth().map(|(triangle, _)| mesh.triangles[triangle].material).collect();

        for triangle in (0..roots.len()).filter(|&triangle| roots[triangle].is_none()) {
            let part = heaviest(&mesh, triangle, part_nodes).and_then(|(node, _)| self.parts[node]);
            let is_fixed_hair =
                part == Some(HumanBone::Head) && cloth_materials.contains(&mesh.triangles[triangle].material);
            if !is_fixed_hair && area_cm2(triangle) > 0.0 && mesh.is_drawn(triangle, CENTROID) {
                self.body.push((triangle, part));
            }
        }
        let corners = self.body.iter().flat_map(|&(triangle, _)| mesh.triangles[triangle].corners);
        self.body_vertices = corners.collect::<BTreeSet<_>>().into_iter().collect();
        self.is_cloth = roots.iter().map(Option::is_some).collect();

        let size = SAMPLE_CM2.max(cloth().map(|(triangle, _)| area_cm2(triangle)).sum::<f64>() / MOST_SAMPLES);
        let mut samples = Vec::new();
        for (triangle, root) in cloth() {
            let cuts = ((area_cm2(triangle) / size).sqrt().ceil() as usize).max(1);
            let area_cm2 = area_cm2(triangle) / (cuts * cuts) as f64;
            let drawn = centroids(cuts).filter(|&point| area_cm2 > 0.0 && mesh.is_drawn(triangle, point));
            let triangle = triangle as u32;
            samples.extend(drawn.map(|barycentric| ClothSample {
                triangle,
                barycentric,
                area_cm2,
                root,
                exempt: false,
            }));
        }
        samples
    }

    /// Whether springs move anything that is drawn, flesh aside.
    pub fn has_cloth(&self) -> bool {
        !self.cloth.samples.is_empty()
    }

    /// Whether one of the mesh's triangles is cloth.
    pub fn is_cloth(&self, triangle: usize) -> bool {
        self.is_cloth[triangle]
    }

    /// Why clipping cannot be measured on this avatar, if it cannot.
    pub fn unmeasurable(&self) -> Option<&'static str> {
        match (self.has_cloth(), self.is_solid) {
            (false, _) => Some("the avatar's springs move no drawn cloth or hair"),
            (_, false) => Some("the avatar's body encloses none of its bones: it is absent, open or inside out"),
            _ => None,
        }
    }

    /// Whether the chain that starts at `root` hangs from the head.
    pub fn is_hair(&self, root: usize) -> bool {
        self.parts[root] == Some(HumanBone::Head)
    }

    /// The chains of `rig` that move no drawn vertex.
    pub fn idle_chains(&self, rig: &Rig) -> Vec<usize> {
        let mesh = &self.mesh;
        let sampled = self.cloth.samples.iter().map(|sample| sample.triangle as usize);
        let drawn = (0..mesh.triangles.len()).filter(|&triangle| mesh.is_drawn(triangle, CENTROID)).chain(sampled);
        let mut moves = vec![false; rig.nodes.len()];
        for corner in drawn.flat_map(|triangle| mesh.triangles[triangle].corners) {
            for (joint, _) in mesh.influences[corner as usize].iter() {
                let mut above = Some(mesh.joints[joint].node);
                while let Some(node) = above.filter(|&node| !moves[node]) {
                    (moves[node], above) = (true, rig.nodes[node].parent);
                }
            }
        }
        let is_idle = |&chain: &usize| rig.chains[chain].joints.first().is_none_or(|first| !moves[first.node]);
        (0..rig.chains.len()).filter(is_idle).collect()
    }

    /// The body under `palette`. Its triangles are numbered as in [`Self::body`].
    pub fn solid(&self, palette: &[Affine3A]) -> Solid {
        let mesh = &self.mesh;
        let mut posed = vec![Vec3::ZERO; mesh.positions.len()];
        self.body_vertices.iter().for_each(|&vertex| posed[vertex as usize] = mesh.vertex(palette, vertex));
        // A mirror turns anticlockwise into clockwise.
        let mirrors: Vec<bool> = palette.iter().map(|matrix| matrix.matrix3.determinant() < 0.0).collect();
        let triangle = |&(triangle, _): &(usize, Option<HumanBone>)| {
            let [a, b, c] = mesh.triangles[triangle].corners.map(|corner| corner as usize);
            let (b, c) = if mirrors[mesh.influences[a].joints[0] as usize] { (c, b) } else { (b, c) };
            [posed[a], posed[b], posed[c]]
        };
        Solid::new(self.body.iter().map(triangle).collect())
    }
}

/// For each node, its chain's first node and its part's node.
fn ancestry(rig: &Rig, hierarchy: &Hierarchy, flesh: &Regex) -> (Vec<Option<usize>>, Vec<Option<usize>>) {
    let (mut roots, mut parts) = (vec![None; rig.nodes.len()], vec![None; rig.nodes.len()]);
    let firsts: BTreeSet<usize> = rig.chains.iter().filter_map(|chain| Some(chain.joints.first()?.node)).collect();
    let bones: BTreeSet<usize> = rig.humanoid.values().copied().collect();
    for &node in hierarchy.order() {
        let parent = rig.nodes[node].parent;
        let is_root = firsts.contains(&node) && !flesh.is_match(&rig.nodes[node].name);
        roots[node] = parent.and_then(|parent| roots[parent]).or(is_root.then_some(node));
        parts[node] = bones.get(&node).copied().or_else(|| parts[parent?]);
    }
    (roots, parts)
}

/// Of the labels that nodes have, the one that holds most of a triangle's weight, and the share that all labels hold.
fn heaviest(mesh: &SkinnedMesh, triangle: usize, labels: &[Option<usize>]) -> Option<(usize, f32)> {
    let influences = mesh.triangles[triangle].corners.into_iter().flat_map(|it| mesh.influences[it as usize].iter());
    let mut held: Vec<(usize, f32)> = Vec::new();
    for (label, weight) in influences.filter_map(|(joint, weight)| Some((labels[mesh.joints[joint].node]?, weight))) {
        match held.iter_mut().find(|(known, _)| *known == label) {
            Some((_, sum)) => *sum += weight,
            None => held.push((label, weight)),
        }
    }
    let (label, _) = held.iter().max_by(|a, b| a.1.total_cmp(&b.1).then(b.0.cmp(&a.0)))?;
    Some((*label, held.iter().map(|(_, weight)| weight).sum::<f32>() / 3.0))
}
