//! Twin: `shaders/folds/beyond.wgsl`.

use crate::base::num::{Affine, Real, V3, V4};
use crate::sim::solver::folds::LOWEST;
use crate::sim::solver::kernel::folding::*;

figure! {
    /// The sine of the angle by which a node's link lies beyond its limit; negative within it. The constants are 1 for a
    /// cone, and the squared chord past which a link has swung. Each frame has three quads of input: the link's bind
    /// direction and a weight, which is negative if the frame is not judged; the rotation into limit space; and the cosines
    /// and sines of the limit's angle and yaw.
    BeyondFold {
        most,
        /// Over the frames on which it has swung.
        most_while_swung,
    }
}

#[inline(always)]
fn rotated<R: Real>(direction: V3<R>, rotation: V4<R>) -> V3<R> {
    let (x, y, z) = (V3::splat([1.0, 0.0, 0.0]), V3::splat([0.0, 1.0, 0.0]), V3::splat([0.0, 0.0, 1.0]));
    Affine { x, y, z, position: x }.turned(rotation).linear(direction)
}

/// The sine of one angle less another, held at 1 or -1 past a right angle.
#[inline(always)]
fn sine_past<R: Real>([cosine, sine]: [R; 2], [bound_cosine, bound_sine]: [R; 2]) -> R {
    let far = R::select(cosine.lt(bound_cosine), R::splat(1.0), R::splat(-1.0));
    let is_near = (cosine * bound_cosine + sine * bound_sine).gt(R::splat(0.0));
    R::select(is_near, sine * bound_cosine - cosine * bound_sine, far)
}

impl Folding for BeyondFold {
    #[inline(always)]
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        if !node.has_reading() {
            return;
        }
        let ([most, most_while_swung, ..], [is_cone, swung_squared, ..]) = (words(&mut slots[0]), node.op.constants);
        let (axis, bounds) = (node.input(0).xyz, node.input(2));
        let link = rotated(axis, node.swing()).unit();
        let (V3 { x, y, z }, angle) = (rotated(link, node.input(1)), [bounds.xyz.x, bounds.xyz.y]);
        let beyond = if is_cone == 1.0 {
            sine_past([y, root(x * x + z * z)], angle)
        } else {
            let (across, factor) = (y * y + z * z, (y * y + z * z).inverse_sqrt());
            let pitched = sine_past([y * factor, z.abs() * factor], angle);
            pitched.at_least(sine_past([across * factor, x.abs()], [bounds.xyz.z, bounds.w]))
        };
        *most = most.at_least(beyond);
        let has_swung = (link - axis).length_squared().gt(R::splat(swung_squared));
        *most_while_swung = most_while_swung.at_least(R::select(has_swung, beyond, R::splat(LOWEST)));
    }
}
