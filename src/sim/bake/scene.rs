//! All the actors' nodes, chains and colliders under one numbering.

use crate::avatar::rig::{Chain, HumanBone, Joint, JointParams, Limit, Shape, Transform};
use crate::base::error::{Result, Warning};
use crate::base::fault::Fault;
use crate::sim::plan::{Action, ChainId, ColliderId, Departure, ModelTraits, NodeId, Plan, Poser, Track, Velocity};
use glam::DVec3;
use std::collections::BTreeMap;

pub struct Assembly<'a> {
    pub plan: &'a Plan,
    pub traits: &'static ModelTraits,
    pub posers: Vec<Poser<'a>>,
    /// Every actor's nodes, then the virtual tails and the stand-ins.
    pub nodes: Vec<WorldNode>,
    /// Parents first.
    pub order: Vec<usize>,
    /// For each node, whether nothing animates it. Most are so, and what depends on them alone is baked once.
    pub still: Vec<bool>,
    /// The other nodes.
    pub moving: Vec<usize>,
    /// How to place each node, in `order`. It is what posing reads on every frame, kept small for the cache.
    pub placements: Vec<NodePlacing>,
    /// Where each actor's nodes start.
    first_node: Vec<usize>,
    pub chains: Vec<SceneChain<'a>>,
    /// Every chain's entries, end to end.
    pub entries: Vec<ChainNode>,
    /// The nodes that the trajectory has a row for, each with its chain's name. No model changes them.
    pub rows: BTreeMap<usize, &'a str>,
    /// Every actor's colliders, then the plan's.
    pub colliders: Vec<WorldCollider>,
    /// Where each actor's colliders start, and then the plan's.
    first_collider: Vec<usize>,
    pub warnings: Vec<Warning>,
}

pub struct WorldNode {
    /// A virtual tail has its leaf's.
    pub id: NodeId,
    pub label: String,
    pub parent: Option<usize>,
    pub rest: Transform,
    pub virtual_tail: bool,
    /// Whether it carries colliders in its parent's place, so that it can stay behind while the parent moves on.
    pub stand_in: bool,
    /// Whether it stands in the world and follows a share of the root's motion: the center that `root_inertia` gives.
    pub in_world: bool,
    /// Whether some joint turns it.
    pub turns: bool,
}

pub struct NodePlacing {
    pub node: usize,
    /// The matrix above it, among those of [`super::world::Posed::matrices`].
    pub above: usize,
    /// Its translation, if it is still and neither turned nor scaled, as most nodes of a VRM are.
    pub shift: Option<DVec3>,
}

pub struct SceneChain<'a> {
    pub id: ChainId,
    pub chain: &'a Chain,
    pub entries: std::ops::Range<usize>,
    pub center: Option<usize>,
}

/// A node of a chain, with the settings that it is listed with. A virtual tail has its leaf's.
#[derive(Clone, Copy)]
pub struct ChainNode {
    pub node: usize,
    pub chain: usize,
    pub params: JointParams,
    pub limit: Option<Limit>,
}

pub struct WorldCollider {
    pub name: String,
    pub node: Option<usize>,
    pub shape: Track<Shape>,
    pub enabled: bool,
    pub gauge: bool,
}

impl<'a> Assembly<'a> {
    /// `plan` is `listed` as the model reads it.
    pub fn new(plan: &'a Plan, listed: &'a Plan) -> Result<Self> {
        let mut scene = Self {
            plan,
            traits: plan.settings.model.traits(),
            posers: plan.actors.iter().map(Poser::new).collect::<Result<_>>()?,
            nodes: Vec::new(),
            order: Vec::new(),
            still: Vec::new(),
            moving: Vec::new(),
            placements: Vec::new(),
            first_node: Vec::new(),
            chains: Vec::new(),
            entries: Vec::new(),
            rows: BTreeMap::new(),
            colliders: Vec::new(),
            first_collider: Vec::new(),
            warnings: Vec::new(),
        };
        (0..plan.actors.len()).for_each(|actor| scene.add_nodes_and_colliders(actor));
        (0..plan.actors.len()).for_each(|actor| scene.add_chains(actor, &listed.actors[actor].rig.chains));
        scene.first_collider.push(scene.colliders.len());
        for collider in &plan.colliders {
            let (name, node) = (collider.name.clone(), collider.node.map(|id| scene.node(id)));
            scene.colliders.push(WorldCollider {
                name,
                node,
                shape: collider.shape.clone(),
                enabled: collider.enabled,
                gauge: collider.gauge,
            });
        }
        if scene.departs(Departure::CollidersPlacedOnce) {
            scene.add_stand_ins();
        }
        scene.find_still_nodes();
        (0..plan.actors.len()).for_each(|actor| scene.warn_about(actor));
        let model = plan.settings.model;
        if plan.settings.wind.is_some() && !scene.traits.uses_wind {
            scene.warnings.push(Warning::new("wind", format!("it acts on `particle` alone, so `{model}` ignores it")));
        }
        let for_vrm = [
            ("departures", !plan.settings.departures.is_empty()),
            ("remedies", !plan.settings.remedies.is_empty()),
            ("root_inertia", plan.settings.root_inertia.is_some()),
        ];
        for (key, _) in for_vrm.into_iter().filter(|&(_, given)| given && !scene.traits.follows_specification) {
            scene.warnings.push(Warning::new(key, format!("it is for the `vrm` models, so `{model}` ignores it")));
        }
        Ok(scene)
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.plan.faults.has(fault)
    }

