//! What a row's label says, in our spelling or the three-vrm oracle's.

use super::BoneKind;

/// A label taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Label<'a> {
    pub kind: BoneKind,
    /// The glTF node, where the label has its index.
    pub node: Option<usize>,
    /// The node's name; for a `human:` row, the humanoid bone's.
    pub name: &'a str,
}

impl<'a> Label<'a> {
    /// Ours are `Hair`, `12:Hair`, `End.tail` and `human:hips`; the oracle's `12:Hair`, `16.tail:End` and `2.human:hips`.
    pub fn parse(label: &'a str) -> Self {
        let index = |text: &str| text.parse().ok().filter(|_| text.bytes().all(|byte| byte.is_ascii_digit()));
        let (front, name) = label.split_once(':').unwrap_or(("", label));
        for (suffix, kind) in [(".tail", BoneKind::Tail), (".human", BoneKind::Human)] {
            if let Some(node) = front.strip_suffix(suffix).and_then(index) {
                return Self { kind, node: Some(node), name };
            }
        }
        if front == "human" {
            return Self { kind: BoneKind::Human, node: None, name };
        }
        // With several actors the label starts with the actor's name, which keeps their bones apart.
        if front.ends_with("/human") {
            return Self { kind: BoneKind::Human, node: None, name: label };
        }
        let node = index(front);
        let name = if node.is_some() { name } else { label };
        match name.strip_suffix(".tail") {
            Some(name) => Self { kind: BoneKind::Tail, node, name },
            None => Self { kind: BoneKind::Spring, node, name },
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use BoneKind::{Human, Spring, Tail};

    #[test]
    fn both_spellings_give_kind_node_and_name() {
        for (label, kind, node, name) in [
            ("Hair", Spring, None, "Hair"),
            ("rig:Hair", Spring, None, "rig:Hair"),
            ("12:rig:Hair", Spring, Some(12), "rig:Hair"),
            ("12:", Spring, Some(12), ""),
            ("End.tail", Tail, None, "End"),
            ("16:End.tail", Tail, Some(16), "End"),
            ("16.tail:End", Tail, Some(16), "End"),
            ("human:hips", Human, None, "hips"),
            ("2.human:hips", Human, Some(2), "hips"),
        ] {
            assert_eq!(Label::parse(label), Label { kind, node, name });
        }
    }
}
