//! What every fold is given, and the state of an island's folds. Twin: `shaders/fold.wgsl`.

use super::Bundle;
use super::inputs::LaneShape;
use super::stages::nearest_offset;
use crate::avatar::rig::ShapeKind;
use crate::base::num::{Real, V3, V4};
use crate::sim::solver::folds::{Fold, FoldOp, LOWEST};
use crate::sim::solver::program::{ColliderOp, Island};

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

    /// Keeps what the next frame needs, on every frame of the run. Twin: `<name>_remember`, if there is one.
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
        V4::splat(self.bundle.program.inputs[self.op.rigid.at(self.frame as usize)]).xyz
    }

    /// Its hit radius; `None` if the springs did not step.
    #[inline(always)]
    pub fn radius(&self) -> Option<R> {
        let [.., radius] = self.bundle.program.inputs[self.op.rigid.at(self.frame as usize)];
        if radius >= 0.0 { Some(R::splat(radius) * self.gains[self.op.gain as usize]) } else { None }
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
                    let position = self.position(op.node as usize);
                    let node = FoldedNode { op, frame, position, bundle: self, gains: folds.gains };
                    op.fold.observe(&node, &mut folds.slots[op.slot as usize..]);
                }
            },
        );
    }
}
