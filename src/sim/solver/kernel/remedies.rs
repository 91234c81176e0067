//! The collisions that remedies add to the `vrm` step. Twin: `shaders/remedies.wgsl`.

use super::Bundle;
use super::inputs::LaneShape;
use super::limit::PlacedLimit;
use super::stages::{nearest_offset, with_length};
use crate::avatar::rig::ShapeKind;
use crate::base::num::{Affine, Real, SNAP, TINY, V3};
use crate::sim::solver::program::{JointOp, LINK_ROUNDS, NONE};

/// A link whose cosine is this near to a collider's outline rests on it, and is left alone.
const RESTING: f32 = 1e-6;

impl<R: Real> Bundle<'_, R> {
    /// `arm` after round 0, which sweeps, and the rounds in which the whole link collides.
    #[inline(never)]
    pub(super) fn remedied(&mut self, joint: usize, rest: Affine<R>, mut arm: V3<R>, length: R) -> V3<R> {
        R::accelerated(
            #[inline(always)]
            || {
                let flags = self.island.joints[joint].flags;
                let last_round = if flags & JointOp::LINK_COLLISION != 0 { LINK_ROUNDS } else { 0 };
                for round in u32::from(flags & JointOp::SWEPT_COLLISION == 0)..last_round + 1 {
                    if !self.collide_again(joint, round == 0, &rest, &mut arm, length) && round > 0 {
                        break;
                    }
                }
                self.remember(joint, rest.position, rest.position + arm);
                arm
            },
        )
    }

    /// Meets each collider that keeps joints out, and says whether any pushed. The others allow a convex region, which
    /// neither a link nor a path can leave between its ends.
    #[inline(always)]
    fn collide_again(&mut self, joint: usize, sweeps: bool, rest: &Affine<R>, arm: &mut V3<R>, length: R) -> bool {
        let (op, head, mut any_pushed) = (&self.island.joints[joint], rest.position, false);
        for &index in &self.island.hits[op.first_hit as usize..op.end_hit as usize] {
            let (collider, mut shape) = (&self.island.colliders[index as usize], self.inputs.shape(index as usize));
            match collider.kind {
                ShapeKind::Sphere | ShapeKind::Capsule if !collider.inside => {}
                ShapeKind::Sphere | ShapeKind::Capsule | ShapeKind::Plane => continue,
            }
            if collider.carrier != NONE {
                shape = shape.carried_by(&self.matrices[collider.carrier as usize], collider.kind);
            }
            let reach = shape.radius + self.inputs.spring(joint).radius;
            let (hit, freed) = if sweeps {
                let last = if collider.carrier == NONE { self.inputs.last_shape(index as usize) } else { shape };
                let (hit, push) = swept_push(&shape, &last, [self.tails[joint].last_aim, head + *arm], reach);
                (hit, *arm + push)
            } else {
                link_turned_aside(collider.kind, &shape, head, *arm, length, reach)
            };
            let hit = hit & !shape.inverse_span.lt(R::splat(0.0));
            if R::any(hit) {
                let mut pushed = with_length(freed, length);
                if op.flags & JointOp::ANY_LIMIT != 0 {
                    pushed = PlacedLimit::new(op.flags, rest, self.inputs.extras(joint)).applied_to(pushed, length);
                }
                let tail = &mut self.tails[joint];
                tail.contacts = tail.contacts + R::count(hit);
                tail.last_collider = R::select(hit, R::splat(index as f32), tail.last_collider);
                (*arm, any_pushed) = (V3::select(hit, pushed, *arm), true);
            }
        }
        any_pushed
    }
}

/// The square root; 0 for anything negative.
#[inline(always)]
fn root<R: Real>(square: R) -> R {
    square.at_least(R::splat(0.0)) * square.inverse_sqrt()
}

