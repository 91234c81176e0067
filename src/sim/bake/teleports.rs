//! Telling a teleport from motion, by how far the chains' first nodes jump.

use super::islands::Layout;
use super::links::Link;
use super::scene::Assembly;
use super::world::{Posed, World};
use crate::sim::plan::Remedy;
use glam::DVec3;

/// The shortest jump that `teleport-reset` takes for a teleport, in metres, unless a plan says otherwise.
const TELEPORT_DISTANCE: f64 = 0.25;

/// A node from which a chain hangs.
pub struct Anchor {
    node: usize,
    /// Its group of actors, which is reset together.
    pub group: usize,
    limit: f64,
    /// Where and when it was last seen.
    last: (DVec3, f64),
    /// A jump that this explains is no teleport. `None` under `particle`, which goes by distance alone.
    velocity: Option<DVec3>,
}

impl Anchor {
    /// The anchors that the plan's settings ask to be watched.
    pub fn all(scene: &Assembly, layout: &Layout, bind: &Posed) -> Vec<Self> {
        let settings = &scene.plan.settings;
        let position = |node: usize| bind.matrices[node].translation;
        let links = || layout.members.iter().flat_map(|members| &members.links);
        let mut lengths = vec![(0.0, 0.0); scene.plan.actors.len()];
        for link in links() {
            let (length, (sum, count)) =
                (position(link.node).distance(position(link.tail)), &mut lengths[scene.nodes[link.node].id.actor]);
            if length > 0.001 {
                (*sum, *count) = (*sum + length, *count + 1.0);
            }
        }
        let anchor = |link: &Link| {
            let (node, actor) = (link.node, scene.nodes[link.node].id.actor);
            let is_topmost = scene.nodes[node].parent.is_none_or(|parent| layout.places[parent].is_none());
            let (limit, velocity) = if link.is_root() && settings.particle.teleport_reset {
                let (sum, count) = lengths[actor];
                (if count > 0.0 { f64::max(10.0 * sum / count, 0.1) } else { 1.0 }, None)
            } else if is_topmost && settings.is_remedied(Remedy::TeleportReset) {
                let size = scene.plan.actors[actor].root.at(0).scale.abs().max_element();
                (settings.teleport_distance.unwrap_or(TELEPORT_DISTANCE) * size, Some(DVec3::ZERO))
            } else {
                return None;
            };
            Some(Self { node, group: layout.group_of[actor], limit, last: (position(node), 0.0), velocity })
        };
        links().filter_map(anchor).collect()
    }

    /// How far it has moved since it was last seen, and in how many seconds.
    fn moved(&self, world: &World) -> (DVec3, f64) {
        (world.posed.matrices[self.node].translation - self.last.0, world.time - self.last.1)
    }

    pub fn has_jumped(&self, world: &World) -> bool {
        let (moved, seconds) = self.moved(world);
        moved.length() > self.limit && self.velocity.is_none_or(|it| moved.distance(it * seconds) > self.limit)
    }

    pub fn see(&mut self, world: &World) {
        let (moved, seconds) = self.moved(world);
        if seconds > 0.0 {
            self.velocity = self.velocity.map(|_| moved / seconds);
        }
        self.last = (world.posed.matrices[self.node].translation, world.time);
    }
}
