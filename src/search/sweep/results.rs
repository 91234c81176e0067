//! A row of figures for each world.

use super::axis::model;
use super::{Criterion, Space, Study, Target};
use crate::base::table::{Column, Table};
use crate::base::verdict::{Status, Verdict};
use crate::checks::WorldVerdict;
use crate::sim::plan::Model;
use crate::sim::run::Backend;
use std::cmp::Ordering;

/// The columns that every sweep's table has.
pub const FIXED_COLUMNS: [&str; 4] = ["world", "passed", "fingerprint", "backend"];
/// The version of the results table, in its Parquet metadata.
const FORMAT: &str = "1";

impl Criterion {
    /// The names of the columns of its figures.
    pub fn figure_columns(&self) -> Vec<String> {
        let second = self.spec.named_figures().map(|figures| format!("{}_{}", self.name, figures.column));
        std::iter::once(self.name.clone()).chain(second).collect()
    }

    /// The name of the column of its status.
    pub fn status_column(&self) -> String {
        format!("{}_status", self.name)
    }

    /// `verdict`, with the limit and unit of the figure that a sweep keeps first.
    pub(super) fn sample(&self, verdict: Verdict) -> Verdict {
        let Some(figures) = self.spec.named_figures() else { return verdict };
        Verdict { limit: Some(figures.limit), unit: "m".into(), ..verdict }
    }

    /// What a sweep keeps of `verdict`.
    pub(super) fn brief(&self, verdict: &Verdict) -> WorldVerdict {
        let named = self.spec.named_figures().map(|it| it.names.map(|name| verdict.figures.get(name).copied()));
        let broken = verdict.status == Status::Fail && !verdict.broke_its_limit();
        WorldVerdict { broken, ..WorldVerdict::new(verdict.status, named.unwrap_or([verdict.measured, None])) }
    }
}

/// The greater is the one that broke, or else failed, or else passed, and then the one whose figure is further on the failing side.
pub(super) fn by_badness(a: &WorldVerdict, b: &WorldVerdict, sample: &Verdict) -> Ordering {
    let standing = |it: &WorldVerdict| [Status::Pass, Status::Fail].iter().position(|&status| status == it.status);
    let badness = |it: &WorldVerdict| match it.figures[0] {
        figure if figure.is_nan() => f32::INFINITY,
        figure if sample.limit_is_minimum => -figure,
        figure => figure,
    };
    (standing(a), a.broken).cmp(&(standing(b), b.broken)).then(badness(a).total_cmp(&badness(b)))
}

/// What comes back from one world.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// A hash of where the chains' ends were on every frame.
    pub fingerprint: u32,
    /// The backend that stepped it; `None` for another engine.
    pub backend: Option<Backend>,
    /// One for each criterion.
    pub findings: Vec<WorldVerdict>,
}

fn backend_name(backend: Option<Backend>) -> &'static str {
    backend.map_or("engine", Backend::name)
}

impl Row {
    /// What stepped it.
    pub fn backend_name(&self) -> &'static str {
        backend_name(self.backend)
    }

    /// Whether some check failed. One that had nothing to judge in this world did not.
    pub fn fails(&self) -> bool {
        self.findings.iter().any(|finding| finding.status == Status::Fail)
    }

    /// Whether every check ran, could have failed, and did not.
    pub fn passes(&self) -> bool {
        self.findings.iter().all(|finding| finding.status == Status::Pass)
    }
}

/// Every world's row.
#[derive(Clone, Debug)]
pub struct Results {
    /// Which values each world has.
    pub space: Space,
    checks: usize,
    fingerprints: Vec<u32>,
    backends: Vec<Option<Backend>>,
    findings: Vec<WorldVerdict>,
}

impl Results {
    pub(super) fn new(space: Space, checks: usize) -> Self {
        let findings = vec![WorldVerdict::new(Status::NotRun, [None; 2]); space.worlds * checks];
        Self { fingerprints: vec![0; space.worlds], backends: vec![None; space.worlds], space, checks, findings }
    }

    pub(super) fn set(&mut self, world: usize, row: &Row) {
        (self.fingerprints[world], self.backends[world]) = (row.fingerprint, row.backend);
        self.findings[world * self.checks..][..self.checks].copy_from_slice(&row.findings);
    }

    /// The row of `world`.
    pub fn row(&self, world: usize) -> Row {
        Row {
            fingerprint: self.fingerprints[world],
            backend: self.backends[world],
            findings: self.findings[world * self.checks..][..self.checks].to_vec(),
        }
    }

    /// What criterion number `check` found, world by world.
    pub fn findings(&self, check: usize) -> impl Iterator<Item = WorldVerdict> + Clone + '_ {
        self.findings.iter().skip(check).step_by(self.checks).copied()
    }

    /// How many worlds ended so under criterion number `check`.
    pub fn count(&self, check: usize, status: Status) -> usize {
        self.findings(check).filter(|finding| finding.status == status).count()
    }

    /// The worlds in which some check failed.
    pub fn failing(&self) -> impl Iterator<Item = usize> + '_ {
        let fails = |row: &[WorldVerdict]| row.iter().any(|finding| finding.status == Status::Fail);
        self.findings.chunks(self.checks).enumerate().filter(move |(_, row)| fails(row)).map(|(world, _)| world)
    }

    /// The `most` worlds that tell most about criterion number `check`, the worst first. `sample` is that check's
    /// verdict on any world, for its limit.
    pub fn worst(&self, check: usize, sample: &Verdict, most: usize) -> Vec<usize> {
        let mut worst: Vec<(usize, WorldVerdict)> = Vec::new();
        for (world, finding) in self.findings(check).enumerate() {
            let place = worst.partition_point(|(_, other)| by_badness(other, &finding, sample).is_ge());
            worst.insert(place, (world, finding));
            worst.truncate(most);
        }
        worst.into_iter().map(|(world, _)| world).collect()
    }

    /// The results as a table. Its worlds are numbered from 1.
    pub fn table(&self, study: &Study) -> Table {
        let worlds = self.space.worlds;
        let mut table = Table::default().with("world", Column::Count((1..=worlds as u32).collect()));
        for (axis, column) in study.axes.iter().zip(self.space.columns()) {
            let column = match axis.target {
                Target::Model => Column::Text(column.into_iter().filter_map(model).map(Model::name).collect()),
                _ => Column::Double(column),
            };
            table = table.with(&axis.name, column);
        }
        for (check, criterion) in study.criteria.iter().enumerate() {
            for (index, name) in criterion.figure_columns().into_iter().enumerate() {
                table = table
                    .with(name, Column::Single(self.findings(check).map(|finding| finding.figures[index]).collect()));
            }
            let statuses = self.findings(check).map(|finding| finding.status.name());
            table = table.with(criterion.status_column(), Column::Text(statuses.collect()));
        }
        let passed = self
            .findings
            .chunks(self.checks)
            .map(|row| u32::from(row.iter().all(|finding| finding.status == Status::Pass)));
        table = table
            .with("passed", Column::Count(passed.collect()))
            .with("fingerprint", Column::Count(self.fingerprints.clone()))
            .with("backend", Column::Text(self.backends.iter().copied().map(backend_name).collect()));
        table.notes.insert("springlab.sweep".into(), FORMAT.into());
        table
    }
}
