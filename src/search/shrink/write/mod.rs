//! A flattened case as a script.

mod lua;
mod rig;
mod values;

pub(super) use values::Style;

use super::case::{Case, Take};
use crate::base::text::plain;
use crate::base::verdict::Verdict;
use crate::checks::Spec;
use crate::sim::plan::{Action, Actor, Clock, Event, NodeMotion, Plan, SceneCollider, Settings, Velocity};
use lua::Lua;
use serde_json::{Value, json};
use values::ValueWriter;

type Fields<'a> = Vec<(&'a str, Option<Lua>)>;

/// The keys whose values two runs often share, and that are then written once.
const SHARED_KEYS: [&str; 7] = ["avatars", "root", "nodes", "velocity", "force", "colliders", "events"];

/// The comment at the top of the script.
pub(super) fn header(verdict: &Verdict, is_cut_down: bool) -> String {
    let origin = match is_cut_down {
        true => "Cut down by `springlab shrink`. `springlab run` on this file fails",
        false => "The whole run, neither cut down nor tried again. It failed with",
    };
    let said = plain(&format!("{}: {}", verdict.kind, verdict.detail));
    format!("-- {origin}:\n-- {said}\n")
}

pub(super) fn script(case: &Case, style: Style) -> String {
    // Under `--engine`, a run that names none would go to that engine too.
    let own = case.runs.iter().any(|take| take.engine.is_some()).then(|| crate::sim::engine::OWN.to_owned());
    let named = |take: &Take| Take { engine: take.engine.clone().or(own.clone()), ..take.clone() };
    let mut runs: Vec<Fields> = case.runs.iter().map(|take| simulate(&named(take), style)).collect();
    let mut body = Vec::new();
    for key in ["avatar"].into_iter().chain(SHARED_KEYS) {
        let value = |fields: &Fields| fields.iter().find(|field| field.0 == key).and_then(|field| field.1.clone());
        let hoisted = runs.len() > 1 || key == "avatar";
        if let Some(shared) =
            value(&runs[0]).filter(|first| hoisted && runs.iter().all(|run| value(run).as_ref() == Some(first)))
        {
            body.extend(shared.lines(1, &format!("local {key} = "), ""));
            runs.iter_mut().flatten().filter(|field| field.0 == key).for_each(|field| field.1 = Some(Lua::code(key)));
        }
    }
    for (name, fields) in ["run", "other"].into_iter().zip(runs) {
        body.extend(Lua::fields(fields).passed_to("lab.simulate").lines(1, &format!("local {name} = "), ""));
    }
    body.extend(check(case.spec.as_ref()));
    let kind = case.spec.as_ref().map_or("lockstep", Spec::kind);
    format!(
        "local lab = require(\"springlab\")\n\nlab.scenario(\"shrunk: {kind}\", function()\n{}\nend)\n",
        body.join("\n")
    )
}

/// Backends are compared on every run, and a scenario needs some check of its own.
fn check(spec: Option<&Spec>) -> Vec<String> {
    let Some(spec) = spec else { return vec!["  lab.check.finite(run)".into()] };
    let kind = spec.kind();
    let mut options = json!(spec)[kind].take();
    // A script's check takes these from its run.
    options["settings"] = Value::Null;
    let mut options = Lua::from_json(&options, &json!(Spec::of_kind(kind))[kind]);
    if let (Lua::Table(_, fields), Some(key)) = (&mut options, spec.reference_key()) {
        fields.insert(0, (key.into(), Lua::code("other")));
    }
    match options.unless_empty() {
        Some(options) => options.lines(1, &format!("lab.check.{kind}(run, "), ")"),
        None => vec![format!("  lab.check.{kind}(run)")],
    }
}

fn simulate(Take { plan, engine }: &Take, style: Style) -> Fields<'static> {
    let values = &ValueWriter { style, clock: &plan.clock };
    let mut fields = match plan.actors.as_slice() {
        [only] => actor(values, only),
        several => {
            let named = |it: &Actor| {
                let partners = Lua::list(it.collides_with.iter().map(|&other| Lua::text(&several[other].name)));
                let head = [("name", Some(Lua::text(&it.name))), ("collides_with", partners.unless_empty())];
                Lua::fields(head.into_iter().chain(actor(values, it)))
            };
            vec![("avatars", Some(Lua::list(several.iter().map(named))))]
        }
    };
    let (settings, default) = (json!(plan.settings), json!(Settings::of(plan.settings.model)));
    let changed = |key| (key, (settings[key] != default[key]).then(|| Lua::from_json(&settings[key], &default[key])));
    fields.extend([
        ("colliders", Lua::list(plan.colliders.iter().map(|it| scene_collider(values, plan, it))).unless_empty()),
        ("events", Lua::list(plan.events.iter().map(|it| event(values, plan, it))).unless_empty()),
        ("model", Some(Lua::text(plan.settings.model.name()))),
        ("engine", engine.as_deref().map(Lua::text)),
        ("faults", Lua::list(plan.faults.iter().map(|fault| Lua::text(fault.name()))).unless_empty()),
    ]);
    fields.extend(["scale_radii", "scale_forces", "default_drag", "particle", "wind", "departures"].map(changed));
    fields.extend(["remedies", "step_rate", "pose_rate", "teleport_distance", "root_inertia"].map(changed));
    fields.extend(match &plan.clock {
        Clock::Steady { fps, steps } => [("fps", Some(Lua::number(*fps))), ("frames", Some(Lua::code(steps)))],
        Clock::Uneven(lengths) => [("dt", Some(Lua::list(lengths.iter().copied().map(Lua::number)))), ("frames", None)],
    });
    fields
}

