//! The order in which `vrm` joints run and matrices are refreshed. Unless a departure says otherwise it is
//! three-vrm's, cycles included.

use super::links::Link;
use super::scene::Assembly;
use crate::base::error::Warning;
use crate::base::fault::Fault;
use crate::sim::plan::Departure;
use std::collections::BTreeSet;

/// A node whose matrix is made, and the swing that it is made with.
pub type Stop = (usize, Swing);

#[derive(Clone, Copy)]
pub enum Swing {
    /// The one that the node has.
    Held,
    /// The one that this link's step gives it.
    Stepped(usize),
    /// The one that leaves the node's world rotation as it is.
    KeepsWorldRotation,
}

#[derive(Clone, Copy, PartialEq)]
enum VisitState {
    Untried,
    Waiting,
    Done,
}

/// The walk of one step over the `simulated` nodes, and a warning if it had to cut a cycle.
pub fn walk(scene: &Assembly, links: &[Link], hits: &[Vec<usize>], simulated: &[bool]) -> (Vec<Stop>, Option<Warning>) {
    let mut links_on = vec![Vec::new(); scene.nodes.len()];
    for (index, link) in links.iter().enumerate() {
        links_on[link.node].push(index);
    }
    let (left_behind, listed) = (scene.has(Fault::BranchLeftBehind), scene.departs(Departure::ListedOrder));
    let (order, cycle) =
        if listed || left_behind { ((0..links.len()).collect(), None) } else { sort(scene, links, hits, &links_on) };

    let in_order = || scene.order.iter().copied().filter(|&node| simulated[node]);
    let copied = scene.departs(Departure::PoseCopied);
    // The nodes that follow a joint as soon as it has turned. In a copy of the pose, none does.
    let mut followers = vec![Vec::new(); scene.nodes.len()];
    for node in in_order().filter(|&node| !(copied || scene.nodes[node].turns || scene.nodes[node].stand_in)) {
        scene.nodes[node].parent.into_iter().for_each(|parent| followers[parent].push(node));
    }
    let stand_ins: Vec<usize> = in_order().filter(|&node| scene.nodes[node].stand_in).collect();
    let mut walk = Walk { scene, simulated, stops: Vec::new(), made: vec![0; scene.nodes.len()] };
    if copied {
        in_order().for_each(|node| walk.stop(node, Swing::Held));
    }
    let mut last_spring = None;
    for link in order {
        let (node, number) = (links[link].node, scene.entries[links[link].entry].chain);
        let (chain, parent) = (&scene.chains[number], scene.nodes[node].parent);
        let spring = Some((chain.id.actor, chain.chain.spring_entry()));
        if std::mem::replace(&mut last_spring, spring) != spring {
            stand_ins.iter().for_each(|&node| if copied { walk.refresh(node) } else { walk.refresh_down_to(node) });
        }
        // Only out of dependency order can a joint run before one whose node it reads.
        if listed && !copied && !left_behind {
            let carriers = hits[number].iter().filter_map(|&hit| scene.colliders[hit].node);
            let read = carriers.filter(|&node| !scene.nodes[node].stand_in).chain(parent).chain(chain.center);
            read.for_each(|node| walk.refresh_down_to(node));
        } else if cycle.is_some() && !copied && !scene.departs(Departure::StaleLength) {
            parent.into_iter().for_each(|parent| walk.refresh_down_to(parent));
        }
        walk.stop(node, Swing::Stepped(link));
        let mut below = followers[node].clone();
        while let Some(follower) = below.pop() {
            walk.stop(follower, Swing::Held);
            below.extend(&followers[follower]);
        }
    }
    let written_back = if copied { copied_nodes(scene, hits) } else { BTreeSet::new() };
    for node in in_order().filter(|&node| !left_behind || scene.nodes[node].stand_in) {
        if walk.is_stale(node) {
            walk.stop(node, if written_back.contains(&node) { Swing::KeepsWorldRotation } else { Swing::Held });
        }
    }
    (walk.stops, cycle)
}