    pub fn departs(&self, departure: Departure) -> bool {
        self.plan.settings.departs(departure)
    }

    /// Whether the solver is given radii that follow their nodes' scale, whatever the model.
    pub fn scales_radii(&self) -> bool {
        self.plan.settings.scale_radii && !self.has(Fault::RadiiIgnoreScale)
    }

    pub fn node(&self, id: NodeId) -> usize {
        self.first_node[id.actor] + id.node
    }

    pub fn collider(&self, id: ColliderId) -> usize {
        match id {
            ColliderId::Own { actor, collider } => self.first_collider[actor] + collider,
            ColliderId::Scene(index) => self.first_collider[self.plan.actors.len()] + index,
        }
    }

    /// Where [`super::world::Posed::matrices`] has the matrix above `node`.
    pub fn above(&self, node: usize) -> usize {
        match &self.nodes[node] {
            WorldNode { parent: Some(parent), .. } => *parent,
            WorldNode { in_world: true, .. } => self.nodes.len() + self.plan.actors.len(),
            node => self.nodes.len() + node.id.actor,
        }
    }

    /// `node`, then its parent, and so on.
    pub fn upward(&self, node: usize) -> impl Iterator<Item = usize> + '_ {
        std::iter::successors(Some(node), |&below| self.nodes[below].parent)
    }

    fn add_nodes_and_colliders(&mut self, actor: usize) {
        let (rig, first) = (&self.plan.actors[actor].rig, self.nodes.len());
        self.first_node.push(first);
        self.first_collider.push(self.colliders.len());
        self.order.extend(self.posers[actor].hierarchy.order().iter().map(|node| first + node));
        self.nodes.extend(rig.nodes.iter().zip(rig.labels()).enumerate().map(|(node, (source, label))| WorldNode {
            id: NodeId { actor, node },
            label: self.plan.qualified(actor, &label),
            parent: source.parent.map(|parent| first + parent),
            rest: source.rest,
            virtual_tail: false,
            stand_in: false,
            in_world: false,
            turns: false,
        }));
        self.colliders.extend(rig.colliders.iter().map(|collider| WorldCollider {
            name: self.plan.qualified(actor, &collider.name),
            node: Some(first + collider.node),
            shape: Track::constant(collider.shape),
            enabled: true,
            gauge: false,
        }));
    }

    fn find_still_nodes(&mut self) {
        self.still = self.nodes.iter().map(|node| !node.in_world).collect();
        for (actor, &first) in self.plan.actors.iter().zip(&self.first_node) {
            let keyed = actor.clip.iter().flat_map(|play| play.clip.rotations.keys().chain([&HumanBone::Hips]));
            let bones = keyed.filter_map(|bone| actor.rig.humanoid.get(bone));
            let constrained = actor.rig.constraints.iter().map(|constraint| &constraint.node);
            bones.chain(actor.nodes.keys()).chain(constrained).for_each(|node| self.still[first + node] = false);
        }
        self.moving = (0..self.nodes.len()).filter(|&node| !self.still[node]).collect();
        let placement = |&node: &usize| {
            let rest = self.nodes[node].rest;
            let is_shifted = self.still[node] && rest == Transform::at(rest.translation);
            NodePlacing { node, above: self.above(node), shift: is_shifted.then_some(rest.translation) }
        };
        self.placements = self.order.iter().map(placement).collect();
    }

    /// Whether nothing but its own link bears on a joint's settings, and no event changes them.
    pub fn has_plain_joints(&self) -> bool {
        let (plan, harmless) = (self.plan, [Departure::StaleLength, Departure::LimitsIgnored]);
        let changes = |action: &Action| matches!(action, Action::SetJoints { .. } | Action::SetRate { .. });
        !(plan.settings.scale_forces || plan.settings.scale_radii || plan.events.iter().any(|it| changes(&it.action)))
            && (plan.settings.remedies.is_empty() && plan.faults.iter().next().is_none())
            && Departure::ALL.iter().all(|departure| harmless.contains(departure) || !self.departs(*departure))
    }

    /// Adds a child of `parent` that no file has.
    fn add_below(&mut self, parent: usize, label: String, rest: Transform, stand_in: bool) -> usize {
        let (id, parent, virtual_tail) = (self.nodes[parent].id, Some(parent), !stand_in);
        self.add(WorldNode { id, label, parent, rest, virtual_tail, stand_in, in_world: false, turns: false })
    }

    fn add(&mut self, node: WorldNode) -> usize {
        self.order.push(self.nodes.len());
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// Adds the center of those of an actor's chains that have none, if they are to feel less than all of the root's motion.
    fn add_partial_center(&mut self, actor: usize) -> Option<usize> {
        self.plan.settings.root_inertia.filter(|&share| share != 1.0)?;
        Some(self.add(WorldNode {
            id: NodeId { actor, node: 0 },
            label: "root_inertia".into(),
            parent: None,
            rest: Transform::IDENTITY,
            virtual_tail: false,
            stand_in: false,
            in_world: true,
            turns: false,
        }))
    }

    fn add_stand_ins(&mut self) {
        let mut stand_ins = BTreeMap::new();
        for index in 0..self.colliders.len() {
            let swung = |&node: &usize| self.upward(node).any(|above| self.nodes[above].turns);
            if let Some(node) = self.colliders[index].node.filter(swung) {
                let add = || self.add_below(node, self.nodes[node].label.clone(), Transform::IDENTITY, true);
                self.colliders[index].node = Some(*stand_ins.entry(node).or_insert_with(add));
            }
        }
    }

    /// `listed` has the chains as they were loaded, before the model left any joint out.
    fn add_chains(&mut self, actor: usize, listed: &'a [Chain]) {
        let first = self.first_node[actor];
        let (mut tails, partial_center) = (BTreeMap::new(), self.add_partial_center(actor));
        let chains = self.plan.actors[actor].rig.chains.iter().zip(listed).enumerate();
        for (index, (chain, listed)) in chains.filter(|(_, (_, listed))| listed.links() > 0) {
            let tail = chain.virtual_tail.or(listed.virtual_tail).zip(listed.joints.last()).map(|(point, leaf)| {
                let (leaf, label) = (first + leaf.node, format!("{}.tail", self.nodes[first + leaf.node].label));
                *tails.entry(leaf).or_insert_with(|| self.add_below(leaf, label, Transform::at(point), false))
            });
            let rows = listed.joints.iter().map(|joint| first + joint.node).chain(tail);
            self.rows.extend(rows.map(|node| (node, listed.name.as_str())));
            if chain.links() == 0 {
                continue;
            }
            let (start, number) = (self.entries.len(), self.chains.len());
            let entry =
                |node, joint: &Joint| ChainNode { node, chain: number, params: joint.params, limit: joint.limit };
            self.entries.extend(chain.joints.iter().map(|joint| entry(first + joint.node, joint)));
            self.entries
                .extend(chain.virtual_tail.and(tail).zip(chain.joints.last()).map(|(tail, leaf)| entry(tail, leaf)));
            for head in &self.entries[start..self.entries.len() - 1] {
                self.nodes[head.node].turns = true;
            }
            let (id, center) =
                (ChainId { actor, chain: index }, chain.center.map(|node| first + node).or(partial_center));
            self.chains.push(SceneChain { id, chain, entries: start..self.entries.len(), center });
        }
    }

    fn warn_about(&mut self, index: usize) {
        let (actor, model) = (&self.plan.actors[index], self.plan.settings.model);
        let node = |node: usize| &self.nodes[self.first_node[index] + node];
        let mut warnings = actor.rig.warnings.clone();
        warnings.extend(actor.clip.iter().flat_map(|play| play.clip.warnings.clone()));
        let cycles = &self.posers[index].constraints.warnings;
        warnings.extend(cycles.iter().filter(|warning| !actor.rig.warnings.contains(warning)).cloned());
        if actor.velocity != Velocity::Unset && !self.traits.uses_wind {
            warnings.push(Warning::new("velocity", format!("it acts on `particle` alone, so `{model}` ignores it")));
        }
        if actor.force.is_some() && !self.traits.follows_specification {
            warnings.push(Warning::new("force", format!("`{model}` ignores it; give that model a `wind`")));
        }
        if actor.rig.has_limits() && !self.plan.settings.obeys_limits() {
            let switched = self.plan.settings.departures.contains_key(&Departure::LimitsIgnored);
            let cause = if switched { Departure::LimitsIgnored.name() } else { model.name() };
            warnings.push(Warning::new(&actor.name, format!("its joint limits are ignored under `{cause}`")));
        }
        for chain in actor.rig.chains.iter().filter(|chain| !self.traits.uses_center && chain.center.is_some()) {
            warnings.push(Warning::new(&chain.name, format!("`{model}` ignores this chain's `center`")));
        }
        for (&animated, motion) in &actor.nodes {
            if motion.rotation.is_some() && node(animated).turns {
                warnings.push(Warning::new(&node(animated).label, "its spring overrides its animated rotation"));
            }
        }
        for constraint in &actor.rig.constraints {
            if let Some(input) = constraint.inputs(&actor.rig).into_iter().find(|&input| node(input).turns) {
                let text = format!(
                    "its constraint depends on the spring joint `{}`, which it sees unswung",
                    node(input).label
                );
                warnings.push(Warning::new(&node(constraint.node).label, text));
            }
        }
        self.warnings.extend(warnings);
    }
}
