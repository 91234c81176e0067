//! A trajectory's samples as the columns of a table, and back.

use super::grid::RowGrid;
use crate::base::error::Result;
use crate::base::table::{Column, Table, Texts};
use crate::trajectories::{Contact, Particle, Trajectory};
use glam::{Quat, Vec3};

const WORLD: [&str; 3] = ["wx", "wy", "wz"];
const PARENT: [&str; 3] = ["px", "py", "pz"];
const RIGID: [&str; 3] = ["rx", "ry", "rz"];
const ROTATION: [&str; 4] = ["qx", "qy", "qz", "qw"];
const PARTICLE: [&str; 6] = ["particle_x", "particle_y", "particle_z", "previous_x", "previous_y", "previous_z"];
const CONTACTS: &str = "contacts";
const CONTACT_COLLIDER: &str = "contact_collider";
const GUARDS: &str = "guards";
pub(super) const HIT_RADIUS: &str = "hit_radius";

/// The 12 columns of the CSV; nine if the trajectory has no rigid-follow positions.
pub(super) fn positions(trajectory: &Trajectory) -> Table {
    let Trajectory { bones, frames, times, world, parent, rigid, .. } = trajectory;
    let labels: Texts = bones.iter().map(|bone| &bone.label).collect();
    let table = Table::default()
        .with("frame", Column::Count(each_repeated(frames, bones.len())))
        .with("time_s", Column::Double(each_repeated(times, bones.len())))
        .with("bone", Column::Text(labels.repeated(frames.len())));
    let table = with_parts(table, WORLD, world, Vec3::to_array);
    let table = with_parts(table, PARENT, parent, Vec3::to_array);
    if rigid.len() == world.len() { with_parts(table, RIGID, rigid, Vec3::to_array) } else { table }
}

/// Adds the columns of the other sample channels that the trajectory has.
pub(super) fn with_channels(mut table: Table, trajectory: &Trajectory) -> Table {
    if let Some(rotations) = &trajectory.rotations {
        table = with_parts(table, ROTATION, rotations, |rotation| rotation.to_array());
    }
    if let Some(particles) = &trajectory.particles {
        let parts = |Particle { position: a, previous: b }: &Particle| [a.x, a.y, a.z, b.x, b.y, b.z];
        table = with_parts(table, PARTICLE, particles, parts);
    }
    if let Some(contacts) = &trajectory.contacts {
        table = table
            .with(CONTACTS, Column::Count(contacts.iter().map(|contact| contact.count).collect()))
            .with(CONTACT_COLLIDER, Column::Count(contacts.iter().map(|contact| contact.collider).collect()));
    }
    if let Some(guards) = &trajectory.guards {
        table = table.with(GUARDS, Column::Count(guards.clone()));
    }
    if let Some(colliders) = &trajectory.colliders {
        table = table.with(HIT_RADIUS, Column::Single(colliders.hit_radii.clone()));
    }
    table
}

fn each_repeated<T: Copy>(values: &[T], times: usize) -> Vec<T> {
    values.iter().flat_map(|&value| std::iter::repeat_n(value, times)).collect()
}

fn with_parts<T, const N: usize>(table: Table, names: [&str; N], samples: &[T], parts: fn(&T) -> [f32; N]) -> Table {
    let column = |part: usize| Column::Single(samples.iter().map(|sample| parts(sample)[part]).collect());
    names.into_iter().enumerate().fold(table, |table, (part, name)| table.with(name, column(part)))
}

/// A trajectory with the frames and positions of `table`, and no bones yet.
pub(super) fn read_positions(table: &Table, grid: &RowGrid) -> Result<Trajectory> {
    Ok(Trajectory {
        frames: grid.frames.clone(),
        times: grid.times.clone(),
        world: joined(table, grid, WORLD, Vec3::from_array)?,
        parent: joined(table, grid, PARENT, Vec3::from_array)?,
        rigid: optional(table, grid, RIGID, Vec3::from_array)?.unwrap_or_default(),
        ..Trajectory::default()
    })
}

/// Fills in the other sample channels that `table` has, but for the hit radii.
pub(super) fn read_channels(table: &Table, grid: &RowGrid, trajectory: &mut Trajectory) -> Result<()> {
    let particle =
        |[x, y, z, i, j, k]: [f32; 6]| Particle { position: Vec3::new(x, y, z), previous: Vec3::new(i, j, k) };
    let counts = |name| table.counts(name).map(|counts| grid.arranged(&counts));
    trajectory.rotations = optional(table, grid, ROTATION, Quat::from_array)?;
    trajectory.particles = optional(table, grid, PARTICLE, particle)?;
    if table.column(CONTACTS).is_some() {
        let pairs = counts(CONTACTS)?.into_iter().zip(counts(CONTACT_COLLIDER)?);
        trajectory.contacts = Some(pairs.map(|(count, collider)| Contact { count, collider }).collect());
    }
    trajectory.guards = table.column(GUARDS).map(|_| counts(GUARDS)).transpose()?;
    Ok(())
}

fn joined<T, const N: usize>(
    table: &Table,
    grid: &RowGrid,
    names: [&str; N],
    join: fn([f32; N]) -> T,
) -> Result<Vec<T>> {
    let parts = names.into_iter().map(|name| table.singles(name)).collect::<Result<Vec<_>>>()?;
    Ok(grid.rows.iter().map(|&row| join(std::array::from_fn(|part| parts[part][row as usize]))).collect())
}

fn optional<T, const N: usize>(
    table: &Table,
    grid: &RowGrid,
    names: [&str; N],
    join: fn([f32; N]) -> T,
) -> Result<Option<Vec<T>>> {
    names.iter().any(|name| table.column(name).is_some()).then(|| joined(table, grid, names, join)).transpose()
}
