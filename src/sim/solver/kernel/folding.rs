//! What every fold is given, and the state of an island's folds. Twin: `shaders/fold.wgsl`.

use super::Bundle;
use super::inputs::LaneShape;
use super::stages::nearest_offset;
use crate::avatar::rig::ShapeKind;
use crate::base::num::{Real, V3, V4};
use crate::sim::solver::folds::{Fold, FoldOp, LOWEST, SensedPoint};
use crate::sim::solver::program::{ColliderOp, Island, NONE};

/// The square of the shortest link that has a direction, and of the stillest third of a window.
pub const MICROMETRE_SQUARED: f32 = 1e-12;

/// Declares a fold, as the words of its figure in their order. A word that got no value is `None`.
macro_rules! figure {
    ($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $word:ident,)* }) => {
        $(#[$doc])*
        pub struct $name { $($(#[$about])* pub $word: Option<f64>,)* }

        impl From<$crate::sim::solver::folds::FoldWords> for $name {
            fn from(words: $crate::sim::solver::folds::FoldWords) -> Self {
                let [$($word,)* ..] = $crate::sim::solver::folds::values(words);
                Self { $($word,)* }
            }
        }
    };
}
pub(super) use figure;

/// A fold's kernel. Its first slot starts at [`LOWEST`], and the others at zero.
pub trait Folding {
    /// Its quads of state.
    const SLOTS: u32 = 1;
    /// Whether it reads the node's rigid position or hit radius.
    const READS_RIGID: bool = false;

    /// Takes in a frame of the window. Twin: `<name>_add`.
    fn add<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]);

    /// Keeps what the next frame needs, from the frame before the window. Twin: `<name>_remember`, if there is one.
    #[inline(always)]
    fn remember<R: Real>(_: &FoldedNode<R>, _: &mut [V4<R>]) {}

    /// What it came to, once every frame is folded. Twin: `<name>_figure`, if there is one.
    fn figure<R: Real>(_: &FoldOp, slots: &[V4<R>]) -> V4<R> {
        slots[0]
    }

    #[inline(always)]
    fn observe<R: Real>(node: &FoldedNode<R>, slots: &mut [V4<R>]) {
        if (node.op.first..node.op.end).contains(&node.frame) {
            Self::add(node, slots);
        }
        Self::remember(node, slots);
    }
}

#[inline(always)]
pub fn quad<R>([x, y, z, w]: [R; 4]) -> V4<R> {
    V4 { xyz: V3 { x, y, z }, w }
}

#[inline(always)]
pub fn words<R>(V4 { xyz: V3 { x, y, z }, w }: &mut V4<R>) -> [&mut R; 4] {
    [x, y, z, w]
}

#[inline(always)]
pub fn root<R: Real>(squared: R) -> R {
    squared * squared.inverse_sqrt()
}

/// From a ball of `radius` at `point` to the collider's surface; negative on the forbidden side.
#[inline(always)]
pub fn gap<R: Real>(op: &ColliderOp, shape: &LaneShape<R>, point: V3<R>, radius: R) -> R {
    let offset = nearest_offset(op.kind, shape, point);
    match op.kind {
        ShapeKind::Plane => offset.dot(shape.span) - radius,
        ShapeKind::Sphere | ShapeKind::Capsule => {
            let outside = root(offset.length_squared()) - shape.radius;
            (if op.inside { -outside } else { outside }) - radius
        }
    }
}

/// The least [`gap`] to a solid on the way from `from` to `to`, seen from the collider as it ends up.
#[inline(always)]
pub fn swept_gap<R: Real>([before, after]: [&LaneShape<R>; 2], [from, to]: [V3<R>; 2], radius: R) -> R {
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

/// Whether a collider keeps joints out of a sphere or a capsule.
#[inline(always)]
pub fn is_solid(op: &ColliderOp) -> bool {
    matches!(op.kind, ShapeKind::Sphere | ShapeKind::Capsule) && !op.inside
}

/// A fold's node on one frame.
pub struct FoldedNode<'a, R> {
    pub op: &'a FoldOp,
    pub frame: u32,
    pub position: V3<R>,
    bundle: &'a Bundle<'a, R>,
    gains: &'a [R],
}

impl<R: Real> FoldedNode<'_, R> {
    #[inline(always)]
    pub fn parent(&self) -> V3<R> {
        self.bundle.position(self.op.parent as usize)
    }

    /// See [`FoldOp::rigid`].
    #[inline(always)]
    pub fn rigid(&self) -> V3<R> {
        self.input(0).xyz
    }

    /// One of this frame's quads of [`FoldOp::rigid`].
    #[inline(always)]
    pub fn input(&self, quad: usize) -> V4<R> {
        V4::splat(self.bundle.program.inputs[self.op.rigid.at(self.frame as usize) + quad])
    }

    /// False where the last word of the first quad is negative.
    #[inline(always)]
    pub fn has_reading(&self) -> bool {
        self.bundle.program.inputs[self.op.rigid.at(self.frame as usize)][3] >= 0.0
    }

    /// The rotation that its joint adds.
    #[inline(always)]
    pub fn swing(&self) -> V4<R> {
        self.bundle.swings[self.op.node as usize]
    }

    /// A point of any of the island's nodes. One with no particle stands for its own.
    #[inline(always)]
    pub fn point(&self, node: u32, which: SensedPoint) -> V3<R> {
        let (bundle, joint) = (self.bundle, self.bundle.island.nodes[node as usize].particle);
        if which == SensedPoint::Node || joint == NONE {
            return bundle.position(node as usize);
        }
        let tail = &bundle.tails[joint as usize];
        let kept = if which == SensedPoint::Particle { tail.position } else { tail.previous };
        bundle.out_of_center(bundle.island.joints[joint as usize].center, kept).snapped()
    }

    /// How often any of the island's nodes was pushed in this frame.
    #[inline(always)]
    pub fn pushes_of(&self, node: u32) -> R {
        let joint = self.bundle.island.nodes[node as usize].particle;
        if joint == NONE { R::splat(0.0) } else { self.bundle.tails[joint as usize].contacts }
    }

    /// How often a guard repaired it in this frame.
    #[inline(always)]
    pub fn guards(&self) -> R {
        if self.op.joint == NONE { R::splat(0.0) } else { self.bundle.tails[self.op.joint as usize].guards }
    }

    /// What multiplies its hit radius in this world.
    #[inline(always)]
    pub fn radius_gain(&self) -> R {
        self.gains[self.op.gain as usize]
    }

    /// Its hit radius; `None` if the springs did not step.
    #[inline(always)]
    pub fn radius(&self) -> Option<R> {
        if self.has_reading() { Some(self.input(0).w * self.radius_gain()) } else { None }
    }

    /// How often it was pushed in this frame.
    #[inline(always)]
    pub fn pushes(&self) -> R {
        self.bundle.tails[self.op.joint as usize].contacts
    }

    /// The island's collider that last pushed it in this frame, or -1.
    #[inline(always)]
    pub fn pusher(&self) -> R {
        let tail = &self.bundle.tails[self.op.joint as usize];
        R::select(tail.contacts.gt(R::splat(0.0)), tail.last_collider, R::splat(-1.0))
    }

    /// The colliders that it is measured against.
    #[inline(always)]
    pub fn colliders(&self) -> &[ColliderOp] {
        &self.bundle.island.fold_hits[self.op.first_hit as usize..self.op.end_hit as usize]
    }

    /// A collider as the scenario describes it on `frame`; `None` while it is removed.
    #[inline(always)]
    pub fn described(&self, collider: &ColliderOp, frame: u32) -> Option<LaneShape<R>> {
        let quads = &self.bundle.program.inputs[collider.shape.at(frame as usize)..][..ColliderOp::WIDTH];
        let (a, b) = (V4::<R>::splat(quads[0]), V4::splat(quads[1]));
        let radius = a.w * self.gains[collider.gain as usize];
        if quads[1][3] < 0.0 { None } else { Some(LaneShape { point: a.xyz, radius, span: b.xyz, inverse_span: b.w }) }
    }
}

/// The state of an island's folds.
pub struct Folds<'g, R> {
    slots: Vec<V4<R>>,
    gains: &'g [R],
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
        op.fold.figure(op, &self.slots[op.slot as usize..])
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
                    if frame + 1 < op.first || frame >= op.end {
                        continue;
                    }
                    let position = self.position(op.node as usize);
                    let node = FoldedNode { op, frame, position, bundle: self, gains: folds.gains };
                    op.fold.observe(&node, &mut folds.slots[op.slot as usize..]);
                }
            },
        );
    }
}
