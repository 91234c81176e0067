//! A run's pose as the stream that a VMC performer would send.

use super::tracks::own_weight;
use super::{as_facing, shifted, teleports};
use crate::avatar::rig::{HumanBone, Transform};
use crate::base::error::{Error, Result};
use crate::input::skeleton::Skeleton;
use crate::input::vmc::{Datagram, Encoder, EncoderOptions, Stream, StreamOrigin};
use crate::sim::plan::{Actor, Clock, NodeMotion, Plan, Poser};
use crate::trajectories::Trajectory;
use glam::DAffine3;

/// The most frames that are encoded at once: half an hour at 60 fps, which is about 600 MB of datagrams.
const MAX_PERFORMED_FRAMES: u32 = 108_000;

/// One of the plan's actors, frame by frame: its root, its humanoid and its expressions.
pub fn perform(plan: &Plan, actor: usize, options: EncoderOptions) -> Result<Stream> {
    if plan.actors[actor].rig.humanoid.is_empty() {
        return Err(Error::input("avatar", "VMC needs an avatar with a humanoid"));
    }
    if plan.clock.steps() > MAX_PERFORMED_FRAMES {
        return Err(Error::input("frames", format!("{MAX_PERFORMED_FRAMES} at most can be encoded as VMC")));
    }
    let (shifts, actor) = (teleports(plan, actor), &plan.actors[actor]);
    let (poser, skeleton) = (Poser::new(actor)?, Skeleton::new(&actor.rig)?);
    let (mut encoder, mut datagrams) = (Encoder::new(&skeleton, options, &plan.faults), Vec::new());
    let names = actor.expressions.keys().chain(actor.clip.iter().flat_map(|play| play.clip.expressions.keys()));
    for ((frame, time), shift) in (0..).zip(plan.clock.times()).zip(shifts) {
        let root = as_facing(actor, &skeleton, shifted(*actor.root.at(frame), shift));
        let weights = names.clone().map(|name| (name.clone(), own_weight(actor, name, frame, time))).collect();
        let sent = encoder.frame(time, &root, &poser.pose(frame, time), &weights);
        datagrams.extend(sent.into_iter().map(|bytes| Datagram::new(time, bytes)));
    }
    let mut stream = Stream::new(datagrams);
    stream.origin = StreamOrigin::Encoder(options.rotations);
    Ok(stream)
}

/// The plan in which `actor`, the avatar of a recorded run, moves as its `human:` rows did.
pub fn reenact(run: &Trajectory, mut actor: Actor) -> Result<Plan> {
    let row = |bone: HumanBone| run.bone(&format!("human:{}", bone.name()));
    let (Some(rotations), Some(hips)) = (&run.rotations, row(HumanBone::Hips)) else {
        return Err(Error::input(
            "bones",
            "a pose needs rotations and `human:` rows: write Parquet, with `--humanoid`",
        ));
    };
    let (rig, frames) = (actor.rig.clone(), 0..run.frames.len());
    let root = |index: usize| run.roots.first().map_or(DAffine3::IDENTITY, |roots| roots[index]);
    let skeleton = Skeleton::new(&rig)?;
    for (&bone, &node) in &rig.humanoid {
        let row = row(bone)
            .ok_or_else(|| Error::input("bones", format!("the avatar has a {}, and the run none", bone.name())))?;
        let local_position = |index| {
            let space = root(index) * actor.facing() * skeleton.rest_space(node);
            space.inverse().transform_point3(run.world[run.sample(index, row)].as_dvec3())
        };
        let translation = (row == hips).then(|| frames.clone().map(local_position).collect());
        let rotation = Some(frames.clone().map(|index| rotations[run.sample(index, row)].as_dquat()).collect());
        actor.nodes.insert(node, NodeMotion { translation, rotation, scale: None });
    }
    let parts = frames.map(|index| root(index).to_scale_rotation_translation());
    actor.root = parts.map(|(scale, rotation, translation)| Transform { translation, rotation, scale }).collect();
    actor.expressions =
        run.expressions.iter().map(|(name, weights)| (name.clone(), weights.iter().copied().collect())).collect();
    Ok(Plan::new(actor, Clock::Uneven(run.times.windows(2).map(|pair| pair[1] - pair[0]).collect())))
}
