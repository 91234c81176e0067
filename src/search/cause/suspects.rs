//! Everything that an engine is suspected of, and sets of those.

use super::slips;
use crate::avatar::named;
use crate::avatar::rig::Rig;
use crate::avatar::vrm::LoadOptions;
use crate::base::fault::{Fault, Faults, Subject};
use crate::sim::plan::{Departure, Plan, Settings};
use std::fmt::{self, Debug, Display};
use std::sync::Arc;

/// One thing that an engine may do otherwise than the model.
#[derive(Clone)]
pub(super) struct Suspect {
    /// What follows "behaves as if".
    clause: String,
    /// The departure, fault or setting that switches it on, if there is one.
    name: Option<&'static str>,
    /// Whether it reads the avatar's file again, and so must come before any edit of the rig.
    rereads: bool,
    edit: Arc<dyn Fn(&mut Plan) + Send + Sync>,
}

impl Suspect {
    pub fn new(clause: impl Into<String>, edit: impl Fn(&mut Plan) + Send + Sync + 'static) -> Self {
        Self { clause: clause.into(), name: None, rereads: false, edit: Arc::new(edit) }
    }

    fn named(self, name: &'static str) -> Self {
        Self { name: Some(name), ..self }
    }

    /// Every suspect that needs no figure, for a plan with these settings. Those that have a name come first.
    pub fn all(settings: &Settings) -> impl Iterator<Item = Self> {
        let departures = Self::departures(settings);
        let scaling = [
            Self::new("collider and hit radii grow with their scale", |plan| plan.settings.scale_radii = true)
                .named("scale_radii"),
            Self::new("stiffness and gravity grow with their scale", |plan| plan.settings.scale_forces = true)
                .named("scale_forces"),
        ];
        let faults = Fault::ALL.iter().filter_map(|&fault| Self::fault(fault));
        departures.chain(scaling).chain(faults).chain([0.0, 0.4, 0.5, 1.0].map(Self::default_drag)).chain(slips::all())
    }

    /// Each departure switched the other way than these settings have it.
    pub fn departures(settings: &Settings) -> impl Iterator<Item = Self> {
        Departure::ALL.iter().map(|&it| Self::departure(it, !settings.departs(it)))
    }

    pub fn departure(departure: Departure, on: bool) -> Self {
        let clause = format!("{}{}", if on { "" } else { "it were not so that " }, departure.description());
        Self::new(clause, move |plan| plan.settings.departures.extend([(departure, on)])).named(departure.name())
    }

    /// `None` for a fault that an engine cannot have, or that leaves the motion to chance.
    fn fault(fault: Fault) -> Option<Self> {
        let (first, rest) = fault.description().trim_end_matches('.').split_at(1);
        let clause = first.to_lowercase() + rest;
        let in_springs = matches!(fault.subject(), Subject::Vrm | Subject::Springs);
        let suspect = match fault.subject() {
            Subject::Loader => {
                let edit = move |plan: &mut Plan| reread(plan, plan.settings.default_drag, &fault.into());
                Self { rereads: true, ..Self::new(clause, edit) }
            }
            _ if in_springs || matches!(fault, Fault::PhysicsOff | Fault::SpringsSeeLastPose) => {
                Self::new(clause, move |plan| plan.faults.extend([fault]))
            }
            _ => return None,
        };
        Some(suspect.named(fault.name()))
    }

    fn default_drag(drag: f64) -> Self {
        let edit = move |plan: &mut Plan| reread(plan, drag, &Faults::default());
        Self {
            rereads: true,
            ..Self::new(format!("a joint that gives no drag has {drag}"), edit).named("default_drag")
        }
    }
}

/// Loads again each rig that is still as its file has it.
fn reread(plan: &mut Plan, default_drag: f64, faults: &Faults) {
    let usual = LoadOptions { default_drag: plan.settings.default_drag, ..LoadOptions::default() };
    let options = LoadOptions { default_drag, faults: faults.clone(), ..LoadOptions::default() };
    let again = |rig: &Rig| {
        let source = rig.source.0.as_ref()?;
        let changed = named::with_source(source, &options).ok().filter(|read| read != rig)?;
        (named::with_source(source, &usual).ok()? == *rig).then_some(changed)
    };
    for actor in &mut plan.actors {
        if let Some(rig) = again(&actor.rig) {
            (actor.rig, plan.settings.default_drag) = (rig.into(), default_drag);
        }
    }
}

/// Suspects that act together. As text it is `behaves as if ...`.
#[derive(Clone, Default)]
pub struct Cause(Vec<Suspect>);

impl Cause {
    /// Whether it is the model as it stands.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// How many suspects it has.
    pub fn parts(&self) -> usize {
        self.0.len()
    }

    /// The departures, faults and settings among its suspects. A slip has no name.
    pub fn names(&self) -> Vec<&'static str> {
        self.0.iter().filter_map(|suspect| suspect.name).collect()
    }

    /// The suspects that `known` lacks.
    pub fn beyond(&self, known: &Self) -> Self {
        Self(self.0.iter().filter(|suspect| !known.has(suspect)).cloned().collect())
    }

    /// The plan that the lab's own solver runs as the engine runs `plan`.
    pub fn applied_to(&self, plan: &Plan) -> Plan {
        let (mut plan, (early, late)): (_, (Vec<_>, Vec<_>)) = (plan.clone(), self.0.iter().partition(|it| it.rereads));
        early.into_iter().chain(late).for_each(|suspect: &Suspect| (suspect.edit)(&mut plan));
        plan
    }

    pub(super) fn has(&self, suspect: &Suspect) -> bool {
        self.0.iter().any(|known| known.clause == suspect.clause)
    }

    pub(super) fn and(&self, more: impl IntoIterator<Item = Suspect>) -> Self {
        Self(self.0.iter().cloned().chain(more).collect())
    }
}

impl Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let said = |Suspect { clause, name, .. }: &Suspect| match name {
            Some(name) => format!("{clause} (`{name}`)"),
            None => clause.clone(),
        };
        write!(f, "behaves as if {}", Vec::from_iter(self.0.iter().map(said)).join(", and as if "))
    }
}

impl Debug for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
