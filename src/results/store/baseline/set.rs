//! Which baselines a scenario is held to, and those that no scenario is held to any more.

use super::file::Baseline;
use crate::base::files;
use crate::results::outcome::Attachment;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// The baselines of one suite on one solver.
#[derive(Clone, Debug, Default)]
pub struct BaselineSet {
    /// Where all suites' and solvers' baselines are kept.
    pub folder: PathBuf,
    /// Whether the command line named that folder.
    pub is_named: bool,
    /// The path of the suite that runs the scenario.
    pub suite: Option<String>,
    /// The engine or shader that takes the place of the lab's own solvers, such as `engine adapter.py`.
    pub solver: Option<String>,
    /// How far a bone may be from its baseline, in metres. Without one, every bit must be equal.
    pub tolerance_m: Option<f64>,
}

impl BaselineSet {
    /// Whether a scenario has a baseline here, for this solver or for the lab's own.
    pub fn knows(&self, script: &str, scenario: &str) -> bool {
        self.path(script, scenario).exists() || self.own_path(script, scenario).exists()
    }

    fn path(&self, script: &str, scenario: &str) -> PathBuf {
        Baseline::new(script, scenario, self).path_in(&self.folder)
    }

    fn own_path(&self, script: &str, scenario: &str) -> PathBuf {
        Self { solver: None, ..self.clone() }.path(script, scenario)
    }

    /// The file that a scenario is compared with, if there is one.
    pub(super) fn find(&self, script: &str, scenario: &str) -> Option<PathBuf> {
        // The first release kept any solver's baselines straight in the folder that was named, and did not say whose.
        let is_of_any_solver =
            |path: &PathBuf| self.is_named && Baseline::read(path).is_ok_and(|it| it.solver.is_none());
        let recorded = Some(self.path(script, scenario)).filter(|path| path.exists());
        recorded.or_else(|| Some(self.own_path(script, scenario)).filter(is_of_any_solver))
    }
}

/// Clears the drafts out of these scenarios' folders of baselines, and lists the files there that belong to none of them.
///
/// Scripts outside suites share a folder, so only their own files count there, unless `every_script` is among them.
pub fn survey<'a>(
    scenarios: impl Iterator<Item = (BaselineSet, &'a Path, &'a str)>,
    every_script: bool,
) -> BTreeSet<String> {
    let (mut used, mut scripts, mut folders) = (BTreeSet::new(), BTreeSet::new(), BTreeMap::new());
    for (set, script, scenario) in scenarios {
        let baseline = Baseline::new(&script.to_string_lossy(), scenario, &set);
        let (path, folder) = (baseline.path_in(&set.folder), baseline.folder_in(&set.folder));
        // Suites in different folders spell the same folder of baselines differently.
        let whole = folder.canonicalize().unwrap_or_else(|_| folder.clone());
        used.insert(whole.join(path.file_name().unwrap_or_default()));
        folders.insert(whole, (folder, set.suite.is_some() || (every_script && set.is_named)));
        scripts.insert(baseline.script);
    }
    let mut orphans = BTreeSet::new();
    for (whole, (folder, is_all_theirs)) in folders {
        files::clear_drafts(&folder);
        let paths = whole.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let unused = paths.filter(|path| files::extension(path) == Attachment::BASELINE && !used.contains(path));
        let theirs =
            unused.filter(|path| is_all_theirs || Baseline::read(path).is_ok_and(|it| scripts.contains(&it.script)));
        orphans.extend(theirs.filter_map(|path| Some(folder.join(path.file_name()?).display().to_string())));
    }
    orphans
}
