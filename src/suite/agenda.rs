//! From the paths on a command line to the list of scenarios to run.

use super::Job;
use crate::error::{Error, Result, nearest};
use crate::files;
use crate::script::{Lab, Script, Variant, source};
use regex::Regex;
use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

/// What is run when no path is given.
const BUILT_IN: &str = "builtin:basics";

/// Which scenarios, and with what.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    /// Scripts, folders and suites; the built-in scenarios if there are none.
    pub paths: Vec<PathBuf>,
    /// Matched anywhere in a scenario's name or file.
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
}

impl Agenda {
    /// Reads the scripts and suites, and runs no scenario. To find none is an error.
    pub fn collect(lab: &Arc<Lab>, selection: &Selection) -> Result<Self> {
        let paths = if selection.paths.is_empty() { &vec![BUILT_IN.into()] } else { &selection.paths };
        let title = paths.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(" ");
        let mut agenda = Self { title, ..Self::default() };
        for path in paths {
            agenda.add_path(lab, path, &selection.variant)?;
        }
        let mut seen = HashSet::new();
        agenda.jobs.retain(|job| seen.insert((job.file.clone(), job.name.clone())));
        agenda.narrow(selection)?;
        agenda.jobs.iter_mut().enumerate().for_each(|(ordinal, job)| job.ordinal = ordinal);
        Ok(agenda)
    }

    fn add_path(&mut self, lab: &Arc<Lab>, path: &Path, variant: &Variant) -> Result<()> {
        self.inputs.insert(path.to_owned());
        let before = self.jobs.len();
        if source::is_folder(path) {
            for script in source::scripts_in(path)? {
                let jobs = self.read_script(lab, &script, variant);
                self.jobs.extend(jobs);
            }
        } else {
            if source::is_file(path) && files::extension(path) != "lua" {
                let cause = "`run` takes .lua scripts, folders, .yaml suites and repro files; for an avatar or a \
                             trajectory, use `springlab check`";
                return Err(Error::input(path.display(), cause));
            }
            let jobs = self.read_script(lab, path, variant);
            self.jobs.extend(jobs);
        }
        if self.jobs.len() == before {
            return Err(Error::input(path.display(), "nothing to run: it declares no scenario with `lab.scenario`"));
        }
        Ok(())
    }

    /// A module that declares no scenario gives no job.
    fn read_script(&mut self, lab: &Arc<Lab>, path: &Path, variant: &Variant) -> Vec<Job> {
        let job = |name: String, tags, work| Job {
            name,
            file: path.to_owned(),
            origin: path.to_owned(),
            ordinal: 0,
            tags,
            variant: variant.clone(),
            varied: Vec::new(),
            known_failure: None,
            work,
        };
        let read = Script::read(path).and_then(|script| {
            let listed = script.scenarios(lab, variant);
            self.asked.extend(listed.asked);
            self.inputs.extend(listed.inputs);
            let sound = |it: crate::script::Declared| job(it.name.clone(), it.tags.clone(), Ok((script.clone(), it)));
            Ok(listed.value?.into_iter().map(sound).collect())
        });
        let name = || path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        read.unwrap_or_else(|error| vec![job(name(), Vec::new(), Err(error))])
    }

    /// A broken script always stays: it may hold the scenario that was asked for.
    fn narrow(&mut self, selection: &Selection) -> Result<()> {
        let known: BTreeSet<&str> = self.jobs.iter().flat_map(|job| &job.tags).map(String::as_str).collect();
        let all_sound = self.jobs.iter().all(|job| job.broken().is_none());
        if let Some(tag) = selection.tags.iter().find(|tag| all_sound && !known.contains(tag.as_str())) {
            return Err(Error::input("--tag", crate::error::unknown("tag", tag, known)));
        }
        let tagged = |job: &Job| selection.tags.is_empty() || job.tags.iter().any(|tag| selection.tags.contains(tag));
        self.jobs.retain(|job| job.broken().is_some() || tagged(job));
        let Some(filter) = &selection.filter else { return Ok(()) };
        let hint =
            nearest(filter.as_str(), self.jobs.iter().map(|job| job.name.as_str())).unwrap_or_default().to_owned();
        let matched = |job: &Job| filter.is_match(&job.name) || filter.is_match(&job.file.to_string_lossy());
        self.jobs.retain(|job| job.broken().is_some() || matched(job));
        if self.jobs.is_empty() {
            let cause = format!("nothing to run: `{filter}` matches no scenario; the nearest is `{hint}`");
            return Err(Error::input("--filter", cause));
        }
        Ok(())
    }
}
