//! `springlab audit`.

use super::Exit;
use super::flags::{BackendFlags, OpenFlags, OutFlags, SelectFlags};
use crate::base::error::{At, Error, Result};
use crate::base::fault::{Fault, Faults};
use crate::results::report::Report;
use crate::script::check_kinds;
use crate::sim::run::Backend;
use crate::suite::audit::Audit;
use crate::suite::{Agenda, Job};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

/// The built-in scenarios that between them catch every fault.
const BUILT_IN: [&str; 2] = ["builtin:audit", "builtin:field"];

const EXAMPLES: &str = "\
Examples:
  springlab audit
  springlab audit scenarios/hair.lua --open
  springlab audit --fault stale-root-history,velocity-ignored";

/// Switch each fault on in turn, and show which checks catch it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// Your own scripts, folders or .yaml suites [default: the built-in scenarios]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    select: SelectFlags,
    /// Try only this fault; may be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    fault: Vec<Fault>,
    #[command(flatten)]
    backend: BackendFlags,
    #[command(flatten)]
    out: OutFlags,
    #[command(flatten)]
    open: OpenFlags,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    if args.backend.engine.is_some() {
        return Err(Error::input(
            "--engine",
            "faults are switched on in the lab's own solvers; use `springlab run --engine`",
        ));
    }
    let (clock, out) = (Instant::now(), &args.out.out);
    let lab = Arc::new(args.backend.lab(out)?);
    let paths = if args.paths.is_empty() { BUILT_IN.map(PathBuf::from).into() } else { args.paths.clone() };
    let mut agenda = Agenda::collect(&lab, &args.select.selection(&paths, Faults::default()))?;
    let lockstep = args.backend.backend == Backend::Lockstep;
    let whole_catalogue = args.paths.is_empty() && args.select.filter.is_none() && args.select.tag.is_empty();
    let replay = |job: &Job, asked: &BTreeSet<String>| {
        [super::run::replay(job, &args.select, asked), args.backend.words()].concat()
    };
    // Lockstep shows the sound runs equal on every backend, so one backend can stand for all in the many faulty ones.
    let on_cpu = BackendFlags::on(Backend::Scalar);
    let audit = Audit {
        faulty_lab: if lockstep { Arc::new(on_cpu.lab(out)?) } else { lab.clone() },
        no_lockstep: match (lockstep, lab.runner.adapter()) {
            (false, _) => Some("only `--backend lockstep` can see them".into()),
            (true, None) => Some("there is no GPU; `springlab doctor` says how to get a driver".into()),
            (true, Some(_)) => None,
        },
        lab: lab.clone(),
        only: args.fault.iter().copied().collect(),
        covers_everything: whole_catalogue || !args.fault.is_empty(),
        required_kinds: if whole_catalogue { check_kinds() } else { Vec::new() },
        replay: &replay,
    };
    let (findings, sound) = audit.run(&mut agenda);
    if let Some(unused) = agenda.unused_parameter().filter(|_| sound.iter().all(|outcome| outcome.error.is_none())) {
        return Err(unused);
    }

    let mut report = Report::new(format!("audit of {}", agenda.title), lab.runner.adapter(), sound);
    report.seconds = clock.elapsed().as_secs_f64();
    report.audit_json = Some(serde_json::to_string_pretty(&findings).at("audit.json")? + "\n");
    report.provenance = Some(agenda.provenance(&lab));
    report.problems = findings.problems();
    report.audit = Some(findings.matrix);
    let code = report.publish(out)?;
    args.open.show(&args.out.out);
    Ok(Exit(code))
}
