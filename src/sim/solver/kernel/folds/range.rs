//! Twin: `shaders/folds/range.wgsl`.

use crate::base::num::{Real, V3, V4};
use crate::sim::solver::folds::{LOWEST, SensedPoint, Sensor};
use crate::sim::solver::kernel::folding::*;
use crate::sim::solver::program::NONE;

figure! {
    /// The highest and the lowest reading of a [`Sensor`], which the first constant names. The second names a
    /// [`SensedPoint`]. Each frame has two quads of input: a point and a weight, then a direction and an offset. A frame
    /// whose weight is negative has no reading.
    RangeFold {
        most,
        least_negated,
        /// The most in a frame.
        pushes,
    }
}

#[inline(always)]
fn sensor<R>(node: &FoldedNode<R>) -> Sensor {
    Sensor::ALL[node.op.constants[0] as usize]
}

#[inline(always)]
fn sensed<R: Real>(node: &FoldedNode<R>, index: u32) -> V3<R> {
    node.point(index, SensedPoint::ALL[node.op.constants[1] as usize])
}

#[inline(always)]
fn length_error<R: Real>(link: V3<R>, length: R) -> R {
    (root(link.length_squared()) - length).abs()
}

#[inline(always)]
fn quad_squared<R: Real>(xyz: V3<R>, w: R) -> R {
    xyz.length_squared() + w * w
}

/// The least gap to a collider; [`LOWEST`] if all are removed. With `head`, it is that of the whole link from there.
#[inline(always)]
fn least_gap<R: Real>(node: &FoldedNode<R>, head: Option<V3<R>>, tail: V3<R>, radius: R) -> R {
    let mut depth = R::splat(LOWEST);
    for collider in node.colliders() {
        let Some(shape) = node.described(collider, node.frame) else { continue };
        depth = depth.at_least(match head {
            Some(head) if is_solid(collider) => -swept_gap([&shape, &shape], [head, tail], radius),
            Some(head) => (-gap(collider, &shape, head, radius)).at_least(-gap(collider, &shape, tail, radius)),
            None => -gap(collider, &shape, tail, radius),
        });
    }
    R::select(depth.gt(R::splat(LOWEST)), -depth, depth)
}

/// [`LOWEST`] where there is none.
#[inline(always)]
fn reading<R: Real>(node: &FoldedNode<R>, last: V4<R>) -> R {
    let (V4 { xyz: point, w: weight }, V4 { xyz: direction, w: offset }) = (node.input(0), node.input(1));
    let (op, at, none) = (node.op, sensed(node, node.op.node), R::splat(LOWEST));
    match sensor(node) {
        Sensor::Distance => root((at - point).length_squared()),
        Sensor::Along => (at - point).dot(direction),
        Sensor::Link => length_error(at - sensed(node, op.parent), offset),
        Sensor::Step => root((at - last.xyz).length_squared()) * weight,
        Sensor::Aim => {
            let (head, shortest) = (sensed(node, op.parent), R::splat(MICROMETRE_SQUARED));
            let (actual, ideal) = (at - head, direction + (point - head) * offset);
            let measurable = actual.length_squared().gt(shortest) & ideal.length_squared().gt(shortest);
            R::select(measurable, root((actual.unit() - ideal.unit()).length_squared()), none)
        }
        Sensor::Turn => {
            let now = node.swing();
            let apart = quad_squared(now.xyz - last.xyz, now.w - last.w);
            let opposed = quad_squared(now.xyz + last.xyz, now.w + last.w);
            root(R::select(opposed.lt(apart), opposed, apart))
        }
        Sensor::RotationLength => (root(quad_squared(node.swing().xyz, node.swing().w)) - R::splat(1.0)).abs(),
        Sensor::Pushes => node.pushes_of(op.node),
        Sensor::Guards => node.guards(),
        Sensor::Gap => least_gap(node, None, at, weight * node.radius_gain()),
        Sensor::LinkGap => least_gap(node, Some(sensed(node, op.parent)), at, weight * node.radius_gain()),
        Sensor::Stretch => {
            let from_particle = length_error(at - sensed(node, op.parent), offset);
            let from_node = length_error(at - node.parent(), offset);
            let excused = ((node.pushes_of(op.node) + node.pushes_of(op.parent)) * weight).gt(R::splat(0.0));
            R::select(excused, none, R::select(from_node.lt(from_particle), from_node, from_particle))
        }
    }
}

impl Folding for RangeFold {
    const SLOTS: u32 = 2;

    #[inline(always)]
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        let last = slots[1];
        let [most, least_negated, pushes, _] = words(&mut slots[0]);
        if node.op.joint != NONE {
            *pushes = pushes.at_least(node.pushes());
        }
        if node.has_reading() {
            let value = reading(node, last);
            *most = most.at_least(value);
            *least_negated = least_negated.at_least(R::select(value.gt(R::splat(LOWEST)), -value, value));
        }
    }

    #[inline(always)]
    fn remember<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        match sensor(node) {
            Sensor::Step => slots[1].xyz = sensed(node, node.op.node),
            Sensor::Turn => slots[1] = node.swing(),
            _ => {}
        }
    }
}
