//! Which joint of a skeleton is which humanoid bone.

use crate::avatar::rig::{HumanBone, Rig};
use std::collections::BTreeMap;

/// The joint of each humanoid bone that the skeleton has. The hips are always there.
pub(super) type Bones = BTreeMap<HumanBone, usize>;

/// Each sided bone's names in the common rigs, the surest first. A name that an earlier bone has taken is passed over,
/// which is how `shoulder`, `leg` and `foot` get the meaning that their rig gives them.
const LIMBS: [(&str, &[&str]); 9] = [
    ("LowerLeg", &["lowerleg", "lowleg", "shin", "calf", "knee", "leg"]),
    ("UpperLeg", &["upperleg", "upleg", "thigh", "leg", "hip"]),
    ("Foot", &["ankle", "foot"]),
    ("Toes", &["toes", "toebase", "toe", "toe0", "ball", "foot"]),
    ("UpperArm", &["upperarm", "uparm", "arm", "shldr", "shoulder"]),
    ("Shoulder", &["collar", "clavicle", "shoulder"]),
    ("LowerArm", &["lowerarm", "lowarm", "forearm", "elbow"]),
    ("Hand", &["wrist", "hand"]),
    ("Eye", &["eye"]),
];
const MAIN_LIMBS: [&str; 4] = ["UpperLeg", "LowerLeg", "UpperArm", "LowerArm"];
const HIPS: [&str; 3] = ["hips", "hip", "pelvis"];
/// The most prefixes that are tried.
const MOST_PREFIXES: usize = 16;
/// Rigify calls everything from the hips to the head `spine`, and hangs the arms on the fourth.
const RIGIFY_CHEST: usize = 3;

/// The joints, under the prefix such as `mixamorig` or `DEF-` that names the most bones. The error is its cause.
pub(super) fn humanoid(skeleton: &Rig) -> Result<Bones, String> {
    let plain = |name: &str| {
        let own = name.rsplit([':', '|']).next().unwrap_or_default();
        own.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
    };
    let names: Vec<String> = skeleton.nodes.iter().map(|node| plain(&node.name)).collect();
    let mut prefixes = Vec::new();
    let found = names.iter().filter_map(|name| HIPS.iter().chain(&["spine"]).find_map(|end| name.strip_suffix(end)));
    for prefix in found.chain([""]) {
        if prefixes.len() < MOST_PREFIXES && !prefixes.contains(&prefix) {
            prefixes.push(prefix);
        }
    }
    // Of a whole Rigify rig, these are the bones that move the mesh.
    prefixes.sort_by_key(|&prefix| prefix != "def");
    let readings = prefixes.into_iter().filter_map(|prefix| JointNames::new(skeleton, &names, prefix).bones());
    readings.min_by_key(|bones| std::cmp::Reverse(bones.len())).ok_or_else(|| {
        let named = skeleton.nodes.iter().map(|joint| joint.name.as_str()).filter(|name| !name.is_empty());
        let seen = Vec::from_iter(named.take(8)).join(", ");
        let seen = if seen.is_empty() { "the joints have no names".into() } else { format!("the joints begin {seen}") };
        format!("no arm or leg has a CMU, Mixamo, Rigify, VRM, Unity or Unreal name; {seen}")
    })
}

/// The arm and leg bones that no joint was found for.
pub(super) fn missing_limbs(bones: &Bones) -> Vec<&'static str> {
    let missing = HumanBone::ALL.iter().filter(|bone| !bones.contains_key(bone)).map(|bone| bone.name());
    missing.filter(|name| MAIN_LIMBS.iter().any(|limb| name.ends_with(limb))).collect()
}

/// One reading of a skeleton's names: in lower case, and without punctuation or one prefix.
struct JointNames<'a> {
    skeleton: &'a Rig,
    names: Vec<&'a str>,
    /// The first joint of each name, one that had the prefix if there is any.
    joints: BTreeMap<&'a str, usize>,
    bones: Bones,
}

impl<'a> JointNames<'a> {
    fn new(skeleton: &'a Rig, whole: &'a [String], prefix: &str) -> Self {
        // VRoid has `J_Bip_C_Hips` beside `J_Bip_L_Hand`.
        let prefixes = [prefix, prefix.strip_suffix('c').unwrap_or(prefix)];
        let strip = |name: &'a String| prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name);
        let names: Vec<&str> = whole.iter().map(strip).collect();
        let mut order: Vec<usize> = (0..names.len()).collect();
        order.sort_by_key(|&joint| names[joint].len() == whole[joint].len());
        let joints = order.into_iter().rev().map(|joint| (names[joint], joint)).collect();
        Self { skeleton, names, joints, bones: Bones::new() }
    }

