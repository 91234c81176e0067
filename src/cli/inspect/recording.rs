//! What a VMC recording or capture holds, and how much of it an avatar uses.

use super::{Contents, line};
use crate::avatar::rig::{HumanBone, Rig};
use crate::input::vmc::{Rotations, Stream, StreamSummary, expression_name};
use serde_json::{Value, json};

pub(super) fn contents(stream: &Stream, avatar: Option<&Rig>) -> Contents {
    let (summary, rotations) = (StreamSummary::of(stream), stream.origin.rotations());
    let mut lines: Vec<String> = summary.to_string().lines().map(String::from).collect();
    let why = stream.origin.doubt(rotations).unwrap_or("as the recording states");
    let matters = avatar.map(|rig| Rotations::differ_on(rig, |bone| summary.bones.contains_key(&bone)).is_some());
    let effect = ["; both meanings move this avatar alike", "; the other meaning would move this avatar differently"];
    let effect = matters.map_or("", |matters| effect[usize::from(matters)]);
    lines.push(line("rotations", format!("{}, {why}{effect}", rotations.name())));

    let has_bone = |bone: &HumanBone| avatar.map(|rig| rig.humanoid.contains_key(bone));
    for (bone, degrees) in &summary.turns {
        let span = if *degrees < 0.05 { "never turns".into() } else { format!("turns up to {degrees:.1} degrees") };
        let used = has_bone(bone).map_or("", |has| if has { "; used" } else { "; the avatar lacks it" });
        lines.push(line("bone", format!("{}: {span}{used}", bone.name())));
    }
    let shown_as = |sent: &str| {
        avatar.map(|rig| {
            expression_name(sent, &rig.expressions, true).filter(|name| rig.expressions.iter().any(|it| it == name))
        })
    };
    for (sent, [low, high]) in &summary.ranges {
        let span = if low == high { format!("stays at {low:.2}") } else { format!("{low:.2} to {high:.2}") };
        let used = match shown_as(sent) {
            Some(Some(name)) => format!("; used as {name}"),
            Some(None) => "; not used, as the avatar has no such expression".into(),
            None => String::new(),
        };
        lines.push(line("expression", format!("{sent}: {span}{used}")));
    }

    let mut json = json!(summary);
    json["rotations"] = json!(rotations);
    if avatar.is_some() {
        let bones = Value::from_iter(summary.bones.keys().map(|bone| (bone.name(), has_bone(bone))));
        let expressions = Value::from_iter(summary.ranges.keys().map(|sent| (sent.as_str(), shown_as(sent).flatten())));
        json["used"] = json!({ "bones": bones, "expressions": expressions });
    }
    Contents { kind: "recording", json, lines }
}
