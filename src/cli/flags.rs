//! The flags that commands share, so that each means the same everywhere.

use super::values::named;
use crate::base::console::remark;
use crate::base::error::Result;
use crate::base::fault::{Fault, Faults};
use crate::base::files;
use crate::base::provenance::recording;
use crate::base::shell::path_word;
use crate::script::{ScriptLimits, Variant};
use crate::sim::engine::Engines;
use crate::sim::lab::Lab;
use crate::sim::run::{Backend, RunOptions, Runner};
use crate::suite::AgendaFilter;
use regex::Regex;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

/// `--out`.
#[derive(clap::Args, Clone, Debug)]
pub(super) struct OutFlags {
    /// The folder for the report
    #[arg(long, value_name = "DIR", default_value = super::report_folder::USUAL)]
    pub out: PathBuf,
}

/// `--open`.
#[derive(clap::Args, Clone, Debug, Default)]
pub(super) struct OpenFlags {
    /// Open the report in a browser
    #[arg(long)]
    open: bool,
}

impl OpenFlags {
    /// Opens the report in `folder`, if that was asked for. The verdicts stand whether or not there is a browser.
    pub fn show(&self, folder: &Path) {
        let page = folder.join("index.html");
        if self.open
            && let Err(cause) = std::path::absolute(&page).and_then(open::that_detached)
        {
            remark(format!("warning: {} could not be opened: {cause}", page.display()));
        }
    }
}

/// `--backend`, `--require-gpu`, `--shader` and `--engine`.
#[derive(clap::Args, Clone, Debug)]
pub(super) struct BackendFlags {
    /// Which solvers run; `lockstep` runs them all and compares them by bits
    #[arg(long, default_value = "lockstep", value_parser = named(&Backend::NAMED))]
    pub backend: Backend,
    /// Exit with 3 if there is no GPU, instead of going on with the CPU
    #[arg(long)]
    pub require_gpu: bool,
    /// A folder of your own WGSL, which replaces stages of the GPU solver
    #[arg(long, value_name = "DIR")]
    pub shader: Option<PathBuf>,
    /// Run in another engine: `three-vrm`, `three-vrm@VERSION`, `blender`, your adapter's file, or its command line in quotes
    #[arg(long, value_name = "NAME", conflicts_with = "shader")]
    pub engine: Option<String>,
    /// How long that engine may take over one answer
    #[arg(long, value_name = "SECONDS", default_value_t = Engines::USUAL_PATIENCE_S, value_parser = clap::value_parser!(u32).range(1..))]
    pub engine_timeout: u32,
}

impl BackendFlags {
    /// `--backend` alone.
    pub fn on(backend: Backend) -> Self {
        Self { backend, require_gpu: false, shader: None, engine: None, engine_timeout: Engines::USUAL_PATIENCE_S }
    }

    /// Opens the GPU if the backend needs it.
    pub fn runner(&self) -> Result<Runner> {
        Runner::new(RunOptions { backend: self.backend, require_gpu: self.require_gpu, shader: self.shader.clone() })
    }

    /// What scripts need in order to run.
    pub fn lab(&self, out: &Path) -> Result<Lab> {
        let engines = Engines::new(self.engine.as_deref(), self.engine_timeout)?;
        let (runner, shader) = recording(|| self.runner());
        let mut lab = Lab { engine: engines.named().map(Into::into), engines, ..Lab::new(runner?, out) };
        let ((), adapter) = recording(|| self.engine_words().iter().for_each(|word| files::note_input(word.as_ref())));
        lab.provenance.engine = lab.engine.clone();
        lab.provenance.shader = self.shader.is_some().then(|| shader.contents());
        [shader, adapter].into_iter().for_each(|files| lab.provenance.files.absorb(files));
        Ok(lab)
    }

