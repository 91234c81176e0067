//! Folding a frame into a sweep's figures. Twin: `shaders/fold.wgsl`.

use super::Bundle;
use super::inputs::LaneShape;
use super::stages::nearest_offset;
use crate::avatar::rig::ShapeKind;
use crate::base::num::{Real, V3, V4};
use crate::sim::solver::folds::{Fold, FoldOp, LOWEST, WILD};
use crate::sim::solver::program::{ColliderOp, Island, NONE};

/// The square of the shortest link that has a direction, and of the stillest third of a window.
const MICROMETRE_SQUARED: f32 = 1e-12;

/// The state of an island's folds.
pub struct Folds<'g, R> {
    slots: Vec<V4<R>>,
    gains: &'g [R],
}

#[inline(always)]
fn quad<R>(x: R, y: R, z: R, w: R) -> V4<R> {
    V4 { xyz: V3 { x, y, z }, w }
}

#[inline(always)]
fn root<R: Real>(squared: R) -> R {
    squared * squared.inverse_sqrt()
}

/// From a ball of `radius` at `point` to the collider's surface; negative on the forbidden side.
#[inline(always)]
fn gap<R: Real>(op: &ColliderOp, shape: &LaneShape<R>, point: V3<R>, radius: R) -> R {
    let offset = nearest_offset(op.kind, shape, point);
    if op.kind == ShapeKind::Plane {
        return offset.dot(shape.span) - radius;
    }
    let outside = root(offset.length_squared()) - shape.radius;
    (if !op.inside { outside } else { -outside }) - radius
}

/// The least [`gap`] to a solid on the way from `from` to `to`, seen from the collider as it ends up.
#[inline(always)]
fn swept_gap<R: Real>([before, after]: [&LaneShape<R>; 2], [from, to]: [V3<R>; 2], radius: R) -> R {
    let share = ((from - before.point).dot(before.span) * before.inverse_span).between(0.0, 1.0);
    let start = from + ((after.point - before.point) + (after.span - before.span) * share);
    let (path, offset) = (to - start, start - after.point);
    // Across the axis, the nearest point of the path is that of a line to a point.
    let across = path - after.span * (path.dot(after.span) * after.inverse_span);
    let along = (-(offset.dot(across) * across.length_squared().reciprocal())).between(0.0, 1.0);
    let on_axis = ((offset + path * along).dot(after.span) * after.inverse_span).between(0.0, 1.0);
    let offset = offset - after.span * on_axis;
    let along = (-(offset.dot(path) * path.length_squared().reciprocal())).between(0.0, 1.0);
    (root((offset + path * along).length_squared()) - after.radius) - radius
}

/// The mean squared distance from `mean` of the offsets that `sums` adds up, with their squares in its last word.
#[inline(always)]
fn spread<R: Real>(sums: V4<R>, mean: V3<R>, inverse_count: R) -> R {
    (sums.w - (mean + mean).dot(sums.xyz)) * inverse_count + mean.length_squared()
}

impl<'g, R: Real> Folds<'g, R> {
    /// Before frame 0.
    pub fn new(island: &Island, gains: &'g [R]) -> Self {
        let mut slots = Vec::new();
        for op in &island.folds {
            slots.push(V4::splat([if op.fold == Fold::Watch { 0.0 } else { LOWEST }; 4]));
            slots.resize((op.slot + op.fold.slots()) as usize, V4::splat([0.0; 4]));
        }
        Self { slots, gains }
    }

