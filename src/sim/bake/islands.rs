//! Which nodes the solver must carry, and how they fall into islands.

use super::JointOrigin;
use super::hazards;
use super::links::{self, Link, colliders_of};
use super::order::{self, Stop, Swing};
use super::scene::Assembly;
use super::world::Posed;
use crate::base::error::Warning;
use crate::base::fault::Fault;
use crate::sim::plan::{Departure, Kernel, NodeId, Remedy};
use crate::sim::solver::program::{ColliderOp, InputAt, Island, JointOp, NONE, NodeOp, Visit};
use disjoint::DisjointSet;
use std::collections::BTreeMap;

/// The islands, as yet with no inputs, and what their operations stand for.
pub struct Layout {
    pub islands: Vec<Island>,
    pub members: Vec<Members>,
    /// For each node that springs turn or carry: its island, and its place there.
    pub places: Vec<Option<(usize, usize)>>,
    /// How many groups of actors there are. Actors that share an island are reset together.
    pub groups: usize,
    pub group_of: Vec<usize>,
    pub warnings: Vec<Warning>,
}

/// What an island's node and joint operations stand for, in the scene.
#[derive(Default)]
pub struct Members {
    pub nodes: Vec<usize>,
    pub links: Vec<Link>,
}

/// Numbers the sets of `items` in order of appearance: each item's number, and how many there are.
fn numbered(sets: &DisjointSet, items: impl Iterator<Item = usize>) -> (Vec<usize>, usize) {
    let (mut numbers, mut of_set) = (vec![usize::MAX; sets.len()], BTreeMap::new());
    for item in items {
        let next = of_set.len();
        numbers[item] = *of_set.entry(sets.root_of(item)).or_insert(next);
    }
    (numbers, of_set.len())
}

/// The nodes at or below a joint that something needs: a row, a collider, a center, or another such node.
fn simulated_nodes(scene: &Assembly) -> Vec<bool> {
    let mut swung = vec![false; scene.nodes.len()];
    for &node in &scene.order {
        swung[node] = scene.nodes[node].turns || scene.nodes[node].parent.is_some_and(|parent| swung[parent]);
    }
    let humanoid = scene.plan.actors.iter().enumerate().filter(|_| scene.plan.humanoid);
    let humanoid =
        humanoid.flat_map(|(actor, source)| source.rig.humanoid.values().map(move |&node| NodeId { actor, node }));
    let needed = (scene.rows.keys().copied())
        .chain(scene.colliders.iter().filter_map(|collider| collider.node))
        .chain(scene.chains.iter().filter_map(|chain| chain.center))
        .chain(humanoid.map(|id| scene.node(id)));
    let mut simulated = vec![false; scene.nodes.len()];
    for node in needed {
        for above in scene.upward(node) {
            if !swung[above] || std::mem::replace(&mut simulated[above], true) {
                break;
            }
        }
    }
    simulated
}

fn center_of(scene: &Assembly, link: &Link) -> Option<usize> {
    let center = scene.chains[scene.entries[link.entry].chain].center;
    center.filter(|_| scene.traits.uses_center && !scene.has(Fault::CenterIgnored))
}

fn has_dropped_joints(scene: &Assembly, actor: usize) -> bool {
    scene.plan.actors[actor].rig.chains.iter().any(|chain| !chain.dropped.is_empty())
}

impl Layout {
    pub fn new(scene: &Assembly, bind: &Posed) -> Self {
        let (links, simulated) = (links::links(scene), simulated_nodes(scene));
        let mut hits: Vec<_> =
            scene.chains.iter().map(|chain| colliders_of(scene, chain, &scene.plan.faults)).collect();
        hits.iter_mut().for_each(|hits| hits.retain(|&collider| !scene.colliders[collider].gauge));
        let in_order = || scene.order.iter().copied().filter(|&node| simulated[node]);
        let (island_of, count) = numbered(&tie(scene, &links, &hits, &simulated), in_order());

        let mut members: Vec<Members> = (0..count).map(|_| Members::default()).collect();
        let mut actors = DisjointSet::with_len(scene.plan.actors.len());
        for node in in_order() {
            let nodes = &mut members[island_of[node]].nodes;
            nodes.push(node);
            actors.join(scene.nodes[nodes[0]].id.actor, scene.nodes[node].id.actor);
        }
        let (group_of, groups) = numbered(&actors, 0..scene.plan.actors.len());

        // Joints are numbered in the order in which they run.
        let mut stops: Vec<Vec<Stop>> = vec![Vec::new(); count];
        let mut warnings =
            if scene.traits.job_hazards { hazards::warnings(scene, &links, &hits, bind) } else { Vec::new() };
        let mut enrol = |link: Link| {
            let links = &mut members[island_of[link.node]].links;
            links.push(link);
            links.len() - 1
        };
        match scene.traits.kernel {
            Kernel::Particle => {
                let turning: BTreeMap<usize, usize> = links.iter().map(|&link| (link.node, enrol(link))).collect();
                in_order().for_each(|node| {
                    stops[island_of[node]]
                        .push((node, turning.get(&node).map_or(Swing::Held, |&joint| Swing::Stepped(joint))))
                });
            }
            Kernel::Vrm => {
                let (walk, cycle) = order::walk(scene, &links, &hits, &simulated);
                warnings.extend(cycle);
                for (node, mut swing) in walk {
                    if let Swing::Stepped(link) = &mut swing {
                        *link = enrol(links[*link]);
                    }
                    stops[island_of[node]].push((node, swing));
                }
            }
        }

        let mut layout =
            Self { islands: Vec::new(), members, places: vec![None; scene.nodes.len()], groups, group_of, warnings };
        let (mut samples, mut joints) = (0, 0);
        for (index, stops) in stops.iter().enumerate() {
            let mut island = layout.assemble(scene, index, stops, &hits, &simulated);
            for (op, &node) in island.nodes.iter_mut().zip(&layout.members[index].nodes) {
                op.sample = if simulated[node] { samples } else { NONE };
                samples += u32::from(simulated[node]);
            }
            island.first_joint = joints;
            joints += island.joints.len();
            layout.islands.push(island);
        }
        layout
    }