    /// `None` if there is no arm or leg.
    fn bones(mut self) -> Option<Bones> {
        for side in ["left", "right"] {
            for (bone, aliases) in LIMBS {
                self.map(&format!("{side}{bone}"), aliases.iter().find_map(|alias| self.sided(side, alias)));
            }
        }
        if missing_limbs(&self.bones).len() == 2 * MAIN_LIMBS.len() {
            return None;
        }
        self.trunk()?;
        self.map("jaw", self.free("jaw"));
        for side in ["left", "right"] {
            for (number, finger) in ["thumb", "index", "middle", "ring", "little"].into_iter().enumerate() {
                for (segment, joint) in segments(finger).into_iter().zip(self.finger(side, finger, number)) {
                    self.map(&format!("{side}{finger}{segment}"), joint);
                }
            }
        }
        Some(self.bones)
    }

    fn is_free(&self, joint: usize) -> bool {
        !self.bones.values().any(|&taken| taken == joint)
    }

    fn map(&mut self, bone: &str, joint: Option<usize>) {
        let joint = joint.filter(|&joint| self.is_free(joint));
        self.bones.extend(HumanBone::from_name(bone).zip(joint));
    }

    fn free(&self, name: &str) -> Option<usize> {
        self.joints.get(name).copied().filter(|&joint| self.is_free(joint))
    }

    fn sided(&self, side: &str, part: &str) -> Option<usize> {
        let spellings = [side, &side[..1]].map(|side| [format!("{side}{part}"), format!("{part}{side}")]);
        spellings.as_flattened().iter().find_map(|name| self.free(name))
    }

    /// The lowest joint that is above all those of `bones` that were found.
    fn fork(&self, bones: &[HumanBone]) -> Option<usize> {
        let joints: Vec<usize> = bones.iter().filter_map(|bone| self.bones.get(bone).copied()).collect();
        let is_above =
            |&above: &usize| joints.iter().all(|&joint| self.skeleton.ancestors(joint).any(|it| it == above));
        self.skeleton.ancestors(*joints.first()?).find(is_above)
    }

    fn trunk(&mut self) -> Option<()> {
        use HumanBone::*;
        let (skeleton, shoulders) = (self.skeleton, self.fork(&[LeftUpperArm, RightUpperArm]));
        let rigify = self.free("spine").filter(|_| self.free("spine001").is_some());
        let hips = HIPS.iter().find_map(|name| self.free(name)).or(rigify);
        let hips = hips.or_else(|| self.fork(&[LeftUpperLeg, RightUpperLeg, LeftUpperArm, RightUpperArm]));
        let hips = hips.or(Some(0)).filter(|&joint| self.is_free(joint))?;
        let mut neck = ["neck", "neck1", "neck01", "necktwist01", "necklower"].iter().find_map(|name| self.free(name));
        let mut head = self.free("head");
        if neck.is_none() {
            let next = |&joint: &usize| {
                let is_next =
                    |&it: &usize| skeleton.nodes[it].parent == Some(joint) && self.names[it].starts_with("spine");
                (0..self.names.len()).find(is_next)
            };
            let column: Vec<usize> = std::iter::successors(Some(hips), next).collect();
            let chest = column.iter().position(|&joint| Some(joint) == shoulders).unwrap_or(RIGIFY_CHEST);
            let mut above = column.into_iter().skip(chest + 1);
            head = head.or_else(|| above.next_back());
            neck = above.next();
        }
        self.map("hips", Some(hips));
        self.map("neck", neck);
        self.map("head", head);
        // Rigs give the same names to different joints of the spine, so names are no guide.
        let top = neck.or(head).and_then(|top| skeleton.nodes[top].parent).or(shoulders);
        let below_hips = |&joint: &usize| joint != hips && skeleton.ancestors(hips).all(|above| above != joint);
        let mut path: Vec<usize> =
            std::iter::successors(top, |&joint| skeleton.nodes[joint].parent).take_while(below_hips).collect();
        path.reverse();
        let spine = if path.len() > 3 { vec![path[0], path[path.len() / 2], path[path.len() - 1]] } else { path };
        for (bone, joint) in ["spine", "chest", "upperChest"].into_iter().zip(spine) {
            self.map(bone, Some(joint));
        }
        Some(())
    }

    /// A finger's joints, under the first naming that has the first two. CMU's lone finger joints hold no real motion.
    fn finger(&self, side: &str, finger: &str, number: usize) -> [Option<usize>; 3] {
        let (counted, padded) = (["1", "2", "3"], ["01", "02", "03"]);
        let namings = [
            ("", segments("index")),
            ("", segments("thumb")),
            ("hand", counted),
            ("", counted),
            ("", padded),
            ("f", padded),
        ];
        let spellings = [finger, if finger == "little" { "pinky" } else { finger }];
        let named =
            spellings.into_iter().flat_map(|name| namings.map(|(start, ends)| (format!("{start}{name}"), ends)));
        let biped = (format!("finger{number}"), ["", "1", "2"]);
        let mut found =
            named.chain([biped]).map(|(stem, ends)| ends.map(|end| self.sided(side, &format!("{stem}{end}"))));
        found.find(|[first, second, _]| first.is_some() && second.is_some()).unwrap_or_default()
    }
}

fn segments(finger: &str) -> [&'static str; 3] {
    if finger == "thumb" { ["metacarpal", "proximal", "distal"] } else { ["proximal", "intermediate", "distal"] }
}
