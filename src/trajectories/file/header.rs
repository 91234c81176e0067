//! The metadata of our Parquet files: all of a trajectory that is not a value for each bone on each frame.

use super::bare::without_cycles;
use super::columns;
use super::grid::RowGrid;
use crate::avatar::rig::Shape;
use crate::base::error::{At, Error, Result};
use crate::base::files;
use crate::base::table::Table;
use crate::trajectories::{Bone, ColliderPath, Colliders, Mark, Stepping, Trajectory};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use glam::{DAffine3, DVec3};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// The metadata key.
pub(super) const KEY: &str = "springlab.trajectory";
const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct FileHeader {
    format: u32,
    bones: Vec<Bone>,
    /// Each one's name, and its shape on each frame.
    colliders: Option<Vec<(String, PackedDoubles)>>,
    acting_on: Vec<Vec<usize>>,
    stepping: Option<Vec<Stepping>>,
    roots: Vec<PackedDoubles>,
    expressions: BTreeMap<String, PackedDoubles>,
    marks: Vec<Mark>,
}

/// Little-endian doubles in base64, since JSON has no NaN.
#[derive(Serialize, Deserialize)]
struct PackedDoubles(String);

impl PackedDoubles {
    fn new<T, const N: usize>(frames: &[T], numbers: fn(&T) -> [f64; N]) -> Self {
        Self(BASE64_STANDARD.encode(frames.iter().flat_map(numbers).flat_map(f64::to_le_bytes).collect::<Vec<_>>()))
    }

    fn unpacked<T, const N: usize>(&self, frames: usize, value: fn([f64; N]) -> T) -> Result<Vec<T>> {
        let bytes = BASE64_STANDARD.decode(&self.0).at(KEY)?;
        holds(bytes.len() == frames * N * 8, "a channel has another number of frames than the rows")?;
        let frames = bytes.as_chunks().0.as_chunks::<N>().0;
        Ok(frames.iter().map(|numbers| value(numbers.map(f64::from_le_bytes))).collect())
    }
}

/// A kind (removed, sphere, capsule, plane), two vectors, the radius, and whether it keeps joints inside.
fn shape_numbers(shape: &Option<Shape>) -> [f64; 9] {
    let (kind, a, b, radius, inside) = match *shape {
        None => (0.0, DVec3::ZERO, DVec3::ZERO, 0.0, false),
        Some(Shape::Sphere { center, radius, inside }) => (1.0, center, DVec3::ZERO, radius, inside),
        Some(Shape::Capsule { from, to, radius, inside }) => (2.0, from, to, radius, inside),
        Some(Shape::Plane { point, normal }) => (3.0, point, normal, 0.0, false),
    };
    [kind, a.x, a.y, a.z, b.x, b.y, b.z, radius, f64::from(inside)]
}

fn shape_from([kind, ax, ay, az, bx, by, bz, radius, inside]: [f64; 9]) -> Result<Option<Shape>> {
    let (a, b, inside) = (DVec3::new(ax, ay, az), DVec3::new(bx, by, bz), inside != 0.0);
    Ok(match kind {
        0.0 => None,
        1.0 => Some(Shape::Sphere { center: a, radius, inside }),
        2.0 => Some(Shape::Capsule { from: a, to: b, radius, inside }),
        3.0 => Some(Shape::Plane { point: a, normal: b }),
        _ => {
            return Err(Error::input(KEY, format!("a collider is of kind {kind}, which this springlab does not know")));
        }
    })
}

/// The metadata's value for `trajectory`.
pub(super) fn written(trajectory: &Trajectory) -> String {
    let Trajectory { bones, colliders, stepping, roots, expressions, marks, .. } = trajectory;
    let path = |path: &ColliderPath| (path.name.clone(), PackedDoubles::new(&path.shapes, shape_numbers));
    let weights =
        |(name, weights): (&String, &Vec<f64>)| (name.clone(), PackedDoubles::new(weights, |&weight| [weight]));
    let header = FileHeader {
        format: FORMAT,
        bones: bones.clone(),
        colliders: colliders.as_ref().map(|colliders| colliders.paths.iter().map(path).collect()),
        acting_on: colliders.as_ref().map(|colliders| colliders.acting_on.clone()).unwrap_or_default(),
        stepping: stepping.clone(),
        roots: roots.iter().map(|root| PackedDoubles::new(root, DAffine3::to_cols_array)).collect(),
        expressions: expressions.iter().map(weights).collect(),
        marks: marks.clone(),
    };
    serde_json::to_string(&header).expect("the header's maps have text for keys")
}

/// The trajectory in one of our files, whose metadata has the value `note`.
pub(super) fn read(note: &str, table: &Table) -> Result<Trajectory> {
    let FileHeader { bones, colliders, acting_on, stepping, roots, expressions, marks, .. } =
        files::versioned(note.as_bytes(), "a springlab trajectory", FORMAT).map_err(|error| error.within(KEY))?;
    let labels: Vec<String> = bones.iter().map(|bone| bone.label.clone()).collect();
    let grid = RowGrid::new(table, &labels, |row| format!("row {}", row + 1))?;
    let frames = grid.frames.len();

    let mut trajectory = Trajectory { bones, stepping, marks, ..columns::read_positions(table, &grid)? };
    columns::read_channels(table, &grid, &mut trajectory)?;
    for root in roots {
        trajectory.roots.push(root.unpacked(frames, |numbers| DAffine3::from_cols_array(&numbers))?);
    }
    for (name, weights) in expressions {
        trajectory.expressions.insert(name, weights.unpacked(frames, |[weight]| weight)?);
    }
    if let Some(paths) = colliders {
        let path = |(name, shapes): (String, PackedDoubles)| {
            Ok(ColliderPath { name, shapes: shapes.unpacked(frames, shape_from)?.into_iter().collect::<Result<_>>()? })
        };
        let paths = paths.into_iter().map(path).collect::<Result<_>>()?;
        let hit_radii = grid.arranged(&table.singles(columns::HIT_RADIUS)?);
        trajectory.colliders = Some(Colliders { paths, acting_on, hit_radii });
    }
    validate(&trajectory)?;
    Ok(trajectory)
}

/// Checks index with these numbers, so each must lead somewhere.
fn validate(trajectory: &Trajectory) -> Result<()> {
    let Trajectory { bones, frames, colliders, contacts, stepping, roots, .. } = trajectory;
    for link in [|bone: &Bone| bone.parent, |bone: &Bone| bone.previous] {
        let links: Vec<_> = bones.iter().map(link).collect();
        holds(links.iter().flatten().all(|&row| row < bones.len()), "a bone's parent does not exist")?;
        holds(without_cycles(links.clone()) == links, "a bone is its own ancestor")?;
    }
    holds(roots.is_empty() || bones.iter().all(|bone| bone.actor < roots.len()), "a bone's actor does not exist")?;
    holds(stepping.iter().all(|steps| steps.len() == frames.len()), "`stepping` has another number of frames")?;
    if let Some(Colliders { paths, acting_on, .. }) = colliders {
        holds(acting_on.len() == bones.len(), "`acting_on` has another number of bones")?;
        let pushes = contacts.iter().flatten().filter(|contact| contact.count > 0);
        let mut named = acting_on.iter().flatten().copied().chain(pushes.map(|contact| contact.collider as usize));
        holds(named.all(|collider| collider < paths.len()), "a collider that a bone names does not exist")?;
    }
    Ok(())
}

fn holds(condition: bool, otherwise: &str) -> Result<()> {
    if condition { Ok(()) } else { Err(Error::input(KEY, otherwise)) }
}
