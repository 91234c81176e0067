//! History: a Parquet file of figures for each run. Appending adds a file, so it never touches what is there.

use crate::base::dataframe::Dataframe;
use crate::base::error::{At, Error, Result};
use crate::base::files::require_format;
use crate::base::table::{Column, Table};
use crate::results::diff::{FigureRow, Figures, changes};
use crate::results::report::{Change, Changes, Report};
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use xxhash_rust::xxh3::xxh3_64;

const FORMAT: u32 = 1;
/// The Parquet metadata key whose value is the format.
const FORMAT_KEY: &str = "springlab.history";
/// How many earlier runs a report looks back on.
const LOOK_BACK: usize = 30;

/// A folder of history. Runs are told apart by their reports' titles, so several suites may share one.
#[derive(Clone, Debug)]
pub struct History {
    folder: PathBuf,
}

impl History {
    /// The history in `folder`, which need not exist yet.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    /// What changed since the earlier runs of `report`'s title; `None` if there are none.
    ///
    /// `partial` says that scenarios were left out on purpose. A file that cannot be read is skipped, and said to be.
    pub fn changes(&self, report: &Report, partial: bool) -> Option<Changes> {
        let suffix = suffix(&report.title);
        let mut paths: Vec<PathBuf> = self.folder.read_dir().ok()?.flatten().map(|entry| entry.path()).collect();
        paths.retain(|path| path.file_name().is_some_and(|name| name.to_string_lossy().ends_with(&suffix)));
        paths.sort();
        let (mut earlier, mut skipped) = (Vec::new(), Vec::new());
        for path in &paths[paths.len().saturating_sub(LOOK_BACK)..] {
            match read(path) {
                Ok(figures) => earlier.push(figures),
                Err(error) => {
                    skipped.push(Change {
                        scenario: "history".into(),
                        detail: format!("skipped {error}"),
                        ..Change::default()
                    });
                }
            }
        }
        let mut found = match (earlier.is_empty(), skipped.is_empty()) {
            (true, true) => return None,
            (true, false) => Changes { against: "a history that cannot be read".into(), ..Changes::default() },
            (false, _) => changes(&earlier, &Figures::of(report, ""), partial),
        };
        found.other.splice(0..0, skipped);
        Some(found)
    }

    /// Every run's figures, the earliest run first.
    pub fn dataframe(&self) -> Result<Dataframe> {
        let listed = self.folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
        let mut paths: Vec<PathBuf> = listed.at(self.folder.display())?;
        paths.retain(|path| path.extension().is_some_and(|extension| extension == "parquet"));
        paths.sort();
        if paths.is_empty() {
            return Err(Error::input(self.folder.display(), "it holds no history"));
        }
        let mut all = Dataframe::default();
        for path in paths {
            let table = Table::read_parquet(&path)?;
            figures(&table).and_then(|_| all.append(&(&table).into())).map_err(|error| error.within(path.display()))?;
        }
        Ok(all)
    }

    /// Adds `report`'s figures.
    pub fn append(&self, report: &Report) -> Result<()> {
        self.append_at(report, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default())
    }

    fn append_at(&self, report: &Report, now: Duration) -> Result<()> {
        // The time orders the files, and a random number keeps two runs at once apart.
        let (seconds, nanoseconds, random) = (now.as_secs(), now.subsec_nanos(), RandomState::new().hash_one(0) as u32);
        let name = format!("{seconds:011}.{nanoseconds:09}-{random:08x}{}", suffix(&report.title));
        let entries = Figures::of(report, "").entries;
        table(&entries, &report.title, report.started.unwrap_or(seconds)).write_parquet(&self.folder.join(name))
    }
}

fn suffix(title: &str) -> String {
    format!("-{:08x}.parquet", xxh3_64(title.as_bytes()) as u32)
}

fn table(entries: &[FigureRow], title: &str, started: u64) -> Table {
    let text = |cell: fn(&FigureRow) -> &String| Column::Text(entries.iter().map(cell).collect());
    let number = |cell: fn(&FigureRow) -> Option<f64>| {
        Column::Double(entries.iter().map(|entry| cell(entry).unwrap_or(f64::NAN)).collect())
    };
    let mut table = Table::default()
        .with("started", Column::Double(vec![started as f64; entries.len()]))
        .with("title", Column::Text(entries.iter().map(|_| title).collect()))
        .with("scenario", text(|entry| &entry.scenario))
        .with("file", text(|entry| &entry.file))
        .with("check", text(|entry| &entry.check))
        .with("status", text(|entry| &entry.status))
        .with("measured", number(|entry| entry.measured))
        .with("limit", number(|entry| entry.limit))
        .with("limit_is_minimum", Column::Count(entries.iter().map(|entry| entry.limit_is_minimum.into()).collect()))
        .with("unit", text(|entry| &entry.unit))
        .with("detail", text(|entry| &entry.detail))
        .with("digests", text(|entry| &entry.digests));
    table.notes.insert(FORMAT_KEY.into(), FORMAT.to_string());
    table
}