/// The nodes that UniVRM copies before a step, and whose world rotations it writes back after.
fn copied_nodes(scene: &Assembly, hits: &[Vec<usize>]) -> BTreeSet<usize> {
    let joints = scene.entries.iter().flat_map(|entry| scene.upward(entry.node).take(2));
    let carriers = hits.iter().flatten().filter_map(|&hit| scene.colliders[hit].node);
    joints.chain(carriers).chain(scene.chains.iter().filter_map(|chain| chain.center)).collect()
}

struct Walk<'a> {
    scene: &'a Assembly<'a>,
    simulated: &'a [bool],
    stops: Vec<Stop>,
    /// How many stops had been made when each node's matrix last was; 0 if it has not been.
    made: Vec<usize>,
}

impl Walk<'_> {
    fn stop(&mut self, node: usize, swing: Swing) {
        self.stops.push((node, swing));
        self.made[node] = self.stops.len();
    }

    /// Whether a node's matrix is missing, or older than its parent's.
    fn is_stale(&self, node: usize) -> bool {
        self.made[node] <= self.scene.nodes[node].parent.map_or(0, |parent| self.made[parent])
    }

    fn refresh(&mut self, node: usize) {
        if self.is_stale(node) {
            self.stop(node, Swing::Held);
        }
    }

    /// Refreshes the nodes above `node`, and then `node`.
    fn refresh_down_to(&mut self, node: usize) {
        let lineage: Vec<usize> = self.scene.upward(node).take_while(|&above| self.simulated[above]).collect();
        lineage.into_iter().rev().for_each(|above| self.refresh(above));
    }
}

/// Load order, but each link after those above it, and after those at or above its colliders.
fn sort(
    scene: &Assembly,
    links: &[Link],
    hits: &[Vec<usize>],
    links_on: &[Vec<usize>],
) -> (Vec<usize>, Option<Warning>) {
    enum Task {
        Try(usize),
        TryAtAndAbove(usize),
        Run(usize),
    }
    let (mut order, mut cycle, mut waiting) = (Vec::new(), None, Vec::new());
    let mut progress = vec![VisitState::Untried; links.len()];
    let mut tasks: Vec<Task> = (0..links.len()).rev().map(Task::Try).collect();
    while let Some(task) = tasks.pop() {
        match task {
            Task::Try(link) if progress[link] == VisitState::Untried => {
                progress[link] = VisitState::Waiting;
                waiting.push(link);
                tasks.push(Task::Run(link));
                let carriers =
                    hits[scene.entries[links[link].entry].chain].iter().map(|&hit| scene.colliders[hit].node);
                let needs = std::iter::once(scene.nodes[links[link].node].parent).chain(carriers).flatten();
                tasks.extend(needs.rev().map(Task::TryAtAndAbove));
            }
            Task::Try(link) if progress[link] == VisitState::Waiting && cycle.is_none() => {
                let on_cycle = waiting.iter().skip_while(|&&earlier| earlier != link);
                cycle = Some(cycle_warning(scene, on_cycle.map(|&link| &links[link])));
            }
            Task::Try(_) => {}
            Task::TryAtAndAbove(node) => {
                // Above a node whose links have all run, every link has been tried.
                let settled =
                    |on: &[usize]| !on.is_empty() && on.iter().all(|&link| progress[link] == VisitState::Done);
                let pending = scene.upward(node).map(|node| &links_on[node]).take_while(|on| !settled(on));
                tasks.extend(pending.flat_map(|on| on.iter().rev()).map(|&link| Task::Try(link)));
            }
            Task::Run(link) => {
                progress[link] = VisitState::Done;
                waiting.pop();
                order.push(link);
            }
        }
    }
    (order, cycle)
}

fn cycle_warning<'a>(scene: &Assembly, on_cycle: impl Iterator<Item = &'a Link>) -> Warning {
    let links: Vec<&Link> = on_cycle.collect();
    let chain = &scene.chains[scene.entries[links[0].entry].chain];
    let labels: Vec<&str> = links.iter().chain(&links[..1]).map(|link| scene.nodes[link.node].label.as_str()).collect();
    let text = format!(
        "chains and colliders depend on each other in a cycle ({}); it is cut there, so a collider is seen a frame late",
        labels.join(" -> ")
    );
    Warning::new(scene.plan.qualified(chain.id.actor, &chain.chain.name), text)
}
