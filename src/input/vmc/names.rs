//! What bones and expressions are called on the wire.

use super::Fate;
use crate::avatar::rig::HumanBone;
use crate::avatar::vrm::EXPRESSION_PRESETS;

/// What becomes of a name that is no bone's. `LastBone` only marks the end of Unity's list, and real senders send it.
pub(super) fn not_a_bone(name: &str) -> Fate {
    if name == "LastBone" { Fate::Unused } else { Fate::UnknownBone }
}

/// Unity's name for `bone`.
pub(super) fn wire_bone(bone: HumanBone) -> String {
    let (first, rest) = bone.old_name().split_at(1);
    first.to_uppercase() + rest
}

/// Whether `name` is a preset expression of VRM 1.0.
pub fn is_preset(name: &str) -> bool {
    EXPRESSION_PRESETS.iter().any(|&(new, _)| new == name)
}

/// The 0.x name of a preset; any other name as it is.
pub(super) fn old_expression(name: &str) -> &str {
    EXPRESSION_PRESETS.iter().find(|&&(new, _)| new == name).map_or(name, |&(_, old)| old)
}

/// The preset or `custom` expression that a sender means by `sent`: an exact match, or else one in another letter case.
pub fn expression<'a>(sent: &str, custom: &'a [String], old_names: bool) -> Option<&'a str> {
    let old = EXPRESSION_PRESETS.into_iter().filter(|_| old_names).map(|(new, old)| (old, new));
    let own = EXPRESSION_PRESETS.into_iter().map(|(new, _)| new).chain(custom.iter().map(String::as_str));
    let mut spellings = old.chain(own.map(|name| (name, name)));
    let exact = spellings.clone().find(|&(spelling, _)| spelling == sent);
    exact.or_else(|| spellings.find(|(spelling, _)| spelling.eq_ignore_ascii_case(sent))).map(|(_, name)| name)
}