    fn assemble(
        &mut self,
        scene: &Assembly,
        index: usize,
        stops: &[Stop],
        hits: &[Vec<usize>],
        simulated: &[bool],
    ) -> Island {
        let Members { nodes, links } = &mut self.members[index];
        let timeline = self.group_of[scene.nodes[nodes[0]].id.actor];
        // A center that springs do not move is a node of each island that reads it.
        let mut centers: Vec<usize> = links.iter().filter_map(|link| center_of(scene, link)).collect();
        centers.retain(|&center| !simulated[center]);
        centers.sort_unstable();
        centers.dedup();
        nodes.splice(0..0, centers.iter().copied());
        let local: BTreeMap<usize, u32> = nodes.iter().copied().zip(0..).collect();
        let carried = |node: Option<usize>| node.filter(|&node| simulated[node]).map_or(NONE, |node| local[&node]);

        let mut island = Island { timeline, ..Island::default() };
        for (place, &node) in nodes.iter().enumerate() {
            self.places[node] = simulated[node].then_some((index, place));
            let parent = carried(scene.nodes[node].parent);
            island.nodes.push(NodeOp { local: InputAt::default(), parent, flags: 0, particle: NONE, sample: NONE });
        }
        let (mut lists, mut slots) = (BTreeMap::new(), BTreeMap::new());
        for (joint, link) in (0..).zip(links.iter()) {
            let chain = scene.entries[link.entry].chain;
            let &mut (first_hit, end_hit) = lists.entry(chain).or_insert_with(|| {
                let first = island.hits.len() as u32;
                for &id in &hits[chain] {
                    island.hits.push(*slots.entry(id).or_insert_with(|| {
                        let (shape, carrier) = (scene.colliders[id].shape.at(0), carried(scene.colliders[id].node));
                        island.colliders.push(ColliderOp::new(shape, carrier, id as u32));
                        island.colliders.len() as u32 - 1
                    }));
                }
                (first, island.hits.len() as u32)
            });
            island.nodes[local[&link.tail] as usize].particle = joint;
            island.joints.push(JointOp {
                spring: InputAt::default(),
                velocity: InputAt::default(),
                extras: InputAt::default(),
                node: local[&link.node],
                tail: local[&link.tail],
                center: center_of(scene, link).map_or(NONE, |center| local[&center]),
                first_hit,
                end_hit,
                flags: joint_flags(scene, link),
                gains: 0,
            });
        }
        let stops = centers.iter().map(|&center| (center, Swing::Held)).chain(stops.iter().copied());
        island.visits.extend(stops.map(|(node, swing)| {
            let (joint, from, to) = match swing {
                Swing::Held => (NONE, NONE, NONE),
                Swing::Stepped(joint) => (joint as u32, (joint as u32).wrapping_sub(1), joint as u32),
                Swing::KeepsWorldRotation => (Visit::KEEP_WORLD_ROTATION, NONE, NONE),
            };
            Visit { node: local[&node], joint, from, to }
        }));
        if scene.traits.root_particles && scene.has(Fault::WriteBackDesync) {
            lose_place(scene, links, &mut island.visits);
        }
        island
    }

    /// Where a frame's samples hold `node`.
    pub fn sample(&self, node: usize) -> Option<usize> {
        self.places[node].map(|(island, place)| self.islands[island].nodes[place].sample as usize)
    }

    /// The link whose tail is recorded as the particle of `node`.
    pub fn link_to(&self, node: usize) -> Option<Link> {
        let (island, place) = self.places[node]?;
        self.members[island].links.get(self.islands[island].nodes[place].particle as usize).copied()
    }