    /// The words of the engine's command line, or its adapter's file.
    pub fn engine_words(&self) -> Vec<String> {
        match self.engine.as_deref().filter(|&name| name != crate::sim::engine::OWN) {
            Some(name) if Path::new(name).is_file() => vec![name.into()],
            name => name.map(|line| crate::sim::engine::words_of(line, cfg!(windows))).unwrap_or_default(),
        }
    }

    /// The flags that say the same, for a replay command.
    pub fn words(&self) -> Vec<String> {
        let given = [
            ("--backend", (self.backend != Backend::default()).then(|| self.backend.name().to_owned())),
            ("--shader", self.shader.as_deref().map(path_word)),
            ("--engine", self.engine.as_ref().map(|name| path_word(name.as_ref()))),
        ];
        given.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?])).flatten().collect()
    }
}

/// `--fault`.
#[derive(clap::Args, Clone, Debug)]
pub(super) struct FaultFlags {
    /// Switch on a named bug, to see which checks catch it; may be repeated
    #[arg(long = "fault", value_name = "NAME", value_delimiter = ',')]
    pub fault: Vec<Fault>,
}

impl FaultFlags {
    /// The faults that are on.
    pub fn faults(&self) -> Faults {
        self.fault.iter().copied().collect()
    }

    /// The flags that say the same, for a replay command.
    pub fn words(&self) -> Vec<String> {
        self.fault.iter().flat_map(|fault| ["--fault".to_owned(), fault.to_string()]).collect()
    }
}

/// `--filter`, `--tag`, `--set` and a script's limits.
#[derive(clap::Args, Clone, Debug)]
pub(super) struct SelectFlags {
    /// Only the scenarios whose name matches or, if none does, whose file does
    #[arg(long, value_name = "REGEX")]
    pub filter: Option<Regex>,
    /// Only the scenarios with this tag; may be repeated
    #[arg(long, value_name = "TAG", value_delimiter = ',')]
    pub tag: Vec<String>,
    /// Override a script's `lab.param(KEY, default)`; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,
    /// How many million Lua instructions a scenario may run, besides those that its runs earn it [default: 500]
    #[arg(long, value_name = "MILLIONS")]
    max_instructions: Option<NonZeroU32>,
    /// How much memory a scenario's Lua values may take, besides what its runs earn it [default: 256]
    #[arg(long, value_name = "MIB")]
    max_memory: Option<NonZeroU32>,
}

fn setting(text: &str) -> Result<(String, String), &'static str> {
    let (key, value) = text.split_once('=').filter(|(key, _)| !key.is_empty()).ok_or("expected KEY=VALUE")?;
    Ok((key.to_owned(), value.to_owned()))
}

impl SelectFlags {
    /// The flags that give a script the same limits, for a replay command.
    pub fn limit_words(&self) -> Vec<String> {
        let given = [("--max-instructions", self.max_instructions), ("--max-memory", self.max_memory)];
        given.into_iter().filter_map(|(flag, value)| Some([flag.to_owned(), value?.to_string()])).flatten().collect()
    }

    /// The scenarios in `paths` that these flags select.
    pub fn selection(&self, paths: &[PathBuf], faults: Faults) -> AgendaFilter {
        let param = |(key, value): &(String, String)| {
            // A script would look for the file beside itself, but the shell completed it from here.
            let is_file = matches!(key.as_str(), "avatar" | "clip") && Path::new(value).is_file();
            let whole = std::path::absolute(value).ok().filter(|_| is_file);
            (key.clone(), whole.map_or_else(|| value.clone(), |path| path.display().to_string()))
        };
        let usual = ScriptLimits::default();
        let limits = ScriptLimits {
            million_instructions: self.max_instructions.map_or(usual.million_instructions, NonZeroU32::get),
            memory_mib: self.max_memory.map_or(usual.memory_mib, NonZeroU32::get),
        };
        let variant = Variant { faults, limits, params: self.set.iter().map(param).collect(), ..Variant::default() };
        AgendaFilter { paths: paths.to_vec(), filter: self.filter.clone(), tags: self.tag.clone(), variant }
    }
}
