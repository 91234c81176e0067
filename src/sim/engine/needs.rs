//! What a plan needs of an engine.

use crate::avatar::rig::{Rig, Shape, Version};
use crate::base::fault::Subject;
use crate::sim::plan::{Action, Kernel, Plan};
use glam::DVec3;

/// Whether a plan uses a feature.
type Uses = fn(&Plan) -> bool;

/// The features that an adapter may declare: each name, what it is, and whether a plan uses it.
pub const FEATURES: [(&str, &str, Uses); 12] = [
    ("vrm0", "VRM 0.x avatars", |plan| rigs(plan).any(|rig| rig.version == Version::Vrm0)),
    ("colliders", "sphere and capsule colliders", |plan| shapes(plan).next().is_some()),
    ("extended_colliders", "plane and inside colliders", |plan| shapes(plan).any(|it| it.solid().is_none())),
    ("center", "center nodes", |plan| rigs(plan).flat_map(|rig| &rig.chains).any(|chain| chain.center.is_some())),
    ("scale", "scaled nodes", is_scaled),
    ("scale_radii", "radii that follow a scale", |plan| plan.settings.scale_radii && is_scaled(plan)),
    ("scale_forces", "forces that follow a scale", |plan| plan.settings.scale_forces && is_scaled(plan)),
    ("set_joints", "changing joints in mid-run", |plan| acts(plan, |it| matches!(it, Action::SetJoints { .. }))),
    // The specification lets an engine ignore a file's limits, and authors want to see that; see `ignored_limits`.
    (LIMITS, "joint limits", |plan| {
        plan.settings.obeys_limits() && rigs(plan).any(|rig| rig.has_limits() && rig.source.0.is_none())
    }),
    ("force", "an external force", |plan| {
        plan.settings.model.traits().follows_specification && plan.actors.iter().any(|it| it.force.is_some())
    }),
    ("pause", "pausing", |plan| acts(plan, |it| matches!(it, Action::Pause { .. }))),
    ("particle", "the particle model", |plan| plan.settings.model.traits().kernel == Kernel::Particle),
];

/// The feature of an engine that reads springs from a glTF file with no VRM around them. No plan needs it.
pub const BARE_FILES: &str = "bare_files";

const LIMITS: &str = "limits";

/// What to say when an avatar's file has limits that the model obeys and an engine with these features does not.
pub fn ignored_limits(plan: &Plan, supported: &[String]) -> Option<String> {
    let ignored =
        plan.settings.obeys_limits() && rigs(plan).any(Rig::has_limits) && !supported.iter().any(|it| it == LIMITS);
    ignored.then(|| format!("the avatar has joint limits, and the engine does not declare `{LIMITS}`"))
}

fn rigs(plan: &Plan) -> impl Iterator<Item = &Rig> {
    plan.actors.iter().map(|actor| &*actor.rig)
}

fn acts(plan: &Plan, is: fn(&Action) -> bool) -> bool {
    plan.events.iter().any(|event| is(&event.action))
}

/// The colliders that act on some chain.
fn shapes(plan: &Plan) -> impl Iterator<Item = &Shape> {
    let own = rigs(plan).flat_map(|rig| {
        let groups = rig.chains.iter().flat_map(|chain| &chain.groups);
        groups.flat_map(|&group| &rig.groups[group].colliders).map(|&collider| &rig.colliders[collider].shape)
    });
    own.chain(plan.colliders.iter().filter(|collider| !collider.gauge).map(|collider| collider.shape.at(0)))
}

fn is_scaled(plan: &Plan) -> bool {
    plan.scales().any(|scale| !scale.abs_diff_eq(DVec3::ONE, 1e-5))
}

/// The first thing that `plan` needs and that an engine with these features lacks, or that no adapter can be sent.
pub fn lacking(plan: &Plan, supported: &[String]) -> Option<String> {
    let undeclared = FEATURES.iter().find(|(name, _, uses)| !supported.iter().any(|it| it == name) && uses(plan));
    let in_solver = |subject| {
        matches!(subject, Subject::Particle | Subject::Vrm | Subject::Springs | Subject::Gpu | Subject::Harness)
    };
    if let Some((name, what, _)) = undeclared {
        Some(format!("{what} (`{name}`)"))
    } else if rigs(plan).all(|rig| rig.joint_count() == 0) {
        Some("a run with no springs, which would test the lab alone".into())
    } else if let Some(fault) = plan.faults.iter().find(|fault| in_solver(fault.subject())) {
        Some(format!("the fault `{fault}`, which is in the lab's own solvers"))
    } else if let Some(remedy) = plan.settings.remedies.first() {
        Some(format!("the remedy `{remedy}`, which is in the lab's own solvers"))
    } else if plan.settings.root_inertia.is_some_and(|share| share != 1.0) {
        Some("`root_inertia`, which is in the lab's own solvers".into())
    } else if plan.actors.iter().any(|actor| !actor.collides_with.is_empty())
        || (plan.actors.len() > 1 && plan.colliders.iter().any(|collider| collider.node.is_some()))
    {
        Some("colliders that act across avatars, as the protocol carries one avatar at a time".into())
    } else if plan.colliders.iter().any(|it| !it.enabled) || acts(plan, |it| matches!(it, Action::SetCollider { .. })) {
        Some("adding or removing colliders in mid-run, as they travel in the avatar's file".into())
    } else {
        None
    }
}
