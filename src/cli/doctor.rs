//! `springlab doctor`.

use super::{Exit, say};
use crate::base::error::{Error, Result};
use crate::sim::engine::BuiltinEngine;
use crate::sim::run::Adapter;
use crate::sim::solver::gpu::adapters;

/// Show the GPU adapters, how each is compared with the CPU, and what to install
#[derive(clap::Args)]
#[command(after_help = "Example:\n  springlab doctor --require-gpu")]
pub(super) struct Args {
    /// Exit with 3 if there is no GPU
    #[arg(long)]
    require_gpu: bool,
}

const HOW_TO_GET_A_DRIVER: &str = "\
Without one, `lockstep` compares the scalar and SIMD solvers, and the GPU comparison is `not_run`.
Install your graphics card's driver or, with no card, Mesa's software one:
  Debian, Ubuntu   sudo apt-get install mesa-vulkan-drivers libvulkan1
  Fedora           sudo dnf install mesa-vulkan-drivers vulkan-loader
  Arch             sudo pacman -S vulkan-swrast vulkan-icd-loader";

/// The variables by which a user may have hidden an adapter.
const FILTERS: [&str; 4] = ["WGPU_BACKEND", "WGPU_ADAPTER_NAME", "VK_DRIVER_FILES", "VK_ICD_FILENAMES"];

pub(super) fn run(args: Args) -> Result<Exit> {
    let (version, threads) = (env!("CARGO_PKG_VERSION"), rayon::current_num_threads());
    say(format!("springlab {version} on {} {}, {threads} threads", std::env::consts::OS, std::env::consts::ARCH));
    for (name, value) in FILTERS.iter().filter_map(|name| Some((name, std::env::var(name).ok()?))) {
        say(format!("{name}={value} is set, which limits the adapters"));
    }
    for engine in [BuiltinEngine::ThreeVrm, BuiltinEngine::Blender] {
        say(match engine.installed() {
            Some(folder) => format!("{engine} is installed in {}", folder.display()),
            None => {
                format!("{engine} is not installed; for `--engine {engine}`, run `springlab engine setup {engine}`")
            }
        });
    }
    let found = adapters();
    for (index, adapter) in found.iter().enumerate() {
        say(format!("\nadapter {}{}", index + 1, if index == 0 { ", which runs use" } else { "" }));
        say(adapter.as_ref().map_or_else(|error| format!("  it cannot be opened: {error}"), describe));
    }
    if found.len() > 1 {
        say("\nTo use another, set WGPU_ADAPTER_NAME to a part of its name.");
    }
    if found.first().is_none_or(Result::is_err) {
        say(format!("\nNo usable GPU adapter was found. {HOW_TO_GET_A_DRIVER}"));
        if args.require_gpu {
            return Err(Error::Machine("--require-gpu: there is no usable GPU adapter".into()));
        }
    }
    Ok(Exit::of(true))
}

fn describe(adapter: &Adapter) -> String {
    let Adapter { name, driver, tier, tolerance_m, software } = adapter;
    let compared = match tolerance_m {
        None => "it passed the arithmetic self-test, and is compared with the CPU bit for bit".into(),
        Some(metres) => format!("it failed the arithmetic self-test, and each step is compared within {metres} m"),
    };
    let kind = if *software { " (software, on the CPU)" } else { "" };
    format!("  name     {name}{kind}\n  driver   {driver}\n  tier     {tier}: {compared}")
}
