//! From the paths on a command line to the list of scenarios to run.

use super::Job;
use super::file::{Suite, SuiteItem};
use super::job::Work;
use super::matrix::MAX_JOBS;
use super::yaml::Document;
use crate::base::error::{Error, Result, nearest, unknown};
use crate::base::files;
use crate::base::provenance::{FileHashes, Provenance, name_of, portable, recording};
use crate::results::report::Shard;
use crate::results::store::repro::{self, Repro};
use crate::script::{Script, Variant, source, supervised};
use crate::sim::lab::Lab;
use regex::Regex;
use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use xxhash_rust::xxh3::Xxh3;

/// What is run when no path is given.
const BUILT_IN: &str = "builtin:basics";

/// Which scenarios, and with what.
#[derive(Clone, Debug, Default)]
pub struct AgendaFilter {
    /// Scripts, folders and suites; the built-in scenarios if there are none.
    pub paths: Vec<PathBuf>,
    /// Matched anywhere in a scenario's name or, if it matches none, in their files' paths.
    pub filter: Option<Regex>,
    /// If there are any, a scenario needs one of them.
    pub tags: Vec<String>,
    /// Given to every scenario, over what a suite gives it.
    pub variant: Variant,
}

/// The selected scenarios, in the order of their declaration.
#[derive(Debug, Default)]
pub struct Agenda {
    /// For the report's heading.
    pub title: String,
    /// A script that cannot be read is one job, which ends in its error.
    pub jobs: Vec<Job>,
    /// The parameters that the scripts' top levels asked for.
    pub asked: BTreeSet<String>,
    /// The files that were read to make it.
    pub inputs: BTreeSet<PathBuf>,
    /// Those files' hashes.
    pub files: FileHashes,
    /// Whether a suite is among the paths.
    pub has_suite: bool,
    /// The parameters that were set, and where.
    given: Vec<(String, String)>,
    /// What the command line gives every scenario.
    variant: Variant,
    /// See [`Provenance::root`].
    root: String,
}

