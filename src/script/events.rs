//! The `colliders` and `events` of `lab.simulate`.

use super::arg::{Arg, Options};
use super::collider::ScriptCollider;
use super::names::{find_actor, joint_labels, selected};
use super::rig::{JOINT_KEYS, joint_change, require_a_change};
use super::timeline::ScriptClock;
use super::values::{NonNegative, Positive};
use crate::sim::plan::{Action, ColliderId, Event, NodeId, Plan};
use mlua::Result;

/// Reads `colliders`, `warm_up` and `events` into a plan that has its actors.
pub(super) fn read_scene(keys: &Options, timeline: &ScriptClock, plan: &mut Plan) -> Result<()> {
    let mut scene = EventTargets { plan, timeline, colliders: Vec::new(), switched: Vec::new() };
    for collider in keys.arg("colliders").one_or_many()? {
        scene.add_collider(&collider)?;
    }
    if let Some(steps) = keys.get("warm_up")? {
        scene.plan.events.push(Event { frame: 0, action: Action::WarmUp { steps, before_pose: false } });
    }
    for event in keys.or::<Vec<Arg>>("events", Vec::new())? {
        event.options(|keys| scene.read_event(keys))?;
    }
    scene.finish();
    Ok(())
}

struct EventTargets<'a> {
    plan: &'a mut Plan,
    timeline: &'a ScriptClock,
    colliders: Vec<ScriptCollider>,
    /// Each `add` and `remove`: its time, its collider, and whether it adds.
    switched: Vec<(f64, ColliderId, bool)>,
}

