//! The order in which `vrm` joints run and matrices are refreshed. It is three-vrm's, cycles included.

use super::links::Link;
use super::scene::Assembly;
use crate::base::error::Warning;
use crate::base::fault::Fault;

/// A node whose matrix is made, and the link that turns it first, if any.
pub type Stop = (usize, Option<usize>);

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
    let listed_order = scene.has(Fault::BranchLeftBehind);
    let (order, cycle) =
        if listed_order { ((0..links.len()).collect(), None) } else { sort(scene, links, hits, &links_on) };

    let mut children = vec![Vec::new(); scene.nodes.len()];
    for &node in scene.order.iter().filter(|&&node| simulated[node] && !scene.nodes[node].turns) {
        scene.nodes[node].parent.into_iter().for_each(|parent| children[parent].push(node));
    }
    let mut walk = Walk { scene, stops: Vec::new(), made: vec![0; scene.nodes.len()] };
    for link in order {
        let node = links[link].node;
        // Only in a cycle can a joint run before one above it.
        if cycle.is_some() && !scene.traits.stale_length {
            let above: Vec<usize> = scene.upward(node).skip(1).filter(|&above| simulated[above]).collect();
            above.into_iter().rev().for_each(|above| walk.refresh(above));
        }
        walk.stop(node, Some(link));
        let mut below = children[node].clone();
        while let Some(follower) = below.pop() {
            walk.stop(follower, None);
            below.extend(&children[follower]);
        }
    }
    for &node in scene.order.iter().filter(|&&node| simulated[node] && !listed_order) {
        walk.refresh(node);
    }
    (walk.stops, cycle)
}

struct Walk<'a> {
    scene: &'a Assembly<'a>,
    stops: Vec<Stop>,
    /// How many stops had been made when each node's matrix last was; 0 if it has not been.
    made: Vec<usize>,
}

impl Walk<'_> {
    fn stop(&mut self, node: usize, link: Option<usize>) {
        self.stops.push((node, link));
        self.made[node] = self.stops.len();
    }

    /// Makes a node's matrix if it is missing, or older than its parent's.
    fn refresh(&mut self, node: usize) {
        if self.made[node] <= self.scene.nodes[node].parent.map_or(0, |parent| self.made[parent]) {
            self.stop(node, None);
        }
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
