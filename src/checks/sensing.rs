//! The in-kernel form of any check that bounds one reading of each bone.

use super::folding::{ContactWatch, FoldBuilder, FoldReader, WorldVerdict, admits, both};
use super::quantity::Quantity;
use super::scope::Points;
use crate::base::verdict::Bounds;
use crate::sim::solver::folds::{Fold, FoldOp, FoldWords, RangeFold, SensedPoint, Sensor};
use glam::DVec3;

/// How far rounding may move a reading, as a share of it.
const RELATIVE_SLACK: f64 = 1e-6;
/// The same for a chord between unit vectors or quaternions, whatever its size.
pub(super) const CHORD_SLACK: f64 = 2e-6;

/// What a [`Sensor`] is given on one frame.
#[derive(Clone, Copy, Default)]
pub(super) struct SensorInput {
    pub point: DVec3,
    pub weight: f64,
    pub direction: DVec3,
    pub offset: f64,
}

impl SensorInput {
    pub fn at(point: DVec3) -> Self {
        Self { point, ..Self::default() }
    }

    pub fn of_length(offset: f64) -> Self {
        Self { offset, ..Self::default() }
    }
}

/// A sensor on one bone.
#[derive(Clone, Copy)]
pub(super) struct Sensing {
    pub sensor: Sensor,
    pub point: SensedPoint,
    /// The row of the sensor's other node, if that is not the bone's parent.
    pub other: Option<usize>,
}

impl From<Sensor> for Sensing {
    fn from(sensor: Sensor) -> Self {
        Self { sensor, point: SensedPoint::Node, other: None }
    }
}

impl Sensing {
    pub fn on(self, points: Points) -> Self {
        Self { point: if points == Points::Nodes { SensedPoint::Node } else { SensedPoint::Particle }, ..self }
    }

    pub fn seen_from(self, other: usize) -> Self {
        Self { other: Some(other), ..self }
    }
}

/// Turns a sensor's readings into a check's figures.
#[derive(Clone, Copy)]
pub(super) struct Dial {
    /// It rises or falls throughout.
    convert: fn(f64) -> f64,
    /// How far rounding may move a reading.
    slack: f64,
}

/// The angle, in degrees, between two unit vectors whose ends are `chord` apart.
pub(super) fn chord_degrees(chord: f64) -> f64 {
    2.0 * libm::asin((chord / 2.0).clamp(0.0, 1.0)).to_degrees()
}

impl Dial {
    /// For [`Sensor::Turn`].
    pub const TURN: Self = Self { convert: |chord| 2.0 * chord_degrees(chord), slack: CHORD_SLACK };

    /// For readings that are figures as they stand.
    pub fn plain(slack: f64) -> Self {
        Self { convert: |reading| reading, slack }
    }

    /// The lowest figure and the highest, each with whether it is within `bounds` if that is certain.
    pub fn ends(self, words: FoldWords, bounds: Bounds) -> Option<[(f64, Option<bool>); 2]> {
        let RangeFold { most, least_negated, .. } = words.into();
        let mut ends = [-least_negated?, most?].map(|reading| {
            // Counts are exact.
            let slack = if self.slack == 0.0 { 0.0 } else { self.slack + RELATIVE_SLACK * reading.abs() };
            let [a, b] = [reading - slack, reading + slack].map(self.convert);
            ((self.convert)(reading), admits(bounds, a.min(b), a.max(b)))
        });
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        Some(ends)
    }

    /// Every figure must lie within `bounds`.
    pub fn every(self, bounds: Bounds) -> FoldReader {
        Box::new(move |words, _| {
            let [(low, low_passes), (high, high_passes)] = self.ends(words, bounds)?;
            let is_low = bounds.max.is_none() || bounds.min.is_some() && bounds.excess(low) > bounds.excess(high);
            Some(WorldVerdict::passing_if(
                both(low_passes, high_passes)?,
                [Some(if is_low { low } else { high }), None],
            ))
        })
    }

    /// The highest figure must lie within `bounds`.
    pub fn peak(self, bounds: Bounds) -> FoldReader {
        Box::new(move |words, _| {
            let [_, (high, passes)] = self.ends(words, bounds)?;
            Some(WorldVerdict::passing_if(passes?, [Some(high), None]))
        })
    }
}

