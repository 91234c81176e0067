//! Finding where two backends first part, and saying so.

use crate::base::verdict::{Status, Verdict};
use crate::sim::bake::Names;
use crate::sim::plan::Kernel;
use crate::sim::solver::program::{NONE, Program, Quad, Sample, Stage};
use crate::sim::solver::{Recorded, Stretch};

/// Where a backend first left the scalar solver.
#[derive(Clone, Copy, Debug)]
pub struct Mismatch {
    pub frame: usize,
    place: Divergence,
    /// Scalar's value, then the other's.
    values: [Quad; 2],
}

#[derive(Clone, Copy, Debug)]
enum Divergence {
    /// `substep` counts from 1 within the frame, warm-up included.
    Stage { substep: usize, stage: Stage, joint: usize },
    /// What was recorded of a node differs, although no stage does.
    Sample { node: usize, field: &'static str },
}

/// The largest difference between two quads' words: infinite if only one is finite, and 0 if neither is.
fn distance(a: Quad, b: Quad) -> f64 {
    let word = |(a, b): (f32, f32)| match (a.is_finite(), b.is_finite()) {
        (true, true) => (f64::from(a) - f64::from(b)).abs(),
        (false, false) => 0.0,
        _ => f64::INFINITY,
    };
    a.into_iter().zip(b).map(word).fold(0.0, f64::max)
}

/// Compares by bits the frames of `stretch` that lie before `end_frame`.
pub fn first_differing_frame(
    program: &Program,
    stretch: &Stretch,
    scalar: &Recorded,
    other: &Recorded,
    end_frame: usize,
) -> Option<Mismatch> {
    let bits = |sample: &Sample| bytemuck::cast::<Sample, [u32; 16]>(*sample);
    let compared = scalar.samples.iter().zip(&other.samples).take((end_frame - stretch.frames.start) * program.samples);
    compared.enumerate().filter(|(_, (a, b))| bits(a) != bits(b)).find_map(|(at, (a, b))| {
        // Where a world blows up, backends need agree only that it does.
        if !a.is_finite() && !b.is_finite() {
            return None;
        }
        let fields = [
            ("position", [a.position, b.position]),
            ("rotation", [a.swing, b.swing]),
            ("particle", [a.particle, b.particle]),
            ("previous particle", [a.previous, b.previous]),
        ];
        let (field, values) = fields.into_iter().find(|(_, [a, b])| a.map(f32::to_bits) != b.map(f32::to_bits))?;
        let place = Divergence::Sample { node: at % program.samples, field };
        Some(Mismatch { frame: stretch.frames.start + at / program.samples, place, values })
    })
}

/// Whether two write-backs differ only in that one fell just inside the dead zone and the other just outside.
fn straddles_dead_zone(program: &Program, [a, b]: [Quad; 2], tolerance: f64) -> bool {
    let cosine = |q: Quad| 2.0 * f64::from(q[3]).powi(2) - 1.0;
    let on_edge = |q: Quad| (cosine(q) - f64::from(program.dead_zone)).abs() < tolerance / 10.0;
    program.kernel == Kernel::Particle && (a[3] == 1.0 && on_edge(b) || b[3] == 1.0 && on_edge(a))
}

impl Mismatch {
    /// The largest difference between the taps of the frames before `end_frame`, and the first beyond `tolerance`.
    /// Both are relative to the farthest coordinate where that is over a metre, as rounding is.
    pub fn among_taps(
        program: &Program,
        stretch: &Stretch,
        scalar: &Recorded,
        other: &Recorded,
        tolerance: f64,
        end_frame: usize,
    ) -> (f64, Option<Self>) {
        let coordinates =
            scalar.samples.iter().filter(|sample| sample.is_finite()).flat_map(|sample| &sample.position[..3]);
        let extent = coordinates.fold(1.0_f64, |extent, word| extent.max(word.abs().into()));
        let passes: &[&[Stage]] = match program.kernel {
            Kernel::Vrm => &[&Stage::ALL],
            Kernel::Particle => &[&Stage::ALL[..3], &Stage::ALL[3..]],
        };
        let (mut largest, mut frame) = (0.0_f64, stretch.frames.start);
        for row in stretch.steps.clone() {
            for substep in program.substeps_of(row).filter(|_| frame < end_frame) {
                let first = (substep - stretch.substeps.start) * program.joints;
                let in_order = passes.iter().flat_map(|pass| {
                    (0..program.joints).flat_map(|joint| pass.iter().map(move |&stage| (joint, stage)))
                });
                for (joint, stage) in in_order {
                    let values = [scalar, other].map(|recorded| recorded.taps[first + joint][stage as usize]);
                    if stage == Stage::Rotate && straddles_dead_zone(program, values, tolerance) {
                        continue;
                    }
                    largest = largest.max(distance(values[0], values[1]) / extent);
                    if largest > tolerance {
                        let frame_start = program.steps()[..row]
                            .iter()
                            .rposition(|step| step.frame != NONE)
                            .map_or(0, |last| last + 1);
                        let substep = 1 + substep - program.substeps_of(frame_start).start;
                        return (
                            largest,
                            Some(Self { frame, place: Divergence::Stage { substep, stage, joint }, values }),
                        );
                    }
                }
            }
            frame += usize::from(program.steps()[row].frame != NONE);
        }
        (largest, None)
    }

    pub fn verdict(&self, backend: &str, names: &Names, program: &Program) -> Verdict {
        let (frame, mut words) = (self.frame, 4);
        let (bone, place) = match self.place {
            Divergence::Stage { substep, stage, joint } => {
                let origin = &names.joints[joint];
                words = if stage == Stage::Rotate { 4 } else { 3 };
                let name = if origin.root && stage == Stage::Predict { "kinematic" } else { stage.name() };
                let relative = if program.kernel == Kernel::Vrm && words == 3 { " (tail from head)" } else { "" };
                (&origin.label, format!("substep {substep}, stage {name}, joint {}{relative}", origin.label))
            }
            Divergence::Sample { node, field } => {
                (&names.samples[node], format!("in the {field} recorded for {}", names.samples[node]))
            }
        };
        let [scalar, other] = self.values.map(|quad| {
            let shown = |show: fn(&f32) -> String| quad[..words].iter().map(show).collect::<Vec<_>>().join(", ");
            format!("({}) = [{}]", shown(f32::to_string), shown(|word| format!("{:08x}", word.to_bits())))
        });
        let detail =
            format!("{backend} leaves scalar at frame {frame}, {place}: scalar has {scalar}, {backend} has {other}");
        let mut verdict = Verdict::new("lockstep", Status::Fail, detail);
        verdict.measured = Some(distance(self.values[0], self.values[1])).filter(|distance| distance.is_finite());
        (verdict.bone, verdict.frame) = (Some(bone.clone()), Some(frame as u32));
        if let Divergence::Stage { substep, .. } = self.place {
            verdict.figures.insert("substep".into(), substep as f64);
        }
        verdict
    }
}
