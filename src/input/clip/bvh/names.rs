//! Which joint of a captured skeleton is which humanoid bone.

use super::parse::BvhJoint;
use crate::avatar::rig::HumanBone;
use crate::base::error::{Error, Result};
use std::collections::BTreeMap;

/// The joint of each humanoid bone that the skeleton has. The hips are always there.
pub(super) type Bones = BTreeMap<HumanBone, usize>;

/// Each sided bone's names in VRM and Unity, CMU and Mixamo, Poser, Biovision and Blender rigs, the surest first.
const LIMBS: [(&str, &[&str]); 8] = [
    ("UpperLeg", &["upperleg", "upleg", "thigh", "hip"]),
    ("LowerLeg", &["lowerleg", "lowleg", "shin", "calf", "knee", "leg"]),
    ("Foot", &["foot", "ankle"]),
    ("Toes", &["toes", "toebase", "toe", "ball"]),
    ("Shoulder", &["collar", "clavicle", "shoulder"]),
    ("UpperArm", &["upperarm", "uparm", "arm", "shldr", "shoulder"]),
    ("LowerArm", &["lowerarm", "lowarm", "forearm", "elbow"]),
    ("Hand", &["hand", "wrist"]),
];

/// Joint names in lower case, without punctuation or the prefix that the hips carry, such as `mixamorig:`.
struct JointNames(Vec<String>);

impl JointNames {
    fn new(joints: &[BvhJoint]) -> Self {
        let plain = |joint: &BvhJoint| {
            let name = joint.name.rsplit(':').next().unwrap_or_default();
            name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
        };
        let names: Vec<String> = joints.iter().map(plain).collect();
        let prefix =
            names.iter().find_map(|name| name.strip_suffix("hips").or(name.strip_suffix("pelvis"))).unwrap_or_default();
        // VRoid has `J_Bip_C_Hips` beside `J_Bip_L_Hand`.
        let prefixes = [prefix, prefix.strip_suffix('c').unwrap_or(prefix)];
        let strip =
            |name: &String| prefixes.iter().find_map(|prefix| name.strip_prefix(prefix)).unwrap_or(name).to_owned();
        Self(names.iter().map(strip).collect())
    }

    fn find(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|known| known == name)
    }

    fn sided(&self, side: &str, part: &str) -> Option<usize> {
        let spellings = [side, &side[..1]].map(|side| [format!("{side}{part}"), format!("{part}{side}")]);
        spellings.as_flattened().iter().find_map(|name| self.find(name))
    }
}

pub(super) fn humanoid(joints: &[BvhJoint]) -> Result<Bones> {
    let names = JointNames::new(joints);
    let mut bones = Bones::new();
    let mut map = |name: &str, joint: Option<usize>| {
        bones.extend(HumanBone::from_name(name).zip(joint.filter(|joint| !bones.values().any(|taken| taken == joint))));
    };
    let hips = ["hips", "hip", "pelvis"].iter().find_map(|name| names.find(name)).unwrap_or(0);
    let (neck, head) = (["neck", "neck1", "neck01"].iter().find_map(|name| names.find(name)), names.find("head"));
    map("hips", Some(hips));
    map("neck", neck);
    map("head", head);
    for (name, joint) in ["spine", "chest", "upperChest"].into_iter().zip(spine(joints, hips, neck.or(head))) {
        map(name, Some(joint));
    }
    for side in ["left", "right"] {
        for (bone, aliases) in LIMBS {
            map(&format!("{side}{bone}"), aliases.iter().find_map(|alias| names.sided(side, alias)));
        }
        for (finger, alias) in
            [("thumb", "thumb"), ("index", "index"), ("middle", "middle"), ("ring", "ring"), ("little", "pinky")]
        {
            for (segment, joint) in segments(finger).into_iter().zip(finger_joints(&names, side, [finger, alias])) {
                map(&format!("{side}{finger}{segment}"), joint);
            }
        }
    }
    if missing_limbs(&bones).len() == 2 * MAIN_LIMBS.len() {
        let seen: Vec<&str> =
            joints.iter().map(|joint| joint.name.as_str()).filter(|name| !name.is_empty()).take(8).collect();
        let cause = format!("no arm or leg has a CMU, Mixamo, VRM or Unity name; the joints begin {}", seen.join(", "));
        return Err(Error::input("HIERARCHY", cause));
    }
    Ok(bones)
}

const MAIN_LIMBS: [&str; 4] = ["UpperLeg", "LowerLeg", "UpperArm", "LowerArm"];

/// The arm and leg bones that no joint was found for.
pub(super) fn missing_limbs(bones: &Bones) -> Vec<&'static str> {
    let missing = HumanBone::ALL.iter().filter(|bone| !bones.contains_key(bone)).map(|bone| bone.name());
    missing.filter(|name| MAIN_LIMBS.iter().any(|limb| name.ends_with(limb))).collect()
}

/// Up to three joints between the hips and `top`. Rigs give the same names to different ones, so names are no guide.
fn spine(joints: &[BvhJoint], hips: usize, top: Option<usize>) -> Vec<usize> {
    let below = std::iter::successors(top.and_then(|top| joints[top].parent), |&joint| joints[joint].parent);
    let mut path: Vec<usize> = below.take_while(|&joint| joint != hips).collect();
    path.reverse();
    if path.len() > 3 { vec![path[0], path[path.len() / 2], path[path.len() - 1]] } else { path }
}

fn segments(finger: &str) -> [&'static str; 3] {
    if finger == "thumb" { ["metacarpal", "proximal", "distal"] } else { ["proximal", "intermediate", "distal"] }
}

/// A finger's joints, under the first naming that has the first two. CMU's lone finger joints hold no real motion.
fn finger_joints(names: &JointNames, side: &str, spellings: [&str; 2]) -> [Option<usize>; 3] {
    let namings = [("", segments("index")), ("", segments("thumb")), ("hand", ["1", "2", "3"]), ("", ["1", "2", "3"])];
    let mut found = spellings.into_iter().flat_map(|finger| {
        namings.map(|(prefix, ends)| ends.map(|end| names.sided(side, &format!("{prefix}{finger}{end}"))))
    });
    found.find(|[first, second, _]| first.is_some() && second.is_some()).unwrap_or_default()
}
