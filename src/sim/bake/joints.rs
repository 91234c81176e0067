//! The numbers that the kernels read of one joint.

use super::fixed_step::Retuned;
use super::links::Link;
use super::scene::Assembly;
use super::timeline::TUNED_RATE;
use super::world::{Posed, World};
use crate::avatar::rig::{JointParams, Limit, LimitRange};
use crate::base::fault::Fault;
use crate::sim::plan::{Departure, Kernel, Remedy};
use crate::sim::solver::program::JointOp;
use glam::{DMat3, DQuat, DVec3, DVec4};

/// A link shorter than this, in metres, has no direction.
pub const NO_LENGTH: f64 = 1e-9;

/// A link's geometry, in its node's frame.
#[derive(Clone, Copy, Default)]
pub struct LinkGeometry {
    axis: DVec3,
    /// In the node's units or, under `length_fixed`, in metres.
    length: f64,
    /// The point to which the kernel's general path measures.
    reach: DVec3,
    /// Where a reset puts the tail, if that is not along `axis`.
    start: DVec3,
}

impl LinkGeometry {
    pub fn measure(scene: &Assembly, posed: &Posed, link: &Link) -> Self {
        let own = if link.is_root() { DVec3::ZERO } else { posed.locals[link.tail].translation };
        let between = scene.upward(link.tail).take_while(|&node| node != link.node).skip(1);
        let tail = between.fold(own, |point, node| posed.locals[node].matrix().transform_point3(point));
        // three-vrm and UniVRM take the axis from the tail's own translation, even where the chain skips nodes.
        let bone = if scene.traits.root_particles { tail } else { own };
        let reach = if scene.departs(Departure::SkippedNodesUnmeasured) { own } else { tail };
        let mut geometry = match bone.length() {
            length if length < NO_LENGTH => Self { axis: DVec3::Y, length: 0.0, reach, start: tail },
            length => Self { axis: bone / length, length, reach, start: tail },
        };
        if scene.departs(Departure::LengthFixed) {
            geometry.length = (reach * posed.axis_scales(link.tail)).length();
        }
        if scene.departs(Departure::TailsStartScaledTwice) {
            geometry.start = tail * posed.axis_scales(link.tail);
        }
        geometry
    }
}

fn force_scale(scene: &Assembly, posed: &Posed, link: &Link) -> f64 {
    posed.scale(link.node, scene.plan.settings.scale_forces && !scene.has(Fault::ForcesIgnoreScale))
}

/// What `fixed-step` makes of a link's settings, if it is on.
fn retuned(world: &World, posed: &Posed, link: &Link, geometry: &LinkGeometry, rate: f64) -> Retuned {
    let (scene, params) = (world.scene, world.params[link.entry]);
    let params = JointParams { drag: if scene.has(Fault::DragIgnored) { 0.0 } else { params.drag }, ..params };
    if !scene.plan.settings.is_remedied(Remedy::FixedStep) {
        return Retuned::unchanged(&params);
    }
    let metres = match scene.departs(Departure::LengthFixed) {
        true => geometry.length,
        false => posed.matrices[link.node].transform_vector3(geometry.reach).length(),
    };
    Retuned::new(&params, metres / force_scale(scene, posed, link), rate)
}

/// See [`JointOp::extras`].
pub fn extra_quads(
    world: &World,
    posed: &Posed,
    link: &Link,
    geometry: &LinkGeometry,
    rate: f64,
) -> [DVec4; JointOp::EXTRAS_WIDTH] {
    let (scene, retuned) = (world.scene, retuned(world, posed, link, geometry, rate));
    let [frame, bounds] = link.limit(scene).map_or([DVec4::ZERO; 2], |limit| limit_quads(scene, limit, geometry.axis));
    [frame, bounds, geometry.start.extend(force_scale(scene, posed, link) * retuned.force_scale)]
}

