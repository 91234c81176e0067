//! `springlab run`.

use super::flags::{BackendFlags, FaultFlags, OpenFlags, OutFlags, SelectFlags};
use super::stored::{BaselineFlags, HistoryFlags};
use super::{Exit, say, watch};
use crate::base::console::remark;
use crate::base::error::{Error, Result};
use crate::base::provenance::{Provenance, recording};
use crate::base::shell::path_word;
use crate::base::text::plain;
use crate::report::{Medium, Progress, attach_animation, condense};
use crate::results::outcome;
use crate::results::report::{Report, Shard};
use crate::script::WORLD_ALONE;
use crate::search::sweep::WorldName;
use crate::sim::lab::Lab;
use crate::sim::run::Backend;
use crate::suite::{Agenda, Job, in_parallel};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Instant, SystemTime};

const EXAMPLES: &str = "\
Examples:
  springlab run
  springlab run scenarios/hair.lua --filter settles --set stiffness=2 --watch
  springlab run builtin:audit --fault stale-root-history --open
  springlab run suite.yaml --shard 2/3 --out reports/shard-2";

/// Run scenarios, and write their report
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Scripts, folders, .yaml suites or repro files [default: the built-in scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    pub select: SelectFlags,
    #[command(flatten)]
    faults: FaultFlags,
    #[command(flatten)]
    pub backend: BackendFlags,
    #[command(flatten)]
    pub out: OutFlags,
    #[command(flatten)]
    baselines: BaselineFlags,
    #[command(flatten)]
    history: HistoryFlags,
    /// Run the I-th of N parts, counted from 1; `springlab merge` joins them
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<(usize, usize)>,
    /// Run this world of each scenario's sweep alone, and stop there; `2:17` is one of its second sweep
    #[arg(long, value_name = "N", conflicts_with = "shard")]
    world: Option<WorldName>,
    /// List the scenarios instead of running them
    #[arg(long, conflicts_with_all = ["watch", "open"])]
    list: bool,
    /// Run again whenever a script, suite, avatar or clip is saved
    #[arg(long)]
    watch: bool,
    /// Add a gif or a glb of each scenario's failing run, or else of its first, to the report
    #[arg(long, value_name = "gif|glb")]
    animate: Option<Medium>,
    /// Show avatars' meshes in the player and in a gif, with clipped cloth in red. The report then holds a copy of them
    #[arg(long)]
    mesh: bool,
    #[command(flatten)]
    open: OpenFlags,
}

fn shard(text: &str) -> Result<(usize, usize), &'static str> {
    let parts = text.split_once('/').and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
    parts.filter(|&(index, count)| (1..=count).contains(&index)).ok_or("expected I/N with I from 1 to N, such as 2/3")
}

pub(super) fn run(args: Args) -> Result<Exit> {
    if args.list {
        return list(&args);
    }
    let lab = Arc::new(args.backend.lab(&args.out.out)?);
    let mut to_open = args.open.clone();
    let mut once = |inputs: &mut BTreeSet<PathBuf>| {
        let (mut report, has_suite) = args.report(&lab, inputs)?;
        let code = args.history.publish(&mut report, &args.out.out, has_suite, args.is_partial())?;
        std::mem::take(&mut to_open).show(&args.out.out);
        Ok(Exit(code))
    };
    if args.watch { watch::repeat(&args.paths, &args.out.out, once) } else { once(&mut BTreeSet::new()) }
}

impl Args {
    /// A whole run with no fault, for a command that does its own reporting.
    pub fn new(
        paths: Vec<PathBuf>,
        select: SelectFlags,
        backend: BackendFlags,
        out: OutFlags,
        baselines: BaselineFlags,
    ) -> Self {
        let (faults, history) = (FaultFlags { fault: Vec::new() }, HistoryFlags::default());
        Self {
            paths,
            select,
            faults,
            backend,
            out,
            baselines,
            history,
            shard: None,
            world: None,
            animate: None,
            mesh: false,
            list: false,
            watch: false,
            open: OpenFlags::default(),
        }
    }

    /// The scenarios that the arguments select.
    pub fn agenda(&self, lab: &Arc<Lab>) -> Result<Agenda> {
        let mut agenda = Agenda::collect(lab, &self.select.selection(&self.paths, self.faults.faults()))?;
        agenda.jobs.iter_mut().for_each(|job| job.variant.world = self.world);
        Ok(agenda)
    }

    /// Keeps the agenda's share that `--shard` names.
    fn take_shard(&self, agenda: &mut Agenda) -> Option<Shard> {
        self.shard.map(|(index, count)| agenda.shard(index, count))
    }

    /// Whether scenarios are left out on purpose.
    fn is_partial(&self) -> bool {
        self.select.filter.is_some() || !self.select.tag.is_empty() || self.world.is_some()
    }

