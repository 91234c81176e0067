//! Humanoid bones and expressions.

use super::Entry;
use super::loader::Loader;
use crate::avatar::rig::{ExpressionOverride, ExpressionRule, HumanBone, OVERRIDDEN};
use crate::base::error::Result;
use serde::Deserialize;
use std::collections::BTreeSet;

/// Each preset expression's VRM 1.0 name, and its 0.x name as VMC spells it.
pub const EXPRESSION_PRESETS: [(&str, &str); 18] = [
    ("happy", "Joy"),
    ("angry", "Angry"),
    ("sad", "Sorrow"),
    ("relaxed", "Fun"),
    ("surprised", "Surprised"),
    ("aa", "A"),
    ("ih", "I"),
    ("ou", "U"),
    ("ee", "E"),
    ("oh", "O"),
    ("blink", "Blink"),
    ("blinkLeft", "Blink_L"),
    ("blinkRight", "Blink_R"),
    ("lookUp", "LookUp"),
    ("lookDown", "LookDown"),
    ("lookLeft", "LookLeft"),
    ("lookRight", "LookRight"),
    ("neutral", "Neutral"),
];

const SKIPPED: &str = "the bone is skipped";

impl Loader<'_> {
    pub(super) fn humanoid_v1(&mut self, bones: &Entry) -> Result<()> {
        // Files from before the final 1.0 still have the thumbs of 0.x.
        let old_thumbs = bones.get("leftThumbIntermediate").exists() || bones.get("rightThumbIntermediate").exists();
        let from_name = if old_thumbs { HumanBone::from_old_name } else { HumanBone::from_name };
        for (name, entry) in bones.members()?.into_iter().filter(|(_, entry)| entry.exists()) {
            let node = self.node(&entry.get("node"), SKIPPED)?;
            self.human_bone(&entry, from_name(name), node)?;
        }
        Ok(())
    }

    pub(super) fn humanoid_v0(&mut self, bones: &Entry) -> Result<()> {
        for entry in bones.items()? {
            let node = self.optional_node(&entry.get("node"), SKIPPED)?;
            self.human_bone(&entry, entry.get("bone").text().and_then(HumanBone::from_old_name), node)?;
        }
        Ok(())
    }

    fn human_bone(&mut self, entry: &Entry, bone: Option<HumanBone>, node: Option<usize>) -> Result<()> {
        match (bone, node) {
            (_, None) => Ok(()),
            (None, _) => self.invalid(entry, "this is not a humanoid bone", SKIPPED),
            (Some(bone), _) if self.rig.humanoid.contains_key(&bone) => {
                self.invalid(entry, format!("`{}` is given twice", bone.name()), "the first stands")
            }
            (Some(bone), Some(node)) => {
                self.rig.humanoid.insert(bone, node);
                Ok(())
            }
        }
    }

    pub(super) fn expressions_v1(&mut self, expressions: &Entry) -> Result<()> {
        let members = [expressions.get("preset").members()?, expressions.get("custom").members()?].concat();
        self.set_expressions(members.iter().map(|(name, entry)| (*name, entry)))
    }

    pub(super) fn expressions_v0(&mut self, groups: &Entry) -> Result<()> {
        let preset = |old: &str| EXPRESSION_PRESETS.iter().find(|names| names.1.eq_ignore_ascii_case(old));
        let groups = groups.items()?;
        self.set_expressions(groups.iter().filter_map(|group| {
            let name = group.get("name").text();
            // 0.x has no preset for surprise, so avatars carry it as a custom expression.
            let surprised = name.filter(|name| name.eq_ignore_ascii_case("surprised")).and_then(preset);
            let name = group.get("presetName").text().and_then(preset).or(surprised).map(|names| names.0).or(name);
            name.map(|name| (name, group))
        }))
    }

    /// Of two expressions with one name, the first stands.
    fn set_expressions<'e>(&mut self, entries: impl Iterator<Item = (&'e str, &'e Entry<'e>)>) -> Result<()> {
        let mut seen = BTreeSet::new();
        for (name, entry) in entries.filter(|(name, _)| seen.insert(*name)) {
            self.rig.expressions.push(name.into());
            let rule = self.expression_rule(entry)?;
            self.rig.expression_rules.extend((rule != ExpressionRule::default()).then(|| (name.to_owned(), rule)));
        }
        Ok(())
    }

    fn expression_rule(&mut self, entry: &Entry) -> Result<ExpressionRule> {
        let binary = entry.get("isBinary").flag();
        if binary.is_err() {
            self.invalid(entry.get("isBinary"), "it is neither true nor false", "it is read as false")?;
        }
        let mut rule = ExpressionRule { binary: binary.unwrap_or_default(), ..ExpressionRule::default() };
        for ((key, _), how) in OVERRIDDEN.into_iter().zip(&mut rule.overrides) {
            match entry.get(key).value().map(ExpressionOverride::deserialize) {
                Some(Ok(given)) => *how = given,
                Some(Err(_)) => self.invalid(entry.get(key), "it is not none, block or blend", "it is read as none")?,
                None => {}
            }
        }
        Ok(rule)
    }
}
