//! Finding the same bone in two trajectories whose writers spell labels differently.

use super::{Bone, BoneKind, Label};
use std::collections::HashMap;
use std::hash::Hash;

/// For each row of `a`, the row of `b` that stands for the same bone. No row is used twice, and none is guessed.
pub fn pair_rows(a: &[Bone], b: &[Bone]) -> Vec<Option<usize>> {
    let mut pairs = vec![None; a.len()];
    pair_by(a, b, &mut pairs, |bone| Some(bone.label.clone()));
    pair_by(a, b, &mut pairs, |bone| {
        let (kind, node, name) = identity(bone);
        Some((kind as u8, node.or(bone.node)?, name))
    });
    pair_by(a, b, &mut pairs, |bone| {
        let (kind, node, _) = identity(bone);
        Some((kind as u8, node?))
    });
    pair_by(a, b, &mut pairs, |bone| {
        let (kind, _, name) = identity(bone);
        (!name.is_empty()).then_some((kind as u8, name))
    });
    pairs
}

/// What a label says, with the characters that the oracle and VRMMetalKit replace in a name replaced.
fn identity(bone: &Bone) -> (BoneKind, Option<usize>, String) {
    let Label { kind, node, name } = Label::parse(&bone.label);
    // VRMMetalKit's label for a node with no name.
    let unnamed = name.strip_prefix("node_").and_then(|index| index.parse().ok());
    (kind, node.or(unnamed), name.replace([',', '"', '\n', '\r'], "_"))
}

/// Pairs those rows that are still single and whose key no other single row on their side has.
fn pair_by<K: Hash + Eq>(a: &[Bone], b: &[Bone], pairs: &mut [Option<usize>], key: impl Fn(&Bone) -> Option<K>) {
    let mut taken = vec![false; b.len()];
    pairs.iter().flatten().for_each(|&row| taken[row] = true);
    let mut holders: HashMap<K, [Vec<usize>; 2]> = HashMap::new();
    let singles_of_a = (0..a.len()).filter(|&row| pairs[row].is_none()).map(|row| (0, row, &a[row]));
    let singles_of_b = (0..b.len()).filter(|&row| !taken[row]).map(|row| (1, row, &b[row]));
    for (side, row, bone) in singles_of_a.chain(singles_of_b) {
        if let Some(key) = key(bone) {
            holders.entry(key).or_default()[side].push(row);
        }
    }
    for [in_a, in_b] in holders.into_values() {
        if let ([row], [other]) = (&in_a[..], &in_b[..]) {
            pairs[*row] = Some(*other);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paired(a: &[&str], b: &[&str]) -> Vec<Option<usize>> {
        let bones = |labels: &[&str]| -> Vec<Bone> {
            labels.iter().map(|&label| Bone { label: label.into(), ..Bone::default() }).collect()
        };
        pair_rows(&bones(a), &bones(b))
    }

    #[test]
    fn the_oracles_labels_find_ours() {
        let ours = ["Hair", "3:Twin", "4:Twin", "5:", "a,\"b", "Hair.tail", "4:Twin.tail", "human:head", "head"];
        let oracle =
            ["9:head", "9.human:head", "4.tail:Twin", "2.tail:Hair", "6:a__b", "5:", "4:Twin", "3:Twin", "2:Hair"];
        assert_eq!(paired(&ours, &oracle), (0..9).rev().map(Some).collect::<Vec<_>>());
    }

    #[test]
    fn an_unnamed_node_is_found_by_its_index() {
        assert_eq!(paired(&["5:", "node_7"], &["2:node_7", "node_5"]), [Some(1), Some(0)]);
    }

    #[test]
    fn a_name_that_two_rows_share_is_not_guessed() {
        assert_eq!(paired(&["Twin", "Other"], &["3:Twin", "4:Twin"]), [None, None]);
    }
}