fn actor(values: &ValueWriter, actor: &Actor) -> Fields<'static> {
    let roots = || actor.root.values().iter();
    let unless = |written: Lua, default: &[f64]| Some(written).filter(|written| *written != values.parts(default));
    let root = Lua::fields([
        ("position", unless(values.vectors(roots().map(|root| root.translation)), &[0.0; 3])),
        ("rotation", unless(values.rotations(roots().map(|root| root.rotation)), &[0.0, 0.0, 0.0, 1.0])),
        ("scale", unless(values.vectors(roots().map(|root| root.scale)), &[1.0; 3])),
    ]);
    let motion = |(&node, motion): (&usize, &NodeMotion)| {
        let tracks = Lua::fields([
            ("position", motion.translation.as_ref().map(|track| values.vectors(track.values().to_vec()))),
            ("rotation", motion.rotation.as_ref().map(|track| values.rotations(track.values().to_vec()))),
            ("scale", motion.scale.as_ref().map(|track| values.vectors(track.values().to_vec()))),
        ]);
        (Lua::key(&actor.rig.nodes[node].name), tracks)
    };
    let velocity = match &actor.velocity {
        Velocity::Unset => None,
        Velocity::Root => Some(Lua::text("root")),
        Velocity::Given(track) => Some(values.vectors(track.values().to_vec())),
    };
    let nodes = Lua::Table(String::new(), actor.nodes.iter().map(motion).collect());
    vec![
        ("avatar", Some(rig::rig(values, &actor.rig))),
        ("root", root.unless_empty()),
        ("nodes", nodes.unless_empty()),
        ("velocity", velocity),
        ("force", actor.force.as_ref().map(|track| values.vectors(track.values().to_vec()))),
    ]
}

fn label(plan: &Plan, actor: usize, node: usize) -> String {
    plan.qualified(actor, &plan.actors[actor].rig.nodes[node].name)
}

/// Patterns that match these labels and no other.
fn exactly(labels: impl Iterator<Item = String>) -> Lua {
    Lua::list(labels.map(|label| Lua::text(&format!("^{}$", regex::escape(&label)))))
}

fn scene_collider(values: &ValueWriter, plan: &Plan, collider: &SceneCollider) -> Lua {
    let node = collider.node.map(|id| Lua::text(&label(plan, id.actor, id.node)));
    let hits = collider.hits.as_ref().map(|hits| {
        exactly(hits.iter().map(|id| label(plan, id.actor, plan.actors[id.actor].rig.chains[id.chain].joints[0].node)))
    });
    let gauge = collider.gauge.then(|| Lua::code(true));
    values.collider(&collider.name, collider.shape.values(), vec![("node", node), ("hits", hits), ("gauge", gauge)])
}

fn event(values: &ValueWriter, plan: &Plan, &Event { frame, ref action }: &Event) -> Lua {
    let (key, value, actor) = match *action {
        Action::Teleport { actor, by } => ("teleport", values.parts(&by.to_array()), Some(actor)),
        Action::Reset { actor } => ("reset", Lua::code(true), actor),
        Action::Pause { frames } => {
            let paused = (frame..frame.saturating_add(frames).min(plan.clock.steps() + 1)).map(|frame| frame + 1);
            let seconds = paused.map(|next| plan.clock.step_length(next.min(plan.clock.steps()))).sum();
            ("pause", Lua::number(seconds), None)
        }
        Action::WarmUp { steps, .. } => ("warm_up", Lua::code(steps), None),
        Action::SetJoints { actor, ref nodes, change } => {
            let mut joints = Lua::from_json(&json!(change), &Value::Null);
            if let Lua::Table(_, fields) = &mut joints {
                fields.insert(0, ("bones".into(), exactly(nodes.iter().map(|&node| label(plan, actor, node)))));
            }
            ("joints", joints, None)
        }
        Action::SetRate { hz } => ("rate", Lua::number(hz), None),
        Action::SetCollider { collider, enabled } => {
            (if enabled { "add" } else { "remove" }, Lua::text(&plan.collider_name(collider)), None)
        }
    };
    Lua::fields([
        ("frame", Some(Lua::code(frame))),
        ("avatar", actor.filter(|_| plan.actors.len() > 1).map(|actor| Lua::text(&plan.actors[actor].name))),
        (key, Some(value)),
        ("before_pose", matches!(action, Action::WarmUp { before_pose: true, .. }).then(|| Lua::code(true))),
    ])
}
