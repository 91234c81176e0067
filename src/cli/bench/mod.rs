//! `springlab bench`.

mod whole;

use super::values::positive;
use super::{Exit, say};
use crate::avatar::named;
use crate::base::console::remark;
use crate::base::error::{At, Error, Result};
use crate::base::files;
use crate::base::num::Width;
use crate::search::sweep::Solver;
use crate::search::sweep::bench::{self, Spread};
use crate::sim::engine;
use crate::sim::plan::{Model, Plan, Poser};
use crate::sim::run::{Backend, RunOptions, Runner};
use serde::Serialize;
use serde_json::json;
use std::path::Path;
use std::process::Command;
use std::time::Duration;
use whole::Cost;

/// Five seconds at 60 fps.
const STEPS: u32 = 300;

/// Measure joint-steps a second for each model and backend, beside the real three-vrm
#[derive(clap::Args)]
#[command(after_help = "Example:\n  springlab bench --filter '^single' --json")]
pub(super) struct Args {
    /// Print JSON: `rows[]`, each with `name` and `joint_steps_per_s`
    #[arg(long)]
    json: bool,
    /// Only the rows whose name matches
    #[arg(long, value_name = "REGEX")]
    filter: Option<regex::Regex>,
    /// How long each row is measured for
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = positive)]
    seconds: f64,
    /// Exit with 3 if there is no GPU
    #[arg(long)]
    require_gpu: bool,
}

#[derive(Serialize)]
struct BenchRow {
    name: String,
    model: &'static str,
    /// `None` if it could not be measured.
    joint_steps_per_s: Option<f64>,
    /// The same of its slowest round and its fastest.
    #[serde(skip_serializing_if = "Option::is_none")]
    spread: Option<[f64; 2]>,
    /// Its rate over that of the `three-vrm` row, if it has the same avatar and motion.
    #[serde(skip_serializing_if = "Option::is_none")]
    times_three_vrm: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    not_run: Option<String>,
    /// Of a whole run.
    #[serde(flatten)]
    cost: Option<Cost>,
}

impl BenchRow {
    /// A machine's lack is the row's reason for not having run.
    fn new(name: &str, model: Model, rate: Result<Spread>, cost: Option<Cost>, three_vrm: Option<f64>) -> Result<Self> {
        let (rate, not_run) = match rate {
            Err(Error::Machine(reason)) => (None, Some(reason)),
            rate => (Some(rate?), None),
        };
        let (joint_steps_per_s, spread) =
            rate.map(|it| (it.median.round(), [it.least.round(), it.most.round()])).unzip();
        let times_three_vrm = joint_steps_per_s.zip(three_vrm).map(|(ours, theirs)| ours / theirs);
        Ok(Self { name: name.into(), model: model.name(), joint_steps_per_s, spread, times_three_vrm, not_run, cost })
    }

    fn line(&self) -> String {
        let Some((rate, [least, most])) = self.joint_steps_per_s.zip(self.spread) else {
            return format!("{:<38}not run: {}", self.name, self.not_run.as_deref().unwrap_or_default());
        };
        let spread = format!("({:.2} to {:.2})", least / 1e6, most / 1e6);
        let ratio = self.times_three_vrm.map(|ratio| format!("{ratio:>9.1} times three-vrm")).unwrap_or_default();
        let took = self.cost.map(|it| format!("{:>8.2} s, {} MiB", it.seconds, it.peak_mib)).unwrap_or_default();
        format!("{:<38}{:>9.2} {spread:<22}{ratio}{took}", self.name, rate / 1e6).trim_end().into()
    }
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let (duration, usual) = (Duration::from_secs_f64(args.seconds.min(3600.0)), bench::workload(Model::Vrm, STEPS)?);
    let is_wanted = |name: &str| args.filter.as_ref().is_none_or(|filter| filter.is_match(name));
    // Before the GPU is opened, whose memory would count as theirs.
    let workloads = whole::WORKLOADS.into_iter().filter(|(name, _)| is_wanted(name));
    let whole: Vec<_> = workloads.map(|(name, it)| (name, it.is_mannequin, it.measure(duration))).collect();
    let theirs = is_wanted(engine::THREE_VRM).then(|| three_vrm(&usual, duration));
    let baseline = theirs.clone().and_then(Result::ok).map(|rate| rate.median);

