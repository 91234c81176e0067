//! A frame that is worth watching, and what is to blame on it.

use super::exhibit::Attachment;
use super::record::{Ghost, RunRecord};
use crate::base::verdict::{COLLIDER, Verdict};
use crate::trajectories::Trajectory;
use serde::{Deserialize, Serialize};

/// A frame of one of a scenario's runs, or of a run that is made only to be shown.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Moment {
    /// The run, as an index into the scenario's.
    pub run: Option<usize>,
    /// The frame.
    pub frame: Option<u32>,
    /// The bone to mark.
    pub bone: Option<String>,
    /// The name of the collider to mark.
    pub collider: Option<String>,
    /// What the run is compared with.
    pub ghost: Option<Ghost>,
    /// A run that is none of the scenario's, so that no baseline or history knows of it. `report::condense` lets it go.
    #[serde(skip)]
    pub own_run: Option<Box<RunRecord>>,
    /// That run as the 3D player reads it.
    pub scene: Option<Attachment>,
}

impl Moment {
    /// The worst of `verdict`, which judged `trajectory`. It has no run yet.
    pub fn of(verdict: &Verdict, trajectory: &Trajectory) -> Self {
        let (frame, bone) = (verdict.worst_frame(), verdict.bone.clone());
        Self { frame, bone, collider: blamed_collider(verdict, trajectory), ..Self::default() }
    }

    /// The worst of `verdict`, which judged a run that is none of the scenario's.
    pub fn in_own_run(verdict: &Verdict, run: RunRecord) -> Self {
        let moment = run.trajectory.as_ref().map(|trajectory| Self::of(verdict, trajectory)).unwrap_or_default();
        Self { own_run: Some(Box::new(run)), ..moment }
    }
}

/// The name of the collider that `verdict` blames, or else of the one that pushed its worst bone on its worst frame.
pub fn blamed_collider(verdict: &Verdict, run: &Trajectory) -> Option<String> {
    let pusher = || {
        let sample = run.sample(run.frame_index(verdict.worst_frame()?)?, run.bone(verdict.bone.as_ref()?)?);
        Some(run.contacts.as_ref()?[sample]).filter(|contact| contact.count > 0).map(|it| it.collider as usize)
    };
    let index = verdict.figures.get(COLLIDER).map(|&index| index as usize).or_else(pusher)?;
    Some(run.colliders.as_ref()?.paths.get(index)?.name.clone())
}
