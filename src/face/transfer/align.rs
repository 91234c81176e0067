//! Laying the template's face over the head's, before any fine fitting.
//!
//! Only the front of the face is compared, so the head may have more or less neck, or a body, or no teeth.

use super::cholesky::solve_dense;
use super::template::Template;
use crate::face::features::{HEAD_WIDTH, nose_and_width};
use crate::face::mesh::{Hit, Mesh, Seed, Surface, bounds};
use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;

/// How many of the head's largest islands are tried as its skin.
const ISLANDS_TRIED: usize = 4;
/// The misfit, in centimetres, above which a mesh is not taken for a face. Real heads reach 0.03, a coarse one 0.1,
/// and an egg of a head's size 0.38.
pub const MOST_MISFIT: f64 = 0.25;
/// How much longer a face may be than the template's in one direction, against another.
const MOST_STRETCH: f64 = 2.0;
/// Over how many centimetres a landmark's pull on a warp dies away.
const WARP_REACH: f64 = 15.0;

/// How the two heads lie on each other.
pub struct Alignment {
    /// Takes the head to the template's place and standard size, without changing its shape.
    pub frame: DAffine3,
    /// The template, stretched roughly to the head's proportions in that frame.
    pub start: Mesh,
}

impl Alignment {
    /// Standard centimetres in one of the head's units.
    pub fn scale(&self) -> f64 {
        self.frame.matrix3.x_axis.length()
    }
}

/// A way to refine a matrix: the motions that it may add, and how its matches are found and weighed.
struct Refinement {
    motions: Vec<DAffine3>,
    rounds: usize,
    /// The seed's penalty, in centimetres.
    penalty: f64,
    patience: usize,
    /// The distance, in centimetres, at which a match counts half.
    spread: f64,
    /// How much sliding along the surface counts, against leaving it.
    grip: f64,
    /// Holds back each round's change of shape.
    damping: f64,
}

impl Refinement {
    fn motions(about: DVec3, linear: impl IntoIterator<Item = DMat3>) -> Vec<DAffine3> {
        let shifts = DVec3::AXES.map(|axis| DAffine3::from_mat3_translation(DMat3::ZERO, axis));
        let stretches = linear.into_iter().map(|matrix| DAffine3::from_mat3_translation(matrix, -(matrix * about)));
        shifts.into_iter().chain(stretches).collect()
    }

    fn size_and_place(nose: DVec3) -> Self {
        let motions = Self::motions(nose, [DMat3::IDENTITY]);
        Self { motions, rounds: 6, penalty: 1.0, patience: 32, spread: 0.5, grip: 0.02, damping: 1e-6 }
    }

    fn proportions(nose: DVec3) -> Self {
        let entry = |one| DMat3::from_cols_array(&std::array::from_fn(|index| f64::from(index == one)));
        let motions = Self::motions(nose, (0..9).map(entry));
        Self { motions, rounds: 25, penalty: 2.0, patience: 128, spread: 1.0, grip: 0.1, damping: 30.0 }
    }
}

/// The template's samples against the head.
struct SurfaceMatch<'a> {
    template: &'a Template,
    head: &'a Surface,
}