    let runner = Runner::new(RunOptions { require_gpu: args.require_gpu, ..RunOptions::default() })?;
    let (threads, joints) = (rayon::current_num_threads(), usual.actors[0].rig.joint_count());
    let workload = format!(
        "the mannequin ({joints} joints, colliders on, no centers) running for {STEPS} steps at 60 fps; sweeps check stable, lag and clearance on every bone"
    );
    let tell = |line: String| (!args.json).then(|| say(line));
    let adapter = runner.adapter().map_or("none".into(), |adapter| format!("{} ({})", adapter.name, adapter.driver));
    tell(format!("{workload}\n{threads} threads; GPU: {adapter}\n"));
    tell(format!("{:<38}million joint-steps a second: the median round (the slowest to the fastest)", ""));
    let mut rows: Vec<BenchRow> = Vec::new();
    let mut add = |row: BenchRow| {
        tell(row.line());
        rows.push(row);
    };
    for (name, is_mannequin, measured) in whole {
        let (cost, against) = (measured.as_ref().ok().map(|it| it.1), baseline.filter(|_| is_mannequin));
        add(BenchRow::new(name, Model::Vrm, measured.map(|it| it.0), cost, against)?);
    }
    if let Some(rate) = theirs {
        add(BenchRow::new(engine::THREE_VRM, Model::ThreeVrm, rate, None, None)?);
    }
    for model in Model::all() {
        let study = bench::study(bench::workload(model, STEPS)?);
        let prefix = if model == Model::Vrm { String::new() } else { format!("model-{model}/") };
        let simd = Solver::on(&runner, Backend::Simd);
        let gpu = || runner.required_gpu().map(|_| Solver { folding: Backend::Gpu, ..simd });
        let ways: [(&str, &dyn Fn() -> Result<Spread>); 5] = [
            ("single-scalar", &|| bench::single(&study.plan, Width::Scalar, duration)),
            ("single", &|| bench::single(&study.plan, Width::Widest, duration)),
            ("sweep-1-thread", &|| bench::sweep(&study, simd, Some(1), duration)),
            ("sweep-all-threads", &|| bench::sweep(&study, simd, None, duration)),
            ("sweep-gpu", &|| bench::sweep(&study, gpu()?, None, duration)),
        ];
        for (name, rate) in ways.map(|(way, rate)| (format!("{prefix}{way}"), rate)) {
            if is_wanted(&name) {
                add(BenchRow::new(&name, model, rate(), None, baseline)?);
            }
        }
    }
    if rows.is_empty() {
        return Err(Error::input("--filter", "it matches no row"));
    }
    if args.json {
        say(format!(
            "{:#}",
            json!({ "format": 1, "workload": workload, "threads": threads, "adapter": runner.adapter(), "rows": rows })
        ));
    }
    Ok(Exit::of(true))
}

/// The npm package's spring update alone, on the exported mannequin in the plan's poses.
fn three_vrm(plan: &Plan, duration: Duration) -> Result<Spread> {
    let folder = engine::installed().map_or_else(
        || {
            remark("installing three-vrm with npm, to measure against");
            engine::BuiltinEngine::ThreeVrm.setup()
        },
        Ok,
    )?;
    let (scratch, actor) = (tempfile::tempdir().at("bench")?, &plan.actors[0]);
    let (file, job, poser) =
        (scratch.path().join("mannequin.vrm"), scratch.path().join("job.json"), Poser::new(actor)?);
    let poses = |(frame, time): (u32, f64)| {
        let pose = poser.pose(frame, time);
        let bone = |&node: &usize| json!({ "node": node, "translation": pose[node].translation, "rotation": pose[node].rotation });
        actor.rig.humanoid.values().map(bone).collect::<Vec<_>>()
    };
    let frames: Vec<_> = (0..).zip(plan.clock.times()).map(poses).collect();
    files::write(&file, named::document(named::AVATAR, Path::new(""))?.to_glb()?)?;
    let described =
        json!({ "file": file, "dt": plan.clock.step_length(1), "seconds": duration.as_secs_f64(), "frames": frames });
    files::write(&job, described.to_string())?;

    let mut node = Command::new("node");
    node.args(["--input-type=module", "--eval", include_str!("../../../adapters/three-vrm/bench.mjs")])
        .current_dir(folder);
    let ended = node
        .stdin(std::fs::File::open(&job).at(job.display())?)
        .output()
        .map_err(|cause| Error::Machine(format!("node: {cause}")))?;
    let failure = |_| Error::Machine(format!("three-vrm failed: {}", String::from_utf8_lossy(&ended.stderr)));
    let [least, median, most] = serde_json::from_slice(&ended.stdout).map_err(failure)?;
    Ok(Spread { least, median, most }.rate_of(actor.rig.joint_count() as f64))
}
