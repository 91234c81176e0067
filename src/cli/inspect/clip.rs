//! What a clip holds.

use super::{Contents, line, names_or_none};
use crate::input::clip::Clip;
use serde_json::{Value, json};

pub(super) fn contents(clip: &Clip) -> Contents {
    let bones: Vec<&str> = clip.rotations.keys().map(|bone| bone.name()).collect();
    let expressions: Vec<&str> = clip.expressions.keys().map(String::as_str).collect();
    let ends = clip.hips.as_ref().and_then(|keys| keys.0.first().zip(keys.0.last()));
    let travel = ends.map(|(first, last)| first.1.distance(last.1));
    let hips = travel
        .map_or("stay at rest".into(), |travel| format!("move, and end {travel:.2} hip heights from where they start"));
    let mut lines = vec![
        line("length", format!("{:.3} s", clip.duration)),
        line("hips", hips),
        line("bones", format!("{}: {}", bones.len(), names_or_none(&bones))),
        line("expressions", names_or_none(&expressions)),
    ];
    lines.extend(clip.warnings.iter().map(|warning| line("warning", warning)));
    let keys: Value = clip.rotations.iter().map(|(bone, keys)| (bone.name(), keys.0.len())).collect();
    let json = json!({
        "seconds": clip.duration,
        "hips_travel": travel,
        "bones": keys,
        "expressions": expressions,
        "warnings": clip.warnings,
    });
    Contents { kind: "clip", json, lines }
}