impl SurfaceMatch<'_> {
    /// Where each sample lands on the head under `matrix`, with the point and distance in the template's frame.
    fn hits(&self, matrix: &DAffine3, penalty: f64, patience: usize) -> Option<Vec<Hit>> {
        let (back, scale) = (matrix.inverse(), libm::cbrt(matrix.matrix3.determinant()));
        let Template { samples, normals, .. } = self.template;
        let points: Vec<_> = samples.iter().map(|&point| back.transform_point3(point)).collect();
        if !(scale > 0.0 && matrix.is_finite() && points.iter().all(|point| point.as_vec3().is_finite())) {
            return None;
        }
        let normals: Vec<_> = normals.iter().map(|n| (matrix.matrix3.transpose() * n).normalize_or_zero()).collect();
        let some = |all: &[DVec3]| all.iter().copied().step_by(7).collect::<Vec<_>>();
        let winding = self.head.winding(&some(&points), &some(&normals));
        let seed = Seed { patience, ..Seed::weighted(penalty / scale) };
        let hit = |index: usize| {
            let hit = self.head.find(points[index], normals[index] * winding, seed);
            let point = matrix.transform_point3(hit.point);
            Hit { point, distance: point.distance(samples[index]), ..hit }
        };
        Some((0..points.len()).into_par_iter().map(hit).collect())
    }

    /// The mean of the samples' distances and of their normals' disagreement, which counts 1 cm at a right angle.
    fn misfit(&self, matrix: &DAffine3) -> Option<f64> {
        let hits = self.hits(matrix, 1.0, 32)?;
        Some(hits.iter().map(|hit| hit.distance + 1.0 - hit.agreement).sum::<f64>() / hits.len() as f64)
    }

    /// Iterative closest points, by Gauss-Newton steps on the distances to the samples' planes.
    fn refine(&self, mut matrix: DAffine3, how: &Refinement) -> Option<DAffine3> {
        let count = how.motions.len();
        for _ in 0..how.rounds {
            let (mut left, mut right) = (vec![vec![0.0; count]; count], vec![DVec3::ZERO; count]);
            let samples = self.template.samples.iter().zip(&self.template.normals);
            for (hit, (sample, normal)) in self.hits(&matrix, how.penalty, how.patience)?.iter().zip(samples) {
                let weight = 1.0 / (1.0 + (hit.distance / how.spread).powi(2));
                let product = |a: DVec3, b: DVec3| weight * (a.dot(*normal) * b.dot(*normal) + how.grip * a.dot(b));
                let moves: Vec<_> = how.motions.iter().map(|motion| motion.transform_point3(hit.point)).collect();
                for (row, &a) in moves.iter().enumerate() {
                    right[row].x += product(a, sample - hit.point);
                    left[row].iter_mut().zip(&moves).skip(row).for_each(|(sum, &b)| *sum += product(a, b));
                }
            }
            (3..count).for_each(|row| left[row][row] += how.damping);
            let amounts = solve_dense(&|row, column| left[row][column], &right)?;
            let mut step = DAffine3::IDENTITY;
            for (motion, amount) in how.motions.iter().zip(&amounts) {
                step.matrix3 += motion.matrix3 * amount.x;
                step.translation += motion.translation * amount.x;
            }
            matrix = step * matrix;
            if step.abs_diff_eq(DAffine3::IDENTITY, 1e-4) {
                break;
            }
        }
        Some(matrix)
    }
}

/// Scales by `scale` and takes `from` to `to`.
pub fn scaling(scale: f64, from: DVec3, to: DVec3) -> DAffine3 {
    DAffine3::from_mat3_translation(DMat3::IDENTITY * scale, to - from * scale)
}

/// First guesses: box onto box, and nose onto nose for each large island.
fn guesses(template: &Template, head: &Mesh) -> Vec<DAffine3> {
    let [from, to] = [head, &template.mesh].map(|mesh| bounds(mesh.positions.iter().copied()));
    let boxes = scaling(to.0.distance(to.1) / from.0.distance(from.1), from.0.midpoint(from.1), to.0.midpoint(to.1));
    let islands = head.islands();
    let noses = islands.by_area().into_iter().take(ISLANDS_TRIED).filter_map(|island| {
        let (nose, width) = nose_and_width(&head.part(|vertex| islands.of[vertex] == island).0.positions)?;
        Some(scaling(HEAD_WIDTH / width, nose, template.nose))
    });
    std::iter::once(boxes).chain(noses).collect()
}

/// The rotation in a matrix that mirrors nothing: its polar decomposition.
fn rotation_of(matrix: DMat3) -> DMat3 {
    (0..20).fold(matrix, |matrix, _| (matrix + matrix.inverse().transpose()) * 0.5)
}

