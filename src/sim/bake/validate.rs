//! What a plan must satisfy before it is baked. Plans also come from files, so nothing is taken on trust.

use crate::avatar::rig::{Hierarchy, Rig};
use crate::base::error::{Error, Result};
use crate::sim::plan::{Action, Clock, ColliderId, MAX_FRAMES, Plan, Remedy, Settings};
use std::fmt::Display;

/// The most joints in a run, over all its avatars.
pub const MAX_JOINTS: usize = 20_000;
/// The most rows (bones, and colliders) times steps in a run: about 2 GiB of trajectory. A file may have as many.
const MAX_SAMPLES: f64 = crate::base::table::MAX_ROWS as f64;
/// The most nodes times frames that a run poses.
const MAX_POSES: f64 = 500e6;
/// The most pairs of a joint and a collider that acts on it.
const MAX_PAIRS: usize = 5_000_000;
/// The highest substep rate, in hertz.
const MAX_RATE: f64 = 100_000.0;

fn require(holds: bool, place: impl Display, cause: impl Display) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::input(place, cause)) }
}

fn exists(index: usize, count: usize, what: &str, place: impl Display) -> Result<()> {
    require(index < count, place, format_args!("there is no {what} {index}"))
}

/// Checks that every index in `plan` is valid and that it is within the limits. Numbers are checked as they are baked.
pub fn validate(plan: &Plan) -> Result<()> {
    require(!plan.actors.is_empty(), "actors", "a run needs an avatar")?;
    for actor in &plan.actors {
        rig(&actor.rig).map_err(|error| error.within(&actor.name))?;
        actor.nodes.keys().try_for_each(|&node| exists(node, actor.rig.nodes.len(), "node", &actor.name))?;
        actor.collides_with.iter().try_for_each(|&other| exists(other, plan.actors.len(), "avatar", &actor.name))?;
    }
    clock(&plan.clock)?;
    colliders(plan)?;
    events(plan)?;
    remedies(&plan.settings)?;
    check_size(plan)
}

fn rig(rig: &Rig) -> Result<()> {
    Hierarchy::new(rig)?;
    let node = |index: usize, place: &str| exists(index, rig.nodes.len(), "node", place);
    rig.humanoid.iter().try_for_each(|(bone, &index)| node(index, bone.name()))?;
    rig.constraints.iter().try_for_each(|constraint| node(constraint.node.max(constraint.source), "constraints"))?;
    rig.colliders.iter().try_for_each(|collider| node(collider.node, &collider.name))?;
    for group in &rig.groups {
        group.colliders.iter().try_for_each(|&index| exists(index, rig.colliders.len(), "collider", "groups"))?;
    }
    for chain in &rig.chains {
        chain
            .joints
            .iter()
            .map(|joint| joint.node)
            .chain(chain.center)
            .try_for_each(|index| node(index, &chain.name))?;
        chain.groups.iter().try_for_each(|&index| exists(index, rig.groups.len(), "collider group", &chain.name))?;
        for pair in chain.joints.windows(2) {
            let (head, tail) = (pair[0].node, pair[1].node);
            let cause = format_args!("`{}` is not below `{}`", rig.nodes[tail].name, rig.nodes[head].name);
            require(rig.ancestors(tail).any(|above| above == head), &chain.name, cause)?;
        }
    }
    Ok(())
}

fn clock(clock: &Clock) -> Result<()> {
    let steps = clock.steps();
    require(steps <= MAX_FRAMES, "frames", format_args!("the run has {steps}; the limit is {MAX_FRAMES}"))?;
    match clock {
        Clock::Steady { fps, .. } => require((1e-3..=1e6).contains(fps), "fps", "it must lie from 0.001 to 1,000,000"),
        Clock::Uneven(lengths) => (1..).zip(lengths).try_for_each(|(frame, length): (u32, _)| {
            require((0.0..=1e3).contains(length), format_args!("frame {frame}"), "its step must last from 0 to 1,000 s")
        }),
    }
}

fn colliders(plan: &Plan) -> Result<()> {
    for collider in &plan.colliders {
        let (name, kinds) = (&collider.name, collider.shape.map(|shape| (shape.kind(), shape.is_inside())));
        require(kinds.values().iter().all(|kind| kind == kinds.at(0)), name, "its kind of shape changes")?;
        if let Some(id) = collider.node {
            exists(id.actor, plan.actors.len(), "avatar", name)?;
            exists(id.node, plan.actors[id.actor].rig.nodes.len(), "node", name)?;
        }
        for id in collider.hits.iter().flatten() {
            exists(id.actor, plan.actors.len(), "avatar", name)?;
            exists(id.chain, plan.actors[id.actor].rig.chains.len(), "chain", name)?;
        }
    }
    Ok(())
}

fn rate(hz: f64, place: impl Display) -> Result<()> {
    require((1.0..=MAX_RATE).contains(&hz), place, format_args!("the substep rate must lie from 1 to {MAX_RATE} Hz"))
}