    /// What `op` came to, once every frame is folded.
    pub fn figure(&self, op: &FoldOp) -> V4<R> {
        let (slots, constants) = (&self.slots[op.slot as usize..], V4::<R>::splat(op.constants));
        match op.fold {
            Fold::Drift => {
                let mean = slots[1].xyz * constants.w;
                let (along, squared) = (mean.dot(constants.xyz), mean.length_squared());
                quad(along, -along, squared, -squared)
            }
            Fold::Flutter => {
                let (mean, inverse_third) = (slots[2].xyz * constants.w, constants.xyz.z);
                let whole = spread(slots[2], mean, constants.w);
                let (first, last) = (spread(slots[3], mean, inverse_third), spread(slots[4], mean, inverse_third));
                let ratio = last * first.at_least(R::splat(MICROMETRE_SQUARED)).reciprocal();
                let still = !first.gt(R::splat(MICROMETRE_SQUARED));
                let judged = |floor: R| R::select(whole.gt(floor) | (still & last.gt(floor)), ratio, R::splat(LOWEST));
                quad(whole, judged(constants.xyz.x), judged(constants.xyz.y), R::splat(LOWEST))
            }
            _ => slots[0],
        }
    }
}

impl<R: Real> Bundle<'_, R> {
    /// Folds in the frame that the last step ended.
    #[inline(never)]
    pub fn fold(&self, folds: &mut Folds<R>, frame: u32) {
        R::accelerated(
            #[inline(always)]
            || {
                for op in &self.island.folds {
                    let (slots, position) = (&mut folds.slots[op.slot as usize..], self.position(op.node as usize));
                    if (op.first..op.end).contains(&frame) {
                        self.fold_node(op, slots, folds.gains, frame, position);
                    }
                    if op.fold == Fold::Tunnel {
                        slots[1] = V4 { xyz: position, w: self.pusher(op) };
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn fold_node(&self, op: &FoldOp, slots: &mut [V4<R>], gains: &[R], frame: u32, position: V3<R>) {
        let rigid = self.program.inputs[op.rigid.at(frame as usize)];
        let (stepped, rigid, best) = (rigid[3] >= 0.0, V4::<R>::splat(rigid), &mut slots[0]);
        match op.fold {
            Fold::Watch => {
                let (hash, limit) = (best.xyz, R::splat(WILD));
                let tame = position.x.abs().lt(limit) & position.y.abs().lt(limit) & position.z.abs().lt(limit);
                let wild = R::select(tame, best.w, R::splat(1.0));
                *best = quad(hash.x.stirred(position.x), hash.y.stirred(position.y), hash.z.stirred(position.z), wild);
            }
            Fold::Reach => {
                best.xyz.x =
                    best.xyz.x.at_least(position.x.abs().at_least(position.y.abs()).at_least(position.z.abs()));
                if op.parent != NONE {
                    best.xyz.y = best.xyz.y.at_least((position - self.position(op.parent as usize)).length_squared());
                }
            }
            Fold::Lag => {
                let (parent, shortest) = (self.position(op.parent as usize), R::splat(MICROMETRE_SQUARED));
                let (actual, ideal) = (position - parent, rigid.xyz - parent);
                let measurable = actual.length_squared().gt(shortest) & ideal.length_squared().gt(shortest);
                let chord = (actual.unit() - ideal.unit()).length_squared();
                best.xyz.x = R::select(measurable, best.xyz.x.at_least(chord), best.xyz.x);
            }
            Fold::Away => {
                let (squared, now) = ((position - rigid.xyz).length_squared(), R::splat(frame as f32));
                best.xyz.x = R::select(squared.lt(R::splat(op.constants[0])), best.xyz.x, now);
                best.xyz.y = R::select(squared.lt(R::splat(op.constants[1])), best.xyz.y, now);
            }
            Fold::Flutter => {
                // Offsets from the window's first position keep the sums small.
                if frame == op.first {
                    slots[1].xyz = position;
                }
                let (offset, third) = (position - slots[1].xyz, (op.end - op.first) / 3);
                for (slot, counts) in [(2, true), (3, frame < op.first + third), (4, frame >= op.end - third)] {
                    if counts {
                        slots[slot] = V4 { xyz: slots[slot].xyz + offset, w: slots[slot].w + offset.length_squared() };
                    }
                }
            }
            Fold::Drift => slots[1].xyz = slots[1].xyz + (position - rigid.xyz),
            Fold::Depth => {
                best.xyz.y = best.xyz.y.at_least(self.tails[op.joint as usize].contacts);
                if stepped {
                    best.xyz.x =
                        self.deepest(op, gains, frame, position, rigid.w * gains[op.gain as usize], best.xyz.x);
                }
            }
            Fold::Tunnel => {
                best.w = best.w.at_least(self.tails[op.joint as usize].contacts);
                if stepped {
                    self.tunnel(op, slots, gains, frame, position, rigid.w * gains[op.gain as usize]);
                }
            }
        }
    }

    /// The island's collider that last pushed the node in this frame, or -1.
    #[inline(always)]
    fn pusher(&self, op: &FoldOp) -> R {
        let tail = &self.tails[op.joint as usize];
        R::select(tail.contacts.gt(R::splat(0.0)), tail.last_collider, R::splat(-1.0))
    }

    /// A collider as the scenario describes it on `frame`; `None` while it is removed.
    #[inline(always)]
    fn described(&self, collider: &ColliderOp, gains: &[R], frame: u32) -> Option<LaneShape<R>> {
        let quads = &self.program.inputs[collider.shape.at(frame as usize)..][..ColliderOp::WIDTH];
        let (a, b) = (V4::<R>::splat(quads[0]), V4::splat(quads[1]));
        let shape =
            LaneShape { point: a.xyz, radius: a.w * gains[collider.gain as usize], span: b.xyz, inverse_span: b.w };
        if quads[1][3] < 0.0 { None } else { Some(shape) }
    }

    #[inline(always)]
    fn deepest(&self, op: &FoldOp, gains: &[R], frame: u32, position: V3<R>, radius: R, mut depth: R) -> R {
        for collider in &self.island.fold_hits[op.first_hit as usize..op.end_hit as usize] {
            let Some(shape) = self.described(collider, gains, frame) else { continue };
            if collider.kind == ShapeKind::Plane || collider.inside {
                depth = depth.at_least(-gap(collider, &shape, position, radius));
                continue;
            }
            // The root is taken only where the record may fall.
            let (squared, reach) =
                (nearest_offset(collider.kind, &shape, position).length_squared(), shape.radius + radius);
            let deeper = squared.lt((reach - depth) * (reach - depth).abs());
            if R::any(deeper) {
                depth = R::select(deeper, reach - root(squared), depth);
            }
        }
        depth
    }

    #[inline(always)]
    fn tunnel(&self, op: &FoldOp, slots: &mut [V4<R>], gains: &[R], frame: u32, position: V3<R>, radius: R) {
        let (last, zero, half) = (slots[1], R::splat(0.0), R::splat(0.5));
        for collider in &self.island.fold_hits[op.first_hit as usize..op.end_hit as usize] {
            let Some(before) = self.described(collider, gains, frame - 1) else { continue };
            let Some(after) = self.described(collider, gains, frame) else { continue };
            let at_ends =
                (-gap(collider, &before, last.xyz, radius)).at_least(-gap(collider, &after, position, radius));
            let solid = collider.kind != ShapeKind::Plane && !collider.inside;
            let depth = if solid { -swept_gap([&before, &after], [last.xyz, position], radius) } else { at_ends };
            let index = R::splat(collider.id as f32);
            let pushed = (last.w - index).abs().lt(half) | (self.pusher(op) - index).abs().lt(half);
            let (unseen, best) = (R::select(pushed, zero, depth.at_least(zero)), &mut slots[0].xyz);
            best.x = best.x.at_least(R::select(at_ends.lt(R::splat(-op.constants[0])), unseen, zero));
            best.y = best.y.at_least(R::select(at_ends.lt(R::splat(-op.constants[1])), unseen, zero));
            best.z = best.z.at_least(depth);
        }
    }
}