/// How far along a sphere's or capsule's axis its nearest point to `point` lies, from 0 to 1.
#[inline(always)]
pub(super) fn share_of_axis<R: Real>(shape: &LaneShape<R>, point: V3<R>) -> R {
    ((point - shape.point).dot(shape.span) * shape.inverse_span).between(0.0, 1.0)
}

/// The point of a sphere's or capsule's axis that is nearest to the segment that runs along `path` from `start`.
#[inline(always)]
fn nearest_on_axis<R: Real>(shape: &LaneShape<R>, start: V3<R>, path: V3<R>) -> V3<R> {
    let across = path - shape.span * (path.dot(shape.span) * shape.inverse_span);
    let on_lines = (shape.point - start).dot(across) * across.length_squared().at_least(R::splat(TINY)).reciprocal();
    let guess = shape.point + shape.span * share_of_axis(shape, start + path * on_lines.between(0.0, 1.0));
    let along = (guess - start).dot(path) * path.length_squared().at_least(R::splat(TINY)).reciprocal();
    shape.point + shape.span * share_of_axis(shape, start + path * along.between(0.0, 1.0))
}

/// Where a tail passed through the collider on its way between two points, and the push that puts it back in front of
/// the spot that it met first.
#[inline(always)]
fn swept_push<R: Real>(
    shape: &LaneShape<R>,
    last: &LaneShape<R>,
    [from, to]: [V3<R>; 2],
    reach: R,
) -> (R::Mask, V3<R>) {
    // As the collider sees it, the tail starts where the collider's own move would have carried it.
    let start = from + ((shape.point - last.point) + (shape.span - last.span) * share_of_axis(shape, to));
    let (path, zero) = (to - start, R::splat(0.0));
    let (center, direction) = (nearest_on_axis(shape, start, path), path.unit());
    let offset = start - center;
    let nearest = zero - offset.dot(direction);
    let half_chord_squared = reach * reach - (offset + direction * nearest).length_squared();
    let entry = nearest - root(half_chord_squared);
    let normal = (offset + direction * entry.at_least(zero)).unit();
    let ahead = (to - center).dot(normal);
    let passed = half_chord_squared.gt(R::splat(TINY)) & nearest.gt(R::splat(SNAP)) & nearest.lt(path.dot(direction));
    // A tail that was already touching is left to slide, unless it has come out on the far side.
    (passed & (entry.gt(R::splat(SNAP)) | ahead.lt(R::splat(-SNAP))), normal * (reach - ahead))
}

/// Where a link cuts the collider, and the nearest direction in which it only touches.
#[inline(always)]
fn link_turned_aside<R: Real>(
    kind: ShapeKind,
    shape: &LaneShape<R>,
    head: V3<R>,
    arm: V3<R>,
    length: R,
    reach: R,
) -> (R::Mask, V3<R>) {
    // No turn frees a link whose head is inside, as a hair's root often is. It may go twice as deep as its head.
    let head_distance = root(nearest_offset(kind, shape, head).length_squared());
    let allowed = (head_distance + head_distance) - reach;
    let reach = R::select(allowed.lt(reach), allowed, reach);
    let center = nearest_on_axis(shape, head, arm) - head;
    let inverse_distance = center.length_squared().inverse_sqrt();
    let (toward, link_squared) = (center * inverse_distance, length * length);
    let tangent_squared = center.length_squared() - reach * reach;
    // A link that is shorter than the tangent touches with its tail.
    let by_tail = (link_squared + tangent_squared) * (R::splat(0.5) * link_squared.inverse_sqrt());
    let cosine = R::select(link_squared.lt(tangent_squared), by_tail, root(tangent_squared)) * inverse_distance;
    let inward = arm.dot(toward);
    let aside = arm - toward * inward;
    let cuts = reach.gt(R::splat(SNAP)) & inward.gt((cosine + R::splat(RESTING)) * length);
    let freed = toward * cosine + aside.unit() * root(R::splat(1.0) - cosine * cosine);
    // A link that points at the very centre has no side to leave by.
    (cuts & aside.length_squared().gt(R::splat(TINY)), freed)
}