fn read(path: &Path) -> Result<Figures> {
    figures(&Table::read_parquet(path)?).map_err(|error| error.within(path.display()))
}

fn figures(table: &Table) -> Result<Figures> {
    let format = table.notes.get(FORMAT_KEY).ok_or_else(|| Error::input("format", "this is no file of history"))?;
    require_format(format.parse().at("format")?, FORMAT)?;
    let text = |name, row| table.texts(name).map(|texts| texts.get(row).to_owned());
    let (measured, limits) = (table.numbers("measured")?, table.numbers("limit")?);
    let minimums = table.counts("limit_is_minimum")?;
    let entry = |row: usize| {
        Ok(FigureRow {
            scenario: text("scenario", row)?,
            file: text("file", row)?,
            check: text("check", row)?,
            status: text("status", row)?,
            measured: Some(measured[row]).filter(|value| value.is_finite()),
            limit: Some(limits[row]).filter(|value| value.is_finite()),
            limit_is_minimum: minimums[row] != 0,
            unit: text("unit", row)?,
            detail: text("detail", row)?,
            digests: text("digests", row)?,
        })
    };
    let started = table.numbers("started")?.first().copied().unwrap_or_default();
    let date = chrono::DateTime::from_timestamp(started as i64, 0).unwrap_or_default();
    let name = format!("the run of {}", date.format("%Y-%m-%d %H:%M UTC"));
    Ok(Figures { name, entries: (0..table.rows()).map(entry).collect::<Result<_>>()? })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::testing::{mutations, seeded};
    use crate::results::store::testing::scenario;
    use crate::trajectories::example::example;
    use proptest::prelude::*;

    fn night(title: &str, figure: f64) -> Report {
        Report::new(title, None, vec![scenario("=髪", [example(2)], figure)])
    }

    fn history_of(folder: &Path, figures: impl IntoIterator<Item = f64>) -> History {
        let history = History::new(folder);
        for (day, figure) in (0..).zip(figures) {
            history.append_at(&night("nightly", figure), Duration::from_secs(day * 86_400)).unwrap();
        }
        history
    }

    fn files(folder: &Path) -> Vec<PathBuf> {
        let mut paths: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
        paths.sort();
        paths
    }

    #[test]
    fn figures_read_back_as_they_were_and_only_under_their_title() {
        let folder = tempfile::tempdir().unwrap();
        let history = history_of(folder.path(), [11.0]);
        assert_eq!(read(&files(folder.path())[0]).unwrap().entries, Figures::of(&night("nightly", 11.0), "").entries);
        assert!(history.changes(&night("nightly", 11.0), false).unwrap().is_empty());
        assert!(history.changes(&night("another suite", 1.0), false).is_none());
    }

    #[test]
    fn a_new_failure_comes_with_the_trend_of_the_last_thirty_runs() {
        let folder = tempfile::tempdir().unwrap();
        let history = history_of(folder.path(), (0..33).map(|day| f64::from(day) / 4.0));
        let mut changes = history.changes(&night("nightly", 11.0), false).unwrap();
        assert_eq!(changes.against, "the run of 1970-02-02 00:00 UTC");
        let points = changes.newly_failing.remove(0).trend.unwrap().plot.unwrap().series.remove(0).points;
        assert_eq!((points.len(), points[0], points[30]), (31, (-30.0, 0.75), (0.0, 11.0)));
    }

    #[test]
    fn a_damaged_file_is_skipped_aloud() {
        let folder = tempfile::tempdir().unwrap();
        let history = history_of(folder.path(), [11.0, 1.0]);
        std::fs::write(&files(folder.path())[1], "PAR1").unwrap();
        let changes = history.changes(&night("nightly", 1.0), false).unwrap();
        assert!(changes.other[0].detail.starts_with("skipped ") && changes.newly_passing.len() == 1);
    }

    #[test]
    fn runs_at_once_each_add_their_file() {
        let folder = tempfile::tempdir().unwrap();
        let (history, report) = (History::new(folder.path().join("new")), night("nightly", 1.0));
        std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| history.append(&report).unwrap()))));
        assert_eq!(files(&folder.path().join("new")).iter().filter(|path| read(path).is_ok()).count(), 4);
    }

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn a_mutated_file_never_stops_a_run(mutation in mutations()) {
            let folder = tempfile::tempdir().unwrap();
            let (history, path) = (history_of(folder.path(), [1.0]), files(folder.path()).remove(0));
            std::fs::write(&path, mutation.applied(std::fs::read(&path).unwrap())).unwrap();
            prop_assert!(history.changes(&night("nightly", 11.0), false).is_some());
        }
    }
}
