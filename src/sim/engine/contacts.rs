//! The pushes that an adapter reports, from the file's numbering to the trajectory's.

use super::parcel::Parcel;
use super::protocol::Push;
use crate::avatar::vrm::{self, LoadOptions};
use crate::base::error::Result;
use crate::sim::plan::Plan;
use crate::trajectories::{Contact, Trajectory};
use serde_json::Value;

/// For each collider of an actor's file, its place among the trajectory's; `None` if the lab skips it.
pub struct ColliderPlaces(Vec<Option<usize>>);

/// How the entry of each collider in a file ends, in the order that numbers them.
fn entries(extensions: &Value) -> Vec<String> {
    let count = |list: &Value| list.as_array().map_or(0, Vec::len);
    if let Some(springs) = extensions.get("VRMC_springBone") {
        return (0..count(&springs["colliders"])).map(|index| format!("colliders[{index}]")).collect();
    }
    let groups = &extensions["VRM"]["secondaryAnimation"]["colliderGroups"];
    let of_group = |group: usize| {
        (0..count(&groups[group]["colliders"])).map(move |index| format!("colliderGroups[{group}].colliders[{index}]"))
    };
    (0..count(groups)).flat_map(of_group).collect()
}

impl ColliderPlaces {
    pub fn new(plan: &Plan, actor: usize, parcel: &Parcel) -> Result<Self> {
        let read = vrm::from_gltf(&parcel.gltf, &LoadOptions::default())?.colliders;
        let before = |actor: usize| plan.actors[..actor].iter().map(|it| it.rig.colliders.len()).sum::<usize>();
        let (sent, own) = (&parcel.rig.colliders, plan.actors[actor].rig.colliders.len());
        let place = |entry: &String| {
            let found = read.iter().position(|collider| collider.entry.ends_with(entry))?;
            // Only a file written as 0.x lists them in another order: group by group, with repeats.
            let is_same = |index: &usize| {
                let (one, other) = (&sent[*index], &read[found]);
                one.node == other.node && one.shape == other.shape
            };
            let is_namesake = |index: &usize| is_same(index) && sent[*index].name == read[found].name;
            let index = (0..sent.len()).find(is_namesake).or_else(|| (0..sent.len()).find(is_same))?;
            Some(if index < own { before(actor) + index } else { before(plan.actors.len()) + index - own })
        };
        Ok(Self(entries(&parcel.gltf.json["extensions"]).iter().map(place).collect()))
    }

    /// Counts `push` on the `index`-th frame, or says what is wrong with it.
    pub fn record(&self, push: Push, actor: usize, index: usize, out: &mut Trajectory) -> Result<(), String> {
        let Push { node, collider } = push;
        let place = self.0.get(collider).copied().flatten();
        let place = place.ok_or_else(|| format!("the file has no collider {collider} that is in a group"))?;
        let is_head = |row: usize| out.bones[row].actor == actor && out.bones[row].node == Some(node);
        let row = out.bones.iter().position(|bone| bone.previous.is_some_and(is_head));
        let at = out.sample(index, row.ok_or_else(|| format!("node {node} is no joint that has a tail"))?);
        let count = |contacts: &mut Vec<Contact>| {
            contacts[at] = Contact { count: contacts[at].count + 1, collider: place as u32 };
        };
        out.contacts.iter_mut().for_each(count);
        Ok(())
    }
}
