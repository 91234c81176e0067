use crate::avatar::rig::{Limit, LimitRange};
use crate::checks::prelude::*;
use crate::checks::sensing::CHORD_SLACK;
use crate::sim::solver::folds::BeyondFold;
use crate::trajectories::BoneKind;
use glam::{DQuat, DVec4};

options! {
    /// Every link that has a joint limit points within it. A link is selected by the bone that it turns.
    WithinLimits {
        /// The most that it may be outside, in degrees. A 32-bit cosine cannot tell 0.02 degrees from none.
        tolerance: f64 = 0.05,
        /// Some link must come this near the edge of its limit, in degrees, or the limits were not put to the test.
        margin: f64 = 1.0,
    }
}

/// A link that has a limit.
struct LimitedLink<'a> {
    limit: Limit,
    bind_rotation: DQuat,
    /// The translation of its tail on each frame.
    tail: Box<dyn Fn(u32) -> DVec3 + Sync + 'a>,
}

impl LimitedLink<'_> {
    /// Its direction in limit space when its node has the local `rotation`, and its direction there in the bind pose.
    /// A link of no length has none.
    fn directions(&self, frame: u32, rotation: DQuat) -> Option<[DVec3; 2]> {
        let axis = (self.tail)(frame).try_normalize()?;
        let into_limit = self.limit.frame(axis).inverse();
        Some([self.bind_rotation.inverse() * rotation * axis, axis].map(|it| (into_limit * it).normalize()))
    }
}

/// The limited link that each row's bone turns. Where several chains turn a node, the last one's rotation stands.
fn limited_links<'a>(plan: &'a Plan, run: &Trajectory) -> Vec<Option<LimitedLink<'a>>> {
    let mut links = std::collections::BTreeMap::new();
    for (number, actor) in plan.actors.iter().enumerate() {
        for (chain, index) in actor.rig.chains.iter().flat_map(|it| (0..it.links()).map(move |index| (it, index))) {
            let (joint, bone) = (chain.joints[index], chain.bone(&actor.rig.nodes, index));
            let moving = chain.joints.get(index + 1).and_then(|tail| actor.nodes.get(&tail.node)?.translation.as_ref());
            let link = joint.limit.map(|limit| LimitedLink {
                limit,
                bind_rotation: actor.rig.nodes[joint.node].rest.rotation,
                tail: Box::new(move |frame| moving.map_or(bone, |track| *track.at(frame))),
            });
            links.insert((number, joint.node), link);
        }
    }
    let bones = run.bones.iter();
    bones.map(|bone| links.remove(&(bone.actor, bone.node.filter(|_| bone.kind == BoneKind::Spring)?))?).collect()
}

/// The frames that are judged. A reset goes to the bind pose, which may lie outside the limit, and a pause keeps that.
fn stepped_since_a_reset(run: &Trajectory) -> Vec<bool> {
    let mut has_stepped = vec![false; run.frames.len()];
    for index in 1..run.frames.len() {
        let was_reset = run.stepping.as_ref().is_some_and(|stepping| stepping[index].reset.is_some());
        // Another engine need not say how many substeps it took.
        let stepped = if run.engine.is_some() { run.is_stepped(index) } else { run.has_substeps(index) };
        has_stepped[index] =
            !was_reset && (has_stepped[index - 1] || stepped && run.times[index] > run.times[index - 1]);
    }
    has_stepped
}

impl Invariant for WithinLimits {
    fn judge(&self, scope: &Scope) -> Judged {
        let plan =
            scope.plan.ok_or_else(|| Halt::not_run("a trajectory that was read does not record joint limits"))?;
        let (run, rotations, read) = (scope.run, channel(&scope.run.rotations, "rotations")?, plan.as_read()?);
        let links = limited_links(&read, run);
        if scope.bones.iter().all(|&bone| links[bone].is_none()) {
            return Err(Halt::not_exercised("no selected bone turns a link that has a limit"));
        }
        let has_stepped = stepped_since_a_reset(run);
        let seen = |index: usize, bone: usize| {
            let (link, rotation) = (links[bone].as_ref()?, rotations[run.sample(index, bone)].as_dquat().normalize());
            has_stepped[index].then_some((link.limit.range, link.directions(run.frames[index], rotation)?))
        };
        let excess = |index, bone| seen(index, bone).map(|(range, [now, _])| range.excess(now).to_degrees());
        let verdict =
            scope.gauge("angle beyond the limit", Unit::Degrees, excess).every(Bounds::at_most(self.tolerance))?;

        // A hinge acts on every swing. A range with no room has a link on its edge even in an avatar that stands still.
        let tests_its_limit = |(index, bone)| {
            seen(index, bone).is_some_and(|(range, [now, bind])| {
                let swung = now.distance(bind) > self.tolerance.to_radians();
                let disturbed = swung || scope.step(index, bone).is_some_and(|step| step > 0.0);
                disturbed && range.room(now).to_degrees() <= self.margin
                    || swung && matches!(range, LimitRange::Hinge { .. })
            })
        };
        let reason = || format!("no link comes within {} of its limit in {}", amount(self.margin, "deg"), scope.span());
        Ok(verdict.exercised_if(scope.samples().any(tests_its_limit), reason))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        let (run, read) = (kernel.rigid, kernel.plan.as_read().ok()?);
        let (links, has_stepped) = (limited_links(&read, run), stepped_since_a_reset(run));
        let swung = self.tolerance.to_radians() + CHORD_SLACK;
        for (row, link) in kernel.rows()?.into_iter().filter_map(|row| Some((row, links[row].as_ref()?))) {
            let (angle, yaw) = link.limit.range.angles();
            let ((sine, cosine), (yaw_sine, yaw_cosine)) = (libm::sincos(angle), libm::sincos(yaw.unwrap_or(0.0)));
            let input = kernel.store(run.frames.iter().zip(&has_stepped).map(|(&frame, &has_stepped)| {
                let axis = (link.tail)(frame).try_normalize();
                let (weight, axis) = (if has_stepped && axis.is_some() { 0.0 } else { -1.0 }, axis.unwrap_or(DVec3::Y));
                let into_limit = DVec4::from(link.limit.frame(axis).inverse());
                [axis.extend(weight), into_limit, DVec4::new(cosine, sine, yaw_cosine, yaw_sine)]
            }));
            kernel.add(row, Fold::Beyond, [f64::from(yaw.is_none()), swung * swung, 0.0]).rigid = input;
        }
        // The kernel's angle may overstate one that is outside, so only a pass is certain.
        let (tolerance, margin) = (self.tolerance, self.margin);
        Some(Box::new(move |words, _| {
            let BeyondFold { most, most_while_swung } = words.into();
            let degrees = |sine: f64| libm::asin(sine.clamp(-1.0, 1.0)).to_degrees();
            let is_within = 2.0 * degrees(most? + CHORD_SLACK) <= tolerance;
            let came_near = degrees(most_while_swung? - CHORD_SLACK) >= -margin.min(89.0);
            (is_within && came_near)
                .then(|| WorldVerdict::new(Status::Pass, [most.map(|it| degrees(it).max(0.0)), None]))
        }))
    }
}