impl Agenda {
    /// Reads the scripts and suites, and runs no scenario. To find none is an error.
    pub fn collect(lab: &Arc<Lab>, selection: &AgendaFilter) -> Result<Self> {
        let paths = if selection.paths.is_empty() { &vec![BUILT_IN.into()] } else { &selection.paths };
        let title = paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" ");
        let mut agenda = Self { title, variant: selection.variant.clone(), ..Self::default() };
        let folder = |path: &PathBuf| if path.is_dir() { Some(name_of(path)) } else { path.parent().map(name_of) };
        agenda.root = paths.iter().find(|path| !source::is_builtin(path)).and_then(folder).unwrap_or_default();
        let given = |key: &String| (key.clone(), "--set".to_owned());
        agenda.given = selection.variant.params.keys().map(given).collect();
        let (added, files) =
            recording(|| paths.iter().try_for_each(|path| agenda.add_path(lab, path, &selection.variant)));
        added?;
        agenda.files.absorb(files);
        if agenda.jobs.is_empty() {
            return Err(Error::input(agenda.title, "nothing to run: no scenario is declared with `lab.scenario`"));
        }
        agenda.tell_repeats_apart();
        agenda.narrow(selection)?;
        agenda.jobs.iter_mut().enumerate().for_each(|(ordinal, job)| job.ordinal = ordinal);
        Ok(agenda)
    }

    /// Keeps the `index`-th of `count` parts, counted from 1: every `count`-th scenario, and those that are split.
    pub fn shard(&mut self, index: usize, count: usize) -> Shard {
        let (mut hash, mut known) = (Xxh3::new(), HashMap::new());
        let mut portable = |key: &str, value: &str| {
            known.entry((key.to_owned(), value.to_owned())).or_insert_with(|| portable(key, value)).clone()
        };
        hash.update(self.files.contents().as_bytes());
        self.jobs.iter().for_each(|job| hash.update(job.identity(&mut portable).as_bytes()));
        let shard = Shard {
            index,
            count,
            selection: format!("{:032x}", hash.digest128()),
            scenarios: Some(self.jobs.len()),
            split: self.jobs.iter().filter(|job| job.is_split()).map(|job| job.ordinal).collect(),
            // Another shard may be the one that uses a parameter, so `merge` judges them.
            given: std::mem::take(&mut self.given),
            asked: BTreeSet::new(),
        };
        self.jobs.retain(|job| job.is_split() || job.ordinal % count == index - 1);
        self.jobs.iter_mut().filter(|job| job.is_split()).for_each(|job| job.variant.shard = Some(shard.clone()));
        shard
    }

    /// See [`unused_parameter`].
    pub fn unused_parameter(&self) -> Option<Error> {
        unused_parameter(&self.given, &self.asked)
    }

    /// What its scenarios' results in `lab` depend on, as far as they have been run.
    pub fn provenance(&self, lab: &Lab) -> Provenance {
        let mut provenance = Provenance { root: self.root.clone(), ..lab.provenance.clone() };
        provenance.faults = self.variant.faults.iter().map(|fault| fault.to_string()).collect();
        provenance.params = self.variant.params.iter().map(|(key, it)| (key.clone(), portable(key, it))).collect();
        provenance.files.absorb(self.files.clone());
        provenance
    }

    /// A scenario that is named twice runs once; with other settings, it runs again under a numbered name.
    fn tell_repeats_apart(&mut self) {
        let mut seen: HashMap<_, Vec<usize>> = HashMap::new();
        let mut kept: Vec<Job> = Vec::new();
        for mut job in self.jobs.drain(..) {
            let earlier = seen.entry((job.file.clone(), job.name.clone())).or_default();
            if let Some(&same) = earlier.iter().find(|&&at| kept[at].agrees_with(&job)) {
                kept[same].absorb(job);
                continue;
            }
            if !earlier.is_empty() {
                job.name = format!("{} #{}", job.name, earlier.len() + 1);
            }
            earlier.push(kept.len());
            kept.push(job);
        }
        self.jobs = kept;
    }

    fn add_suite(&mut self, lab: &Arc<Lab>, path: &Path, given: &Variant) -> Result<()> {
        let document = Document::parse(path, source::read(path)?)?;
        let suite = Suite::read(&document, path)?;
        self.has_suite = true;
        if let Some(name) = suite.name.filter(|_| self.title == path.display().to_string()) {
            name.clone_into(&mut self.title);
        }
        for key in &suite.params {
            if self.given.iter().all(|(known, _)| Ok(known.as_str()) != key.text()) {
                self.given.push((key.text()?.to_owned(), key.place()));
            }
        }
        suite.entries.iter().try_for_each(|entry| self.add_entry(lab, path, entry, given))
    }

    fn add_entry(&mut self, lab: &Arc<Lab>, suite: &Path, entry: &SuiteItem, given: &Variant) -> Result<()> {
        let (before, mut unmet) = (self.jobs.len(), entry.known_failures.iter().collect::<Vec<_>>());
        if entry.scripts.len().saturating_mul(entry.cells.len()) > MAX_JOBS {
            return Err(entry.too_many());
        }
        for (script, cell) in entry.scripts.iter().flat_map(|script| entry.cells.iter().map(move |cell| (script, cell)))
        {
            let (mut variant, shown) = (entry.shared.variant.clone(), cell.clone().overridden(&given.params));
            cell.apply(&mut variant);
            variant.params.extend(given.params.clone());
            variant.faults.extend(given.faults.iter());
            variant.limits = given.limits;
            for job in self.read_script(lab, script, &variant) {
                let sound = job.broken().is_none();
                if sound && entry.filter.as_ref().is_some_and(|filter| !filter.is_match(&job.name)) {
                    continue;
                }
                unmet.retain(|known| sound && !known.covers(&job.name, cell));
                let known = entry.known_failures.iter().filter(|known| known.covers(&job.name, &shown));
                let known_failures = known.map(|it| (it.check.map(str::to_owned), it.reason.to_owned())).collect();
                self.jobs.push(Job {
                    name: if sound { shown.name(&job.name) } else { job.name },
                    origin: suite.to_owned(),
                    tags: [entry.shared.tags.as_slice(), &job.tags].concat(),
                    baselines: entry.shared.baselines.clone(),
                    baseline_tolerance: entry.shared.baseline_tolerance,
                    varied: cell.parameters(),
                    known_failures,
                    ..job
                });
            }
            if self.jobs.len() > MAX_JOBS {
                return Err(entry.too_many());
            }
        }
        if self.jobs.len() == before {
            return Err(entry.item.error("nothing to run: this entry selects no scenario"));
        }
        unmet.first().map_or(Ok(()), |known| Err(known.item.error("this known failure matches no scenario")))
    }

    fn add_path(&mut self, lab: &Arc<Lab>, path: &Path, variant: &Variant) -> Result<()> {
        self.inputs.insert(path.to_owned());
        if source::is_folder(path) {
            let scripts = source::scripts_in(path)?;
            if scripts.is_empty() {
                return Err(Error::input(path.display(), "nothing to run: the folder has no .lua file"));
            }
            for script in scripts {
                let jobs = self.read_script(lab, &script, variant);
                self.jobs.extend(jobs);
            }
        } else if matches!(files::extension(path).as_str(), "yaml" | "yml") {
            self.add_suite(lab, path, variant)?;
        } else if files::extension(path) == repro::EXTENSION {
            if !variant.faults.is_empty() {
                return Err(Error::input("--fault", "a repro file is replayed with the faults that it was made with"));
            }
            self.jobs.push(match Repro::read(path) {
                Ok(repro) => Job::new(repro.scenario.clone(), path, variant, Ok(Work::Repro(repro.into()))),
                Err(error) => Job::broken_by(error, path, variant),
            });
        } else {
            if source::is_file(path) && files::extension(path) != "lua" {
                let cause = "`run` takes .lua scripts, folders, .yaml suites and .repro files; for an avatar or a \
                             trajectory, use `springlab check`";
                return Err(Error::input(path.display(), cause));
            }
            let jobs = self.read_script(lab, path, variant);
            self.jobs.extend(jobs);
        }
        Ok(())
    }

    /// A module that declares no scenario gives no job.
    fn read_script(&mut self, lab: &Arc<Lab>, path: &Path, variant: &Variant) -> Vec<Job> {
        let read = Script::read(path).and_then(|script| {
            let (copy, lab, given) = (script.clone(), lab.clone(), variant.clone());
            let (listed, files) = supervised(&path.to_string_lossy(), variant.time_limit, move || {
                recording(|| copy.scenarios(&lab, &given))
            })?;
            self.files.absorb(files);
            self.asked.extend(listed.asked);
            self.inputs.extend(listed.inputs);
            let sound = |it: crate::script::Declared| Job {
                tags: it.tags.clone(),
                ..Job::new(it.name.clone(), path, variant, Ok(Work::Scenario(script.clone(), it)))
            };
            Ok(listed.value?.into_iter().map(sound).collect())
        });
        read.unwrap_or_else(|error| vec![Job::broken_by(error, path, variant)])
    }

    /// A broken script always stays: it may hold the scenario that was asked for.
    fn narrow(&mut self, selection: &AgendaFilter) -> Result<()> {
        let known: BTreeSet<&str> = self.jobs.iter().flat_map(|job| &job.tags).map(String::as_str).collect();
        let all_sound = self.jobs.iter().all(|job| job.broken().is_none());
        if let Some(tag) = selection.tags.iter().find(|tag| all_sound && !known.contains(tag.as_str())) {
            return Err(Error::input("--tag", unknown("tag", tag, known)));
        }
        let tagged = |job: &Job| selection.tags.is_empty() || job.tags.iter().any(|tag| selection.tags.contains(tag));
        self.jobs.retain(|job| job.broken().is_some() || tagged(job));
        if selection.filter.is_some() || !selection.tags.is_empty() {
            // The scenarios that use a suite's parameter may be among those left out.
            self.given.truncate(selection.variant.params.len());
        }
        let Some(filter) = &selection.filter else { return Ok(()) };
        let hint =
            nearest(filter.as_str(), self.jobs.iter().map(|job| job.name.as_str())).unwrap_or_default().to_owned();
        let by_name = self.jobs.iter().any(|job| filter.is_match(&job.name));
        let matched =
            |job: &Job| if by_name { filter.is_match(&job.name) } else { filter.is_match(&job.file.to_string_lossy()) };
        self.jobs.retain(|job| job.broken().is_some() || matched(job));
        if self.jobs.is_empty() {
            let cause = format!("nothing to run: `{filter}` matches no scenario; the nearest is `{hint}`");
            return Err(Error::input("--filter", cause));
        }
        Ok(())
    }
}

/// A parameter that was set and that no scenario asked for. It is most likely mistyped, and the run not as meant.
pub fn unused_parameter(given: &[(String, String)], asked: &BTreeSet<String>) -> Option<Error> {
    let (key, place) = given.iter().find(|(key, _)| !asked.contains(key))?;
    let cause = unknown("parameter", key, asked.iter().map(String::as_str));
    Some(Error::input(place, format!("no scenario uses it: {cause}")))
}