/// Aligns by shape alone, and gives the misfit that is left. `None` if nothing of the head resembles the face.
pub fn by_shape(template: &Template, head: &Mesh) -> Option<(Alignment, f64)> {
    let overlap = SurfaceMatch { template, head: &Surface::new(head.clone()) };
    let sizing = Refinement::size_and_place(template.nose);
    let sized = guesses(template, head).into_iter().filter_map(|guess| overlap.refine(guess, &sizing));
    let scored = sized.filter_map(|matrix| Some((matrix, overlap.misfit(&matrix)?)));
    let (likeliest, _) = scored.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let sized = overlap.refine(likeliest, &Refinement { rounds: 15, ..sizing })?;
    let stretched = overlap.refine(sized, &Refinement::proportions(template.nose))?;
    let misfit = overlap.misfit(&stretched)?;

    let stretch = (stretched * sized.inverse()).matrix3;
    let lengths = DVec3::from_array(DVec3::AXES.map(|axis| (stretch * axis).length()));
    let turn = DAffine3::from_mat3(rotation_of(stretch));
    let frame = DAffine3::from_translation(template.nose) * turn * DAffine3::from_translation(-template.nose) * sized;
    let start = template.mesh.transformed(&(frame * stretched.inverse()));
    (lengths.max_element() <= MOST_STRETCH * lengths.min_element()).then_some((Alignment { frame, start }, misfit))
}

/// Scales and moves `points` to have the mean and the spread of `like`. `None` if either are all in one place.
fn same_spread(points: &[DVec3], like: &[DVec3]) -> Option<DAffine3> {
    let [(from, given), (to, wanted)] = [points, like].map(|points| {
        let mean = points.iter().sum::<DVec3>() / points.len() as f64;
        (mean, points.iter().map(|point| point.distance_squared(mean)).sum::<f64>().sqrt())
    });
    Some(scaling(Some(wanted / given).filter(|scale| scale.is_normal())?, from, to))
}

/// A smooth map of space that takes some points to their goals.
pub struct Warp {
    /// Each point, and the height of the cone of displacement about it.
    cones: Vec<(DVec3, DVec3)>,
}

impl Warp {
    /// A cone, unlike a bell, does not overshoot between near points that have to part, such as the two lids.
    fn cone(a: DVec3, b: DVec3) -> f64 {
        libm::exp(-a.distance(b) / WARP_REACH)
    }

    pub fn new(points: &[DVec3], goals: &[DVec3]) -> Option<Self> {
        let left: Vec<DVec3> = goals.iter().zip(points).map(|(goal, point)| goal - point).collect();
        let heights = solve_dense(&|a, b| Self::cone(points[a], points[b]) + if a == b { 1e-3 } else { 0.0 }, &left)?;
        Some(Self { cones: points.iter().copied().zip(heights).collect() })
    }

    pub fn apply(&self, point: DVec3) -> DVec3 {
        point + self.cones.iter().map(|&(at, height)| height * Self::cone(point, at)).sum::<DVec3>()
    }
}

/// Aligns by pairs of a point of the template and one of the head: their spread gives the size, and a warp takes up
/// what is left. Gives the warp from the aligned head back onto the template too.
pub fn by_landmarks(template: &Template, pairs: &[(DVec3, DVec3)]) -> Option<(Alignment, Warp)> {
    let (marks, goals): (Vec<DVec3>, Vec<DVec3>) = pairs.iter().copied().unzip();
    let frame = same_spread(&goals, &marks)?;
    let goals: Vec<DVec3> = goals.into_iter().map(|goal| frame.transform_point3(goal)).collect();
    let (forth, back) = (Warp::new(&marks, &goals)?, Warp::new(&goals, &marks)?);
    let start = template.mesh.with_positions(template.mesh.positions.iter().map(|&point| forth.apply(point)));
    Some((Alignment { frame, start }, back))
}