impl FoldBuilder<'_> {
    /// Adds a sensor on one of [`Self::rows`]. `input` is `None` for a frame that has no reading.
    pub(super) fn sense(
        &mut self,
        row: usize,
        sensing: impl Into<Sensing>,
        input: impl Fn(usize) -> Option<SensorInput>,
    ) -> Option<&mut FoldOp> {
        let Sensing { sensor, point, other } = sensing.into();
        let other = other.map_or(Some(None), |other| self.node_beside(row, other).map(Some))?;
        let quads = (0..self.rigid.frames.len()).map(|frame| {
            let it = input(frame).unwrap_or(SensorInput { weight: -1.0, ..SensorInput::default() });
            [it.point.extend(it.weight), it.direction.extend(it.offset)]
        });
        let rigid = self.store(quads);
        let op = self.add(row, Fold::Range, [sensor as u8, point as u8, 0].map(f64::from));
        (op.rigid, op.parent) = (rigid, other.unwrap_or(op.parent));
        Some(op)
    }

    /// Senses each row's turn from one frame to the next, on the frames that `counts` admits.
    pub(super) fn sense_turns(&mut self, counts: impl Fn(usize) -> bool) -> Option<Dial> {
        let (run, rotations) = (self.rigid, self.rigid.rotations.as_ref()?);
        for row in self.rows()? {
            // The kernel knows only the part of a rotation that a joint adds.
            (0..run.frames.len()).all(|frame| rotations[run.sample(frame, row)] == rotations[row]).then_some(())?;
            self.sense(row, Sensor::Turn, |frame| (frame > 0 && counts(frame)).then(SensorInput::default))?;
        }
        Some(Dial::TURN)
    }

    /// Senses each row's least gap, or its whole link's, on the frames that `counts` admits.
    pub(super) fn sense_gaps(
        &mut self,
        colliders: &Option<String>,
        sensing: Sensing,
        counts: impl Fn(usize) -> bool,
    ) -> Option<ContactWatch> {
        let (run, radii) = (self.rigid, &self.rigid.colliders.as_ref()?.hit_radii);
        self.against_colliders(colliders, |kernel, row| {
            let radius = |frame| SensorInput { weight: radii[run.sample(frame, row)].into(), ..SensorInput::default() };
            kernel.sense(row, sensing.seen_from(run.bones[row].previous?), |frame| counts(frame).then(|| radius(frame)))
        })
    }
}

impl Quantity {
    /// Senses it on each of the kernel's rows; `None` if a kernel cannot.
    pub(super) fn sense(self, kernel: &mut FoldBuilder, on: Points) -> Option<Dial> {
        let (run, lengths) = (kernel.rigid, Dial::plain(kernel.margin));
        let along = |first: Self| DVec3::AXES[self as usize - first as usize];
        let with = |sensor: Sensor| Sensing::from(sensor).on(on);
        let mut dial = lengths;
        match self {
            Self::Turn => return kernel.sense_turns(|_| true),
            Self::Clearance => return kernel.sense_gaps(&None, with(Sensor::Gap), |_| true).map(|_| lengths),
            Self::LinkClearance => return kernel.sense_gaps(&None, with(Sensor::LinkGap), |_| true).map(|_| lengths),
            _ => {}
        }
        for row in kernel.rows()? {
            let rigid = |frame| run.rigid_at(frame, row);
            let (previous, always) = (run.bones[row].previous, |_| Some(SensorInput::default()));
            let axis = |point, direction| Some(SensorInput { point, direction, ..SensorInput::default() });
            match self {
                Self::Lag if on == Points::Nodes => {
                    dial = Dial { convert: chord_degrees, slack: CHORD_SLACK };
                    let has_angle = |frame| rigid(frame).distance(run.parent[run.sample(frame, row)].as_dvec3()) > 1e-6;
                    match kernel.has_simulated_parent(row) {
                        true => kernel.sense(row, Sensor::Aim, |frame| {
                            Some(SensorInput { point: rigid(frame), offset: 1.0, ..SensorInput::default() })
                        }),
                        // It is at its rigid position, so its reading is 0.
                        false => kernel.sense(row, Sensor::Along, |frame| has_angle(frame).then(SensorInput::default)),
                    }
                }
                Self::LagDistance => {
                    kernel.sense(row, with(Sensor::Distance), |frame| Some(SensorInput::at(rigid(frame))))
                }
                Self::LagX | Self::LagY | Self::LagZ => {
                    kernel.sense(row, with(Sensor::Along), |frame| axis(rigid(frame), along(Self::LagX)))
                }
                Self::X | Self::Y | Self::Z => {
                    kernel.sense(row, with(Sensor::Along), |_| axis(DVec3::ZERO, along(Self::X)))
                }
                Self::RootX | Self::RootY | Self::RootZ => {
                    let roots = &run.roots[run.bones[row].actor];
                    let direction = |frame: usize| roots[frame].matrix3.inverse().transpose() * along(Self::RootX);
                    let longest = (0..roots.len()).map(|frame| direction(frame).length()).fold(1.0, f64::max);
                    dial.slack = dial.slack.max(4.0 * kernel.margin * longest);
                    kernel.sense(row, with(Sensor::Along), |frame| axis(roots[frame].translation, direction(frame)))
                }
                Self::Step | Self::Speed => kernel.sense(row, with(Sensor::Step), |frame| {
                    let seconds = run.times[frame] - run.times[frame.checked_sub(1)?];
                    let weight = if self == Self::Step { 1.0 } else { 1.0 / seconds };
                    weight.is_finite().then(|| SensorInput { weight, ..SensorInput::default() })
                }),
                Self::Sag | Self::LinkLength if previous.is_none() => continue,
                Self::Sag => {
                    dial = Dial { convert: |chord| 90.0 - chord_degrees(chord), slack: CHORD_SLACK };
                    kernel.sense(row, with(Sensor::Aim).seen_from(previous?), |_| axis(DVec3::ZERO, DVec3::NEG_Y))
                }
                Self::LinkLength => kernel.sense(row, with(Sensor::Link).seen_from(previous?), always),
                Self::Contacts => {
                    dial = Dial::plain(0.0);
                    kernel.sense(row, Sensor::Pushes, always)
                }
                Self::Guards if kernel.plan.settings.model.traits().guards => {
                    dial = Dial::plain(0.0);
                    kernel.sense(row, Sensor::Guards, always)
                }
                _ => None,
            }?;
        }
        Some(dial)
    }
}
