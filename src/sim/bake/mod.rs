//! Baking: a plan becomes the flat program that the solvers step, and the rigid trajectory that they fill in.
//!
//! Whatever needs division or trigonometry (clips, constraints, gusts, teleport decisions) is done here, in `f64`.

mod columns;
mod fixed_step;
mod hazards;
mod inputs;
mod islands;
mod joints;
mod links;
mod order;
mod recorder;
mod scene;
mod teleports;
mod timeline;
mod validate;
mod world;

pub use columns::InputRows;
pub use inputs::shape_quads;
pub use recorder::Recorder;
pub use validate::{check_size, validate};

use crate::base::error::{Result, Warning};
use crate::sim::plan::{NodeId, Plan};
use crate::sim::solver::program::{NONE, Program, Step, fault_bits};
use inputs::InputWriter;
use islands::Layout;
use scene::Assembly;
use timeline::{Held, Timeline};
use world::World;

/// Write-back's dead zone, as a cosine: 1.146 degrees.
const DEAD_ZONE: f32 = 0.9998;

/// A plan, ready to step.
#[derive(Clone, Debug)]
pub struct Baked {
    /// For the solvers.
    pub program: Program,
    /// Turns their samples into a trajectory.
    pub recorder: Recorder,
    /// What the program's numbers stand for.
    pub names: Names,
    /// From the rigs, the clips and the plan.
    pub warnings: Vec<Warning>,
}

/// What a program's numbers stand for.
#[derive(Clone, Debug)]
pub struct Names {
    /// Each joint.
    pub joints: Vec<JointOrigin>,
    /// The label of each sample's node.
    pub samples: Vec<String>,
}

/// What one of a program's joints stands for.
#[derive(Clone, Debug)]
pub struct JointOrigin {
    /// The label of the node that it turns or, under `particle`, of the particle's node.
    pub label: String,
    /// The node whose settings it uses.
    pub settings_of: NodeId,
    /// Whether it is a kinematic root particle.
    pub root: bool,
}

/// Bakes `plan`, or says what is wrong with it.
pub fn bake(plan: &Plan) -> Result<Baked> {
    validate(plan)?;
    let read = plan.as_read()?;
    let scene = Assembly::new(&read, plan)?;
    let mut world = World::new(&scene);
    let layout = Layout::new(&scene, &world.posed);
    let mut timeline = Timeline::new(&scene, &layout, &world.posed);
    let mut inputs = InputWriter::new(&scene, &layout);
    let mut recorder = Recorder::new(&scene, &layout);
    let mut timelines = vec![Vec::new(); layout.groups];
    let mut substeps = Vec::new();

    for (frame, time) in (0..).zip(plan.clock.times()) {
        world.advance(frame, time);
        let (beats, stepping) = timeline.beats(frame, &world);
        let last = beats.len() - 1;
        for (index, beat) in beats.into_iter().enumerate() {
            let posed = match beat.held {
                Held::Before => &world.before,
                Held::Between { remaining } => &world.posed.back_to(&scene, &world.before, remaining),
                Held::Current => &world.posed,
            };
            inputs.push(&world, posed, &beat)?;
            let first_substep = substeps.len() as u32;
            substeps.extend(&beat.substeps);
            let frame = if index == last { frame } else { NONE };
            for (steps, &reset) in timelines.iter_mut().zip(&beat.resets) {
                steps.push(match reset {
                    true => Step { flags: Step::RESET, first_substep, end_substep: first_substep, frame },
                    false => Step { flags: beat.flags, first_substep, end_substep: substeps.len() as u32, frame },
                });
            }
        }
        recorder.push(&world, timelines[0].len() - 1, stepping)?;
    }

    let names = Names { joints: layout.joint_origins(&scene), samples: layout.sample_labels(&scene) };
    let warnings = scene.warnings.iter().chain(&layout.warnings).cloned().collect();
    let (islands, inputs) = inputs.finish();
    let program = Program {
        kernel: scene.traits.kernel,
        dead_zone: if plan.settings.particle.dead_zone { DEAD_ZONE } else { 2.0 },
        faults: fault_bits(&plan.faults),
        samples: names.samples.len(),
        joints: names.joints.len(),
        figures: 0,
        islands,
        timelines,
        substeps,
        inputs,
    };
    Ok(Baked { program, recorder, names, warnings })
}