fn limit_quads(scene: &Assembly, mut limit: Limit, axis: DVec3) -> [DVec4; 2] {
    let (mut angle, mut yaw) = limit.range.angles();
    if scene.has(Fault::LimitRotationIgnored) {
        limit.rotation = DQuat::IDENTITY;
    }
    if scene.has(Fault::LimitAngleHalved) {
        angle /= 2.0;
    }
    if scene.has(Fault::HingeNotFlattened) && matches!(limit.range, LimitRange::Hinge { .. }) {
        yaw = Some(LimitRange::MAX_YAW);
    }
    let ((sine, cosine), (yaw_sine, yaw_cosine)) = (libm::sincos(angle), libm::sincos(yaw.unwrap_or(0.0)));
    [DVec4::from(limit.frame(axis)).normalize(), DVec4::new(cosine, sine, yaw_cosine, yaw_sine)]
}

/// `direction` taken into a center's space by a quaternion that is read from the matrix as if it had no scale, and
/// brought back by the matrix itself. With a scale that quaternion is not of unit length, and so is no rotation.
fn skewed(direction: DVec3, center: DMat3) -> DVec3 {
    let m = center.inverse();
    let diagonal = DVec3::new(m.x_axis.x, m.y_axis.y, m.z_axis.z);
    let twist = DVec3::new(m.y_axis.z - m.z_axis.y, m.z_axis.x - m.x_axis.z, m.x_axis.y - m.y_axis.x);
    let trace = diagonal.element_sum();
    // Each is four times the quaternion's largest part, times the quaternion.
    let (mut xyz, mut w, mut largest) = (twist, 1.0 + trace, 1.0 + trace);
    if trace <= 0.0 {
        let axis = diagonal.max_position();
        (xyz, w, largest) = (m.col(axis) + m.row(axis), twist[axis], 1.0 + 2.0 * diagonal[axis] - trace);
        xyz[axis] = largest;
    }
    let across = xyz.cross(direction);
    let turned = direction + (across * w + xyz.cross(across)) / (2.0 * largest);
    (center * turned).normalize_or_zero() * direction.length()
}

/// See [`JointOp::spring`].
pub fn spring_quads(
    world: &World,
    posed: &Posed,
    link: &Link,
    geometry: &LinkGeometry,
    rate: f64,
) -> [DVec4; JointOp::WIDTH] {
    let (scene, mut params) = (world.scene, world.params[link.entry]);
    let Retuned { drag, force_scale: for_rate, follow } = retuned(world, posed, link, geometry, rate);
    let (settings, force_scale) = (&scene.plan.settings, force_scale(scene, posed, link) * for_rate);
    let LinkGeometry { axis, length, reach, .. } = *geometry;
    let inverse_length = if length < NO_LENGTH { 0.0 } else { 1.0 / length };
    if scene.has(Fault::StiffnessClamped) {
        params.stiffness = params.stiffness.min(1.0);
    }
    match scene.traits.kernel {
        Kernel::Particle => {
            let direction = params.gravity_direction;
            params.gravity_direction =
                if direction.length() <= 0.001 { DVec3::NEG_Y } else { direction / direction.length() };
            if settings.particle.stiffness_follows_rate {
                let left = (1.0 - 0.15 * params.stiffness).max(0.0);
                params.stiffness = (1.0 - libm::pow(left, TUNED_RATE / rate)) / 0.15;
            }
        }
        Kernel::Vrm => {
            params.stiffness *= force_scale;
            if scene.departs(Departure::GravityDirectionNormalised) {
                params.gravity_direction = params.gravity_direction.normalize_or_zero();
            }
            let center = scene.chains[scene.entries[link.entry].chain].center;
            if let Some(center) = center.filter(|_| scene.departs(Departure::ForcesInCenterUnits)) {
                params.stiffness *= posed.scale(center, true);
                params.gravity *= posed.scale(center, true);
            }
            if let Some(center) = center.filter(|_| scene.departs(Departure::GravitySkewedByCenter)) {
                params.gravity_direction = skewed(params.gravity_direction, posed.matrices[center].matrix3);
            }
            if let Some(center) = center
                && scene.has(Fault::GravityInCenterSpace)
            {
                params.gravity_direction =
                    posed.matrices[center].matrix3 * params.gravity_direction / posed.scale(center, true);
            }
        }
    }
    let gravity = params.gravity * force_scale * if scene.has(Fault::GravityTimesG) { 9.8 } else { 1.0 };
    let radius = world.hit_radius(posed, link, scene.scales_radii());
    [
        axis.extend(length),
        params.gravity_direction.extend(inverse_length),
        DVec4::new(params.stiffness, drag, gravity, radius),
        reach.extend(follow),
    ]
}
