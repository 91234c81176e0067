use crate::checks::comparison::{other_run, peak_lag, reference_paths};
use crate::checks::prelude::*;
use glam::{DAffine3, DQuat};

options! {
    /// Bones of the same name are in the same place as in another run, once that is scaled, turned and shifted.
    released Agrees {
        /// In metres. With none, and nothing to transform, positions and rotations must have the same bits.
        tolerance: f64 = 0.0,
        /// A further tolerance, as a share of this run's peak lag distance.
        share: f64 = 0.0,
        /// Multiplies the other run's positions.
        scale: f64 = 1.0,
        /// Then turns them about the world's Y axis, in degrees.
        yaw: f64 = 0.0,
        /// Then is added to them.
        offset: DVec3 = DVec3::ZERO,
        /// How much later the same things happen in the other run, in seconds.
        delay: f64 = 0.0,
        /// Whether a bone that the other run lacks is left out, rather than a failure.
        shared: bool = false,
        /// Nodes or particles.
        on: Points = Points::Nodes,
    }
}

/// An instant, as a recorded frame and the share of the way to the next.
#[derive(Clone, Copy)]
struct Instant(usize, f64);

impl Instant {
    fn position(self, scope: &Scope, bone: usize) -> DVec3 {
        let Self(index, share) = self;
        let here = scope.position(index, bone);
        if share == 0.0 { here } else { here.lerp(scope.position(index + 1, bone), share) }
    }
}

/// For each of our frames, an instant that both runs can give. Only the run with the shorter steps is interpolated.
fn common_instants(ours: &[f64], theirs: &[f64], delay: f64) -> Vec<Option<[Instant; 2]>> {
    let same_clock = delay == 0.0 && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() <= SAME_TIME);
    let common = |index: usize| {
        if same_clock {
            return (index < theirs.len()).then_some([Instant(index, 0.0); 2]);
        }
        let time = ours[index] + delay;
        let before = theirs.partition_point(|&their| their <= time + SAME_TIME).checked_sub(1)?;
        let (since, our_step) = (time - theirs[before], ours[index] - ours[index.saturating_sub(1)]);
        match theirs.get(before + 1).map(|next| next - theirs[before]) {
            _ if since <= SAME_TIME => Some([Instant(index, 0.0), Instant(before, 0.0)]),
            Some(their_step) if their_step <= our_step + SAME_TIME => {
                Some([Instant(index, 0.0), Instant(before, since / their_step)])
            }
            _ => (since < our_step - SAME_TIME)
                .then(|| [Instant(index - 1, 1.0 - since / our_step), Instant(before, 0.0)]),
        }
    };
    (0..ours.len()).map(common).collect()
}

impl Invariant for Agrees {
    fn reference(&self) -> Reference {
        Reference::Given("with")
    }

    fn alignment(&self, _: &Trajectory, _: &Trajectory) -> RunAlignment {
        let turn = DQuat::from_rotation_y(self.yaw.to_radians());
        let place = DAffine3::from_scale_rotation_translation(DVec3::splat(self.scale), turn, self.offset);
        RunAlignment { place, delay: self.delay }
    }

    fn idle(&self, scope: &Scope) -> Option<String> {
        let is_plain = self.scale == 1.0 && self.yaw % 360.0 == 0.0 && self.offset == DVec3::ZERO && self.delay == 0.0;
        scope.idle_against_itself().filter(|_| is_plain)
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let scope = &scope.on(self.on)?;
        let (other, counterparts) = other_run(scope, "with", self.shared)?;
        let other = other.on(self.on)?;
        self.require_cover(scope, &other)?;
        let RunAlignment { place, delay } = self.alignment(scope.run, other.run);
        let instants = common_instants(&scope.run.times, &other.run.times, delay);
        let apart = |index: usize, bone: usize| {
            let [ours, theirs] = instants[index]?;
            Some(
                ours.position(scope, bone)
                    .distance(place.transform_point3(theirs.position(&other, counterparts[bone]?))),
            )
        };
        let limit = self.tolerance + if self.share == 0.0 { 0.0 } else { self.share * peak_lag(scope)? };
        let mut verdict =
            scope.gauge("distance from the other run", Unit::Length, apart).every(Bounds::at_most(limit))?;
        if self.share != 0.0 {
            verdict.detail += &format!(" ({} % of the peak lag)", amount(self.share * 100.0, ""));
        }
        let by_bits = limit == 0.0 && place == DAffine3::IDENTITY && !verdict.status.fails();
        let Some((ours, theirs)) = scope.run.rotations.as_ref().zip(other.run.rotations.as_ref()).filter(|_| by_bits)
        else {
            return Ok(verdict);
        };
        let twisted = |index: usize, bone: usize| {
            let their = theirs[other.run.sample(instants[index]?[1].0, counterparts[bone]?)];
            Some(f64::from(glam::Vec4::from(ours[scope.run.sample(index, bone)] - their).abs().max_element()))
        };
        let rotations = scope.gauge("quaternion difference", Unit::Count, twisted).every(Bounds::at_most(0.0))?;
        let same = format!("{} bones have the same bits over {}", other.bones.len(), scope.span());
        Ok(if rotations.status.fails() { rotations } else { Verdict { detail: same, ..verdict } })
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        let (run, other) = (kernel.rigid, kernel.reference?);
        let is_by_distance = self.tolerance > 0.0 && self.share == 0.0 && self.on == Points::Nodes;
        let finite = other.world.iter().all(|point| point.is_finite());
        (is_by_distance && finite && self.delay == 0.0 && other.times == run.times).then_some(())?;
        for (row, path) in reference_paths(kernel, self.alignment(run, other))? {
            kernel.sense(row, Sensor::Distance, |frame| Some(SensorInput::at(path[frame])))?;
        }
        Some(Dial::plain(kernel.margin).every(Bounds::at_most(self.tolerance)))
    }
}

impl Agrees {
    /// Fails unless the other run lasts, give or take a step, as long as the window.
    fn require_cover(&self, scope: &Scope, other: &Scope) -> Judged<()> {
        let [from, to] = [scope.window.start, scope.window.end - 1].map(|index| scope.run.times[index] + self.delay);
        let times = &other.run.times;
        let window = times.partition_point(|&time| time < from - SAME_TIME)
            ..times.partition_point(|&time| time <= to + SAME_TIME);
        Scope { window, ..other.clone() }.require_finite().map_err(|halt| halt.prefixed("in the other run, "))?;
        let step = times.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, f64::max) - SAME_TIME;
        match times.first().zip(times.last()) {
            Some((first, last)) if first - from <= step.max(SAME_TIME) && to - last <= step.max(SAME_TIME) => Ok(()),
            _ => {
                Err(Halt::no_rows(format!("the other run does not cover {} to {}", amount(from, "s"), amount(to, "s"))))
            }
        }
    }
}