    /// Runs everything, and adds the files that it read to `inputs`. Also says whether a suite was among the paths.
    pub fn report(&self, lab: &Arc<Lab>, inputs: &mut BTreeSet<PathBuf>) -> Result<(Report, bool)> {
        let (started, clock) = (SystemTime::now(), Instant::now());
        let mut agenda = self.agenda(lab)?;
        let whole_folder = self.paths.iter().any(|path| path.is_dir());
        let orphans = self.baselines.survey(&agenda.jobs, &self.backend, whole_folder);
        let shard = self.take_shard(&mut agenda);
        let outcomes = self.run_jobs(lab, &mut agenda);
        inputs.append(&mut agenda.inputs);

        let mut report = Report::new(&agenda.title, lab.runner.adapter(), outcomes);
        report.shard = shard.map(|shard| Shard { asked: agenda.asked.clone(), ..shard });
        report.provenance = Some(Provenance { baselines: self.baselines.described(), ..agenda.provenance(lab) });
        report.orphans = if self.is_partial() { BTreeSet::new() } else { orphans };
        report.started = started.duration_since(SystemTime::UNIX_EPOCH).ok().map(|since| since.as_secs());
        report.seconds = clock.elapsed().as_secs_f64();
        let unused = agenda.unused_parameter().or_else(|| self.unused_world(&report.scenarios));
        refuse_unused(&mut report, unused);
        Ok((report, agenda.has_suite))
    }

    /// Runs the agenda's jobs, and adds what they asked for and read to it.
    pub fn run_jobs(&self, lab: &Arc<Lab>, agenda: &mut Agenda) -> Vec<outcome::Outcome> {
        let progress = Progress::new(agenda.jobs.len());
        let finished = in_parallel(&agenda.jobs, |job| {
            let (mut finished, mut files) = job.run_recording(lab);
            finished.value.replay = self.replay(job, &finished.asked);
            if self.mesh {
                finished.value.show_meshes();
            }
            self.animate.iter().for_each(|&medium| attach_animation(&mut finished.value, medium));
            files.absorb(recording(|| self.baselines.finish(job, &mut finished.value, &self.backend)).1);
            condense(&mut finished.value);
            progress.scenario(&finished.value);
            (finished, files)
        });
        progress.finish();
        let mut outcomes = Vec::new();
        for (finished, files) in finished {
            agenda.files.absorb(files);
            agenda.asked.extend(finished.asked);
            agenda.inputs.extend(finished.inputs);
            outcomes.push(finished.value);
        }
        outcomes
    }

    /// The command that runs this one scenario again.
    fn replay(&self, job: &Job, asked: &BTreeSet<String>) -> Vec<String> {
        let world = self.world.iter().flat_map(|world| ["--world".to_owned(), world.to_string()]).collect();
        [replay(job, &self.select, asked), self.faults.words(), self.backend.words(), self.baselines.words(), world]
            .concat()
    }

    /// The error that `--world` is, if no scenario has the sweep that it names.
    fn unused_world(&self, outcomes: &[outcome::Outcome]) -> Option<Error> {
        let is_used = outcomes.iter().flat_map(|it| &it.checks).any(|check| check.verdict.kind == WORLD_ALONE);
        let world = self.world.filter(|_| !is_used)?;
        Some(Error::input("--world", format!("no scenario that was run reaches a sweep number {}", world.sweep + 1)))
    }
}

/// The words that select one scenario, with the parameters that it asked for.
pub(super) fn replay(job: &Job, select: &SelectFlags, asked: &BTreeSet<String>) -> Vec<String> {
    let mut words: Vec<String> = vec!["springlab".into(), "run".into(), path_word(&job.origin)];
    if job.broken().is_none() && !job.is_repro() {
        words.extend(["--filter".into(), exactly(&job.name)]);
    }
    let used = select.set.iter().filter(|(key, _)| asked.contains(key));
    words.extend(used.flat_map(|(key, value)| match key.starts_with('-') {
        true => vec![format!("--set={key}={value}")],
        false => vec!["--set".into(), format!("{key}={value}")],
    }));
    words.extend(select.limit_words());
    words
}

/// The pattern that matches `name` alone.
fn exactly(name: &str) -> String {
    // These two need no backslash outside brackets, and are common in names.
    format!("^{}$", regex::escape(name).replace(r"\-", "-").replace(r"\#", "#"))
}

fn list(args: &Args) -> Result<Exit> {
    let on_cpu = BackendFlags::on(Backend::Simd);
    let mut agenda = args.agenda(&Arc::new(on_cpu.lab(&args.out.out)?))?;
    args.take_shard(&mut agenda);
    for job in agenda.jobs.iter().filter(|job| job.broken().is_none()) {
        let tags: String = job.tags.iter().map(|tag| format!("  #{tag}")).collect();
        say(plain(&format!("{}:{}  {}{tags}", job.file.display(), job.line().unwrap_or(1), job.name)));
    }
    let errors = agenda.jobs.iter().filter_map(Job::broken).inspect(|error| remark(format!("error: {error}")));
    Ok(Exit(errors.map(Error::exit_code).max().unwrap_or(0)))
}

/// Makes an unused parameter the report's error, unless a scenario was stopped before it could ask for it.
pub(super) fn refuse_unused(report: &mut Report, unused: Option<Error>) {
    if let Some(error) = unused.filter(|_| report.scenarios.iter().all(|outcome| outcome.error.is_none())) {
        report.stop(&error);
    }
}
