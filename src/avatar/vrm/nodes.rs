//! The node hierarchy and its constraints.

use super::loader::Loader;
use super::{CONSTRAINT, Entry};
use crate::avatar::rig::{Constraint, ConstraintKind, Hierarchy, Node, Transform};
use crate::base::error::{Error, Result};
use glam::{DAffine3, DMat4, DQuat, DVec3};

/// The most ancestors that a node may have.
const MAX_DEPTH: usize = 1_000;
/// How far a rotation's length may be from 1, as the glTF validator allows for rounded numbers.
const UNIT_SLACK: f64 = 0.00769;

pub(super) const ROLL_AXES: [(&str, DVec3); 3] = [("X", DVec3::X), ("Y", DVec3::Y), ("Z", DVec3::Z)];
pub(super) const AIM_AXES: [(&str, DVec3); 6] = [
    ("PositiveX", DVec3::X),
    ("NegativeX", DVec3::NEG_X),
    ("PositiveY", DVec3::Y),
    ("NegativeY", DVec3::NEG_Y),
    ("PositiveZ", DVec3::Z),
    ("NegativeZ", DVec3::NEG_Z),
];

impl Loader<'_> {
    pub(super) fn nodes(&mut self, root: &Entry) -> Result<()> {
        let entries = root.get("nodes").items()?;
        for entry in &entries {
            self.rig.nodes.push(Node { name: entry.name()?, parent: None, rest: transform(entry)? });
            let length =
                DQuat::from_array(entry.get("rotation").numbers_or(DQuat::IDENTITY.to_array()).unwrap_or_default())
                    .length();
            if (length - 1.0).abs() > UNIT_SLACK {
                self.forbidden(entry.get("rotation"), format!("its length is {length:.3}, not 1"))?;
            }
        }
        let mut second_parent = None;
        for (parent, entry) in entries.iter().enumerate() {
            let mut children = Vec::new();
            for reference in entry.get("children").items()? {
                let Some(child) = self.node(&reference, "the child is skipped")? else { continue };
                match self.rig.nodes[child].parent.replace(parent) {
                    None => children.push(child),
                    Some(first) if first == parent => self.invalid(&reference, "it is listed twice", "once counts")?,
                    Some(first) => second_parent = second_parent.or(Some((reference, child, first))),
                }
            }
            self.children.push(children);
        }
        let hierarchy = Hierarchy::new(&self.rig)?;
        if let Some((reference, child, first)) = second_parent {
            let cause = format!("node {child} is a child of node {first} too: the nodes form a cycle, or not a tree");
            return Err(reference.error(cause));
        }
        self.labels = self.rig.labels();
        self.check_extent(&hierarchy)
    }

    fn check_extent(&self, hierarchy: &Hierarchy) -> Result<()> {
        let world = hierarchy.world(&DAffine3::IDENTITY, &self.rig.rest_pose());
        let mut depths = vec![0; world.len()];
        for &node in hierarchy.order() {
            depths[node] = self.rig.nodes[node].parent.map_or(0, |parent| depths[parent] + 1);
            let cause = if depths[node] > MAX_DEPTH {
                format!("it has more than {MAX_DEPTH} ancestors, which is the limit")
            } else if world[node].to_cols_array().iter().any(|&number| !(number as f32).is_finite()) {
                "its world matrix is not finite in single precision".into()
            } else {
                continue;
            };
            return Err(Error::input(format!("nodes[{node}]"), cause));
        }
        Ok(())
    }

    pub(super) fn constraints(&mut self, root: &Entry) -> Result<()> {
        for (node, entry) in root.get("nodes").items()?.iter().enumerate() {
            let extension = entry.extension(CONSTRAINT);
            if extension.exists() {
                let constraint = self.constraint(node, &extension.get("constraint"))?;
                self.rig.constraints.extend(constraint);
            }
        }
        Ok(())
    }

    fn constraint(&mut self, node: usize, entry: &Entry) -> Result<Option<Constraint>> {
        const SKIPPED: &str = "the constraint is skipped";
        let axis = |entry: Entry, axes: &[(&str, DVec3)]| {
            axes.iter().find(|(name, _)| Some(*name) == entry.text()).map(|&(_, axis)| axis)
        };
        let [roll, aim, rotation] = ["roll", "aim", "rotation"].map(|kind| entry.get(kind));
        if [&roll, &aim, &rotation].iter().filter(|kind| kind.exists()).count() > 1 {
            self.invalid(entry, "it has more than one kind", "the first of roll, aim and rotation is used")?;
        }
        let (kind, body) = if roll.exists() {
            (axis(roll.get("rollAxis"), &ROLL_AXES).map(ConstraintKind::Roll), roll)
        } else if aim.exists() {
            (axis(aim.get("aimAxis"), &AIM_AXES).map(ConstraintKind::Aim), aim)
        } else {
            (rotation.exists().then_some(ConstraintKind::Rotation), rotation)
        };
        let Some(kind) = kind else {
            self.invalid(entry, "it has no known kind and axis", SKIPPED)?;
            return Ok(None);
        };
        let weight = body.get("weight").number_or(1.0)?;
        Ok(self.node(&body.get("source"), SKIPPED)?.map(|source| Constraint { node, source, kind, weight }))
    }
}

fn transform(node: &Entry) -> Result<Transform> {
    let matrix = node.get("matrix");
    let (scale, rotation, translation) = if matrix.exists() {
        let matrix = DMat4::from_cols_array(&matrix.numbers_or([0.0; 16])?);
        let (scale, rotation, translation) = DAffine3::from_mat4(matrix).to_scale_rotation_translation();
        // A matrix that flattens its node has no rotation to recover.
        (scale, if rotation.is_finite() { rotation } else { DQuat::IDENTITY }, translation)
    } else {
        (
            DVec3::from_array(node.get("scale").numbers_or([1.0; 3])?),
            DQuat::from_array(node.get("rotation").numbers_or(DQuat::IDENTITY.to_array())?),
            DVec3::from_array(node.get("translation").numbers_or([0.0; 3])?),
        )
    };
    let rotation = match rotation.length() {
        // Normalising again could change the last bit, and an exported rig must load back exactly.
        length if (length - 1.0).abs() < 1e-12 => rotation,
        length if length > 1e-6 => rotation / length,
        _ => return Err(node.get("rotation").error("a rotation cannot have zero length")),
    };
    Ok(Transform { translation, rotation, scale })
}