impl EventTargets<'_> {
    fn add_collider(&mut self, arg: &Arg) -> Result<usize> {
        let described: ScriptCollider = arg.read()?;
        let collider = described.in_scene(self.plan, self.timeline)?;
        if self.plan.colliders.iter().any(|other| other.name == collider.name) {
            return Err(arg.error(format!("the run already has a collider called `{}`", collider.name)));
        }
        self.plan.colliders.push(collider);
        self.colliders.push(described);
        Ok(self.colliders.len() - 1)
    }

    /// A collider by name, or as an object; one that the run lacks so far joins it.
    fn collider(&mut self, arg: &Arg) -> Result<ColliderId> {
        if !arg.value.is_string() {
            let described: ScriptCollider = arg.read()?;
            let known = self.colliders.iter().position(|known| known.is(&described));
            return known.map_or_else(|| self.add_collider(arg), Ok).map(ColliderId::Scene);
        }
        let mut names: Vec<_> = self.plan.collider_ids().map(|id| (self.plan.collider_name(id), id)).collect();
        // Of two namesakes, the scene's is meant.
        names.sort_by_key(|(_, id)| matches!(id, ColliderId::Own { .. }));
        arg.choice(&names.iter().map(|(name, id)| (name.as_str(), *id)).collect::<Vec<_>>())
    }

    fn time(&self, keys: &Options) -> Result<f64> {
        let time = match (keys.get("at")?, keys.get("frame")?) {
            (Some(NonNegative(time)), None) => Some(time).filter(|&time| self.timeline.covers(time)),
            (None, Some(frame)) => self.timeline.written_time(frame),
            _ => return Err(keys.error("give its time as either `at` (seconds) or `frame`")),
        };
        time.ok_or_else(|| keys.error("it comes after the run's end, so it would never happen"))
    }

    fn read_event(&mut self, keys: &Options) -> Result<()> {
        let time = self.time(keys)?;
        // A step of no length gives two frames one time, so a frame that was asked for is kept where it can be.
        let as_written = keys.get("frame")?.filter(|_| self.timeline.retime == Default::default());
        let frame = as_written.unwrap_or_else(|| self.timeline.frame_at(time));
        let actor = keys.arg("avatar").given().map(|name| find_actor(self.plan, name)).transpose()?;
        let actors = actor.map_or(0..self.plan.actors.len(), |actor| actor..actor + 1);

        let mut actions = Vec::new();
        if let Some(by) = keys.get("teleport")? {
            actions.extend(actors.clone().map(|actor| Action::Teleport { actor, by }));
        }
        if let Some(joints) = keys.arg("joints").given() {
            for event in joints.options(|keys| self.joint_changes(keys, actors, frame))? {
                if event.frame == frame { actions.push(event.action) } else { self.plan.events.push(event) }
            }
        }
        actions.extend(keys.get("rate")?.map(|Positive(hz)| Action::SetRate { hz }));
        for (key, enabled) in [("add", true), ("remove", false)] {
            for collider in keys.arg(key).one_or_many()? {
                let collider = self.collider(&collider)?;
                self.switched.push((time, collider, enabled));
                actions.push(Action::SetCollider { collider, enabled });
            }
        }
        let reset: Option<bool> = keys.get("reset")?;
        actions.extend((reset == Some(true)).then_some(Action::Reset { actor }));
        let before_pose = keys.or("before_pose", false)?;
        actions.extend(keys.get("warm_up")?.map(|steps| Action::WarmUp { steps, before_pose }));
        if let Some(Positive(seconds)) = keys.get("pause")? {
            actions.push(Action::Pause { frames: self.timeline.frame_at(time + seconds).saturating_sub(frame) });
        }
        keys.refuse_unknown_keys()?;
        if actions.is_empty() && reset.is_none() {
            return Err(keys.error(
                "it does nothing; give `teleport`, `reset`, `pause`, `warm_up`, `joints`, `rate`, `add` or `remove`",
            ));
        }
        // A retimed run may end before it.
        if frame <= self.timeline.clock.steps() {
            self.plan.events.extend(actions.into_iter().map(|action| Event { frame, action }));
        }
        Ok(())
    }

    /// The changes on frame `first` and, where a setting is a function of time, on each later frame that alters it.
    fn joint_changes(&self, keys: &Options, actors: std::ops::Range<usize>, first: u32) -> Result<Vec<Event>> {
        let joints = |actor: usize| {
            let labels = joint_labels(&self.plan.actors[actor].rig).into_iter();
            labels.map(move |(node, label)| (NodeId { actor, node }, self.plan.qualified(actor, &label)))
        };
        let found = selected(&keys.arg("bones"), "joint", &actors.flat_map(joints).collect::<Vec<_>>())?;
        let (varies, steps) =
            (JOINT_KEYS.map(|key| keys.arg(key).value.is_function()).contains(&true), self.timeline.clock.steps());
        require_a_change(keys, JOINT_KEYS.iter().all(|key| keys.arg(key).value.is_nil()))?;
        let (mut events, mut last) = (Vec::new(), None);
        for frame in first..=if varies { steps.max(first) } else { first } {
            let now = joint_change(|key| match keys.arg(key) {
                function if function.value.is_function() => {
                    let value = self.timeline.on_frame(&function, frame.min(steps) as usize)?;
                    value.given().cloned().ok_or_else(|| value.expected("the setting's value"))
                }
                // A constant is set once, so that a later event can change it.
                constant => Ok(if frame == first { constant } else { constant.with(mlua::Value::Nil) }),
            })?;
            let set = |joints: &[NodeId]| {
                let nodes = joints.iter().map(|joint| joint.node).collect();
                Event { frame, action: Action::SetJoints { actor: joints[0].actor, nodes, change: now } }
            };
            if last.replace(now) != Some(now) {
                events.extend(found.chunk_by(|a, b| a.actor == b.actor).map(set));
            }
        }
        Ok(events)
    }

    /// A collider whose first event adds it is absent until then.
    fn finish(mut self) {
        self.switched.sort_by(|a, b| a.1.cmp(&b.1).then(a.0.total_cmp(&b.0)));
        self.switched.dedup_by_key(|&mut (_, collider, _)| collider);
        for (_, collider, _) in self.switched.into_iter().filter(|&(_, _, adds)| adds) {
            match collider {
                ColliderId::Scene(index) => self.plan.colliders[index].enabled = false,
                ColliderId::Own { .. } => {
                    self.plan
                        .events
                        .insert(0, Event { frame: 0, action: Action::SetCollider { collider, enabled: false } });
                }
            }
        }
        self.plan.events.sort_by_key(|event| event.frame);
    }
}
