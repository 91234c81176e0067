//! Changes of clip, each with a fade from whatever was showing.

use super::tracks::own_weight;
use crate::avatar::rig::{Pose, Transform};
use crate::base::error::Result;
use crate::sim::plan::{Actor, ClipPlay, Poser};
use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

/// A clip that takes over from the one before.
#[derive(Clone, Debug)]
pub struct ClipChange {
    /// When it begins, in seconds.
    pub at: f64,
    /// How long it takes to show in full.
    pub fade: f64,
    /// Its time runs from `at`.
    pub play: ClipPlay,
}

impl ClipChange {
    /// How much of it shows at `time`.
    fn share(&self, time: f64) -> f64 {
        /// Rounding must not put a change that falls on a frame off until the next.
        const SAME_TIME: f64 = 1e-9;
        if time >= self.at + self.fade - SAME_TIME { 1.0 } else { ((time - self.at) / self.fade).max(0.0) }
    }
}

/// An actor's changes of clip, ready to be played.
pub(super) struct Playlist<'a> {
    base: &'a Actor,
    /// Each with the poser of the actor as it would be under that clip alone.
    changes: Vec<(&'a ClipChange, Poser<'a>)>,
    /// The expressions that some clip sets, and the script does not.
    expressions: BTreeSet<&'a String>,
}

impl<'a> Playlist<'a> {
    pub fn new(base: &'a Actor, changes: &'a [ClipChange]) -> Result<Self> {
        let poser = |change: &'a ClipChange| {
            let actor =
                Actor { clip: Some(change.play.clone()), nodes: base.nodes.clone(), ..Actor::new(base.rig.clone()) };
            Poser::of(Cow::Owned(actor)).map(|poser| (change, poser))
        };
        let plays = changes.iter().map(|change| &change.play).chain(base.clip.iter().filter(|_| !changes.is_empty()));
        let names = plays.flat_map(|play| play.clip.expressions.keys());
        let expressions = names.filter(|name| !base.expressions.contains_key(*name)).collect();
        Ok(Self { base, changes: changes.iter().map(poser).collect::<Result<_>>()?, expressions })
    }

    /// The pose and expression weights at the script's `time`. `first` is the pose under the first clip at `run_time`.
    pub fn frame(&self, frame: u32, [time, run_time]: [f64; 2], first: &Pose) -> (Pose, BTreeMap<String, f64>) {
        let own = |&name: &&String| (name.clone(), own_weight(self.base, name, frame, run_time));
        let (mut pose, mut weights): (Pose, BTreeMap<_, _>) =
            (first.clone(), self.expressions.iter().map(own).collect());
        let latest_in_full = self.changes.iter().rposition(|(change, _)| change.share(time) >= 1.0);
        for (change, poser) in &self.changes[latest_in_full.unwrap_or(0)..] {
            let (share, since) = (change.share(time), (time - change.at).max(0.0));
            if share <= 0.0 {
                continue;
            }
            pose.iter_mut().zip(poser.animated(frame, since)).for_each(|(local, to)| *local = mixed(*local, to, share));
            for (name, weight) in &mut weights {
                *weight = *weight * (1.0 - share) + change.play.weight(name, since).unwrap_or(0.0) * share;
            }
        }
        (pose, weights)
    }
}

fn mixed(from: Transform, to: Transform, share: f64) -> Transform {
    if share >= 1.0 || from == to {
        return to;
    }
    let rotation = from.rotation.slerp(to.rotation, share).normalize();
    Transform { translation: from.translation.lerp(to.translation, share), rotation, ..to }
}
