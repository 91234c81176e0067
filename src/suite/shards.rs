//! Joining the reports of a run's shards.

use crate::base::error::{Error, Result};
use crate::results::report::{Report, Shard};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::PathBuf;

/// The report of the whole run. Shards that are missing, repeated or from another run are refused.
pub fn merged(parts: Vec<(PathBuf, Report)>) -> Result<Report> {
    let mut by_index: BTreeMap<usize, (PathBuf, Report)> = BTreeMap::new();
    let mut count = 0;
    for (folder, report) in parts {
        let refuse = |cause: String| Err(Error::input(folder.display(), cause));
        let Some(shard) = &report.shard else { return refuse("this report is not from `run --shard`".into()) };
        if let Some((other, cause)) = by_index.values().find_map(|(other, it)| Some((other, mismatch(&report, it)?))) {
            return refuse(format!("this shard does not belong with {}: {cause}", other.display()));
        }
        if let Some((other, _)) = by_index.get(&shard.index) {
            return refuse(format!(
                "shard {}/{} is repeated: {} is the same one",
                shard.index,
                shard.count,
                other.display()
            ));
        }
        count = shard.count;
        by_index.insert(shard.index, (folder, report));
    }
    let missing = (1..=count).filter(|index| !by_index.contains_key(index)).take(10);
    let missing: Vec<_> = missing.map(|index| format!("{index}/{count}")).collect();
    if !missing.is_empty() {
        return Err(Error::input("merge", format!("shard {} is missing", missing.join(", "))));
    }
    let whole = by_index.into_values().map(|(_, report)| report).reduce(joined);
    whole.map(in_order).ok_or_else(|| Error::input("merge", "there is no shard"))
}

fn mismatch(a: &Report, b: &Report) -> Option<String> {
    let (Some(Shard { count, selection, .. }), Some(other)) = (&a.shard, &b.shard) else { return None };
    if *count != other.count {
        Some(format!("it is one of {count}, not of {}", other.count))
    } else if a.springlab != b.springlab {
        Some(format!("springlab {} wrote it, not {}", a.springlab, b.springlab))
    } else {
        (*selection != other.selection)
            .then(|| "their scenarios, scripts, parameters, faults or backends differ".into())
    }
}

fn joined(mut whole: Report, part: Report) -> Report {
    whole.scenarios.extend(part.scenarios);
    whole.problems.extend(part.problems);
    whole.started = whole.started.into_iter().chain(part.started).min();
    whole.seconds = whole.seconds.max(part.seconds);
    // The heading claims no more than the weakest shard can.
    if part.adapter.as_ref().is_none_or(|adapter| adapter.tier != "exact") && whole.adapter.is_some() {
        whole.adapter = part.adapter;
    }
    whole
}

/// A split scenario is in every shard; the copy that ended worst stands for it.
fn in_order(mut whole: Report) -> Report {
    whole.scenarios.sort_by_key(|scenario| (scenario.ordinal, Reverse(scenario.exit_code())));
    whole.scenarios.dedup_by_key(|scenario| scenario.ordinal);
    whole.problems.sort();
    whole.problems.dedup();
    Report { shard: None, changes: None, ..whole }
}