    pub fn joint_origins(&self, scene: &Assembly) -> Vec<JointOrigin> {
        let origin = |link: &Link| JointOrigin {
            label: scene.nodes[if scene.traits.root_particles { link.tail } else { link.node }].label.clone(),
            settings_of: scene.nodes[scene.entries[link.entry].node].id,
            root: link.is_root(),
        };
        self.members.iter().flat_map(|members| &members.links).map(origin).collect()
    }

    pub fn sample_labels(&self, scene: &Assembly) -> Vec<String> {
        let sampled =
            self.members.iter().flat_map(|members| &members.nodes).filter(|&&node| self.places[node].is_some());
        sampled.map(|&node| scene.nodes[node].label.clone()).collect()
    }
}

/// Joins each simulated node to those that it reads.
fn tie(scene: &Assembly, links: &[Link], hits: &[Vec<usize>], simulated: &[bool]) -> DisjointSet {
    let mut sets = DisjointSet::with_len(scene.nodes.len());
    let mut join = |node: usize, other: Option<usize>| {
        if let Some(other) = other.filter(|&other| simulated[node] && simulated[other]) {
            sets.join(node, other);
        }
    };
    (0..scene.nodes.len()).for_each(|node| join(node, scene.nodes[node].parent));
    for link in links {
        join(link.node, center_of(scene, link));
        hits[scene.entries[link.entry].chain].iter().for_each(|&hit| join(link.node, scene.colliders[hit].node));
    }
    if scene.traits.root_particles && scene.has(Fault::WriteBackDesync) {
        // Write-back that has lost its place reads the chain before.
        let actor = |link: &Link| scene.nodes[link.node].id.actor;
        for pair in links.windows(2).filter(|pair| actor(&pair[0]) == actor(&pair[1])) {
            join(pair[0].node, has_dropped_joints(scene, actor(&pair[0])).then_some(pair[1].node));
        }
    }
    sets
}

fn joint_flags(scene: &Assembly, link: &Link) -> u32 {
    let tail = &scene.nodes[link.tail];
    let skips = !scene.traits.root_particles && tail.parent != Some(link.node);
    let measurable = !tail.virtual_tail && tail.rest.translation != glam::DVec3::ZERO;
    let unaimed = scene.has(Fault::BindDirectionsDropped) && has_dropped_joints(scene, tail.id.actor);
    let (fixed, limit) = (scene.departs(Departure::LengthFixed), link.limit(scene));
    let forced = scene.plan.actors[tail.id.actor].force.is_some() && scene.traits.follows_specification;
    [
        (JointOp::GENERAL, skips || center_of(scene, link) == Some(link.node)),
        (JointOp::STALE, scene.departs(Departure::StaleLength) && measurable && !fixed),
        (JointOp::ROOT, link.is_root()),
        (JointOp::UNAIMED, unaimed),
        (JointOp::FIXED_LENGTH, fixed),
        (JointOp::GIVEN_START, fixed || scene.departs(Departure::TailsStartScaledTwice)),
        // UniVRM's limit restores the length.
        (JointOp::UNRESTORED_LENGTH, scene.departs(Departure::LengthUnrestored) && limit.is_none()),
        (JointOp::CAPSULE_FROM_HEAD, scene.departs(Departure::CapsuleFromHead)),
        (JointOp::CONE_LIMIT, limit.is_some_and(|limit| limit.range.angles().1.is_none())),
        (JointOp::SPHERICAL_LIMIT, limit.is_some_and(|limit| limit.range.angles().1.is_some())),
        (JointOp::EXTERNAL_FORCE, forced && !scene.has(Fault::ForceIgnored)),
        (JointOp::FIXED_STEP, scene.plan.settings.is_remedied(Remedy::FixedStep)),
        (JointOp::LINK_COLLISION, scene.plan.settings.is_remedied(Remedy::LinkCollision)),
        (JointOp::SWEPT_COLLISION, scene.plan.settings.is_remedied(Remedy::SweptCollision)),
    ]
    .iter()
    .map(|&(flag, set)| if set { flag } else { 0 })
    .sum()
}

/// `write-back-desync`: each dropped joint has its slot back, holding a copy of its neighbour, while write-back counts
/// only the joints that have nodes.
fn lose_place(scene: &Assembly, links: &[Link], visits: &mut [Visit]) {
    let mut slots = Vec::new();
    for (particle, link) in (0_u32..).zip(links) {
        let chain = &scene.chains[scene.entries[link.entry].chain];
        let (place, last) = (link.entry - chain.entries.start, chain.entries.len() - 1);
        let dropped_next_to = |&&before: &&usize| before.saturating_sub(1).min(last) == place;
        slots.extend(std::iter::repeat_n(particle, 1 + chain.chain.dropped.iter().filter(dropped_next_to).count()));
    }
    for visit in visits.iter_mut().filter(|visit| visit.joint != NONE) {
        (visit.from, visit.to) = (slots[visit.from as usize], slots[visit.to as usize]);
    }
}