fn remedies(settings: &Settings) -> Result<()> {
    let belongs = |key: &str, value: Option<f64>, remedy: Remedy| {
        let cause = format_args!("it is a setting of `{remedy}`, which is not among the `remedies`");
        require(value.is_none() || settings.remedies.contains(&remedy), key, cause)
    };
    for (key, hz) in [("step_rate", settings.step_rate), ("pose_rate", settings.pose_rate)] {
        belongs(key, hz, Remedy::FixedStep)?;
        require(
            hz.is_none_or(|hz| (1.0..=MAX_RATE).contains(&hz)),
            key,
            format_args!("it must lie from 1 to {MAX_RATE} Hz"),
        )?;
    }
    belongs("teleport_distance", settings.teleport_distance, Remedy::TeleportReset)?;
    require(settings.teleport_distance.is_none_or(|metres| metres > 0.0), "teleport_distance", "it must be above 0")?;
    require(
        settings.root_inertia.is_none_or(|share| (0.0..=1.0).contains(&share)),
        "root_inertia",
        "it must lie from 0 to 1",
    )
}

fn events(plan: &Plan) -> Result<()> {
    rate(plan.settings.particle.rate, "rate")?;
    require(plan.settings.particle.max_substeps != Some(0), "max_substeps", "it must be at least 1")?;
    for event in &plan.events {
        let place = format!("the {} on frame {}", event.action.label(), event.frame);
        require(
            event.frame <= plan.clock.steps(),
            &place,
            format_args!("the run ends on frame {}", plan.clock.steps()),
        )?;
        let rig = |actor: usize| exists(actor, plan.actors.len(), "avatar", &place).map(|()| &plan.actors[actor].rig);
        match event.action {
            Action::Teleport { actor, .. } | Action::Reset { actor: Some(actor) } => rig(actor).map(drop)?,
            Action::SetJoints { actor, ref nodes, .. } => {
                let count = rig(actor)?.nodes.len();
                nodes.iter().try_for_each(|&node| exists(node, count, "node", &place))?;
            }
            Action::SetCollider { collider: ColliderId::Own { actor, collider }, .. } => {
                exists(collider, rig(actor)?.colliders.len(), "collider", &place)?;
            }
            Action::SetCollider { collider: ColliderId::Scene(index), .. } => {
                exists(index, plan.colliders.len(), "collider", &place)?;
            }
            Action::SetRate { hz } => rate(hz, &place)?,
            Action::Reset { actor: None } | Action::Pause { .. } | Action::WarmUp { .. } => {}
        }
    }
    Ok(())
}

/// Refuses a plan that is too large. It needs none of its motion.
pub fn check_size(plan: &Plan) -> Result<()> {
    let total = |count: &dyn Fn(&Rig) -> usize| plan.actors.iter().map(|actor| count(&actor.rig)).sum::<usize>();
    let joints = total(&Rig::joint_count);
    require(joints <= MAX_JOINTS, "joints", format_args!("the run has {joints}; the limit is {MAX_JOINTS}"))?;

    let colliders = plan.colliders.len() + total(&|rig| rig.colliders.len());
    let listed =
        |rig: &Rig, groups: &[usize]| groups.iter().map(|&group| rig.groups[group].colliders.len()).sum::<usize>();
    let shared =
        if plan.actors.iter().all(|actor| actor.collides_with.is_empty()) { plan.colliders.len() } else { colliders };
    let pairs =
        total(&|rig| rig.chains.iter().map(|chain| chain.links() * (listed(rig, &chain.groups) + shared)).sum());
    let cause = format_args!("joints meet {pairs} colliders in each step; the limit is {MAX_PAIRS}");
    require(pairs <= MAX_PAIRS, "colliders", cause)?;

    let (frames, mut warm_up, mut hz) = (f64::from(plan.clock.steps()) + 1.0, 0.0, plan.settings.substep_rate());
    for event in &plan.events {
        match event.action {
            Action::WarmUp { steps, .. } => warm_up += f64::from(steps),
            Action::SetRate { hz: later } => hz = hz.map(|hz| hz.max(later)),
            _ => {}
        }
    }
    let lengths = || (1..=plan.clock.steps()).map(|frame| plan.clock.step_length(frame));
    let due = |hz: f64| lengths().map(|seconds| (seconds * hz).min(plan.settings.particle.most_substeps(hz))).sum();
    let (substeps, mut posed): (f64, _) = (hz.map_or(0.0, due), frames);
    // There each substep has a pose of its own.
    if let Some(hz) = hz.filter(|_| plan.settings.is_remedied(Remedy::FixedStep)) {
        (posed, warm_up) = (frames + substeps, warm_up * (lengths().fold(1.0 / 60.0, f64::max) * hz).ceil());
    }
    let poses = posed * total(&|rig| rig.nodes.len()) as f64;
    require(poses <= MAX_POSES, "frames", format_args!("nodes times frames is {poses}; the limit is {MAX_POSES}"))?;
    let rows = plan.rows_in_a_frame();
    let samples = ((posed + warm_up) * (rows + colliders + 1) as f64).max(substeps * (colliders + 1) as f64);
    let cause = format_args!("bones and colliders times steps is {samples:.0}; the limit is {MAX_SAMPLES}");
    require(samples <= MAX_SAMPLES, "frames", cause)
}
