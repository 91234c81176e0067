//! `springlab inspect`.

mod avatar;
mod clip;

use super::mixups::hint;
use super::{Exit, say};
use crate::avatar::named;
use crate::avatar::vrm::{self, LoadOptions};
use crate::base::error::Result;
use crate::base::files;
use crate::base::text::plain;
use crate::input;
use crate::input::vmc::{Stream, StreamSummary};
use serde_json::{Value, json};
use std::path::Path;

/// The version of what `--json` prints.
const FORMAT: u32 = 1;

const EXAMPLES: &str = "\
Examples:
  springlab inspect builtin:mannequin
  springlab inspect builtin:run --json";

/// Show what an avatar, clip or recording holds, and what is wrong with it
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// An avatar, a clip, a VMC recording, or a builtin: name
    file: String,
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// Refuse an avatar that breaks the specification, instead of skipping the broken entries
    #[arg(long)]
    strict: bool,
}

/// What a file holds, for a program and for a reader.
struct Contents {
    kind: &'static str,
    /// An object.
    json: Value,
    lines: Vec<String>,
}

pub(super) fn run(args: Args) -> Result<Exit> {
    let Contents { kind, json, lines } = read(&args)?;
    if args.json {
        let mut whole = json!({ "format": FORMAT, "kind": kind, "file": args.file });
        json.as_object().into_iter().flatten().for_each(|(key, value)| whole[key] = value.clone());
        say(format!("{whole:#}"));
    } else {
        say(format!("{}: {kind}", args.file));
        lines.iter().for_each(|line| say(plain(line)));
    }
    Ok(Exit::of(true))
}

fn read(Args { file, strict, .. }: &Args) -> Result<Contents> {
    let here = Path::new("");
    if Stream::is_file(Path::new(file)) {
        let summary = StreamSummary::of(&Stream::load(Path::new(file), None)?);
        let lines = summary.to_string().lines().map(String::from).collect();
        return Ok(Contents { kind: "recording", json: json!(summary), lines });
    }
    if named::CLIPS.contains(&file.as_str()) || files::extension(Path::new(file)) == "bvh" {
        return Ok(clip::contents(&input::clip::named(file, here)?));
    }
    let gltf = named::document(file, here).map_err(hint(file))?;
    if gltf.root().extension(vrm::ANIMATION).exists() {
        return Ok(clip::contents(&input::clip::from_gltf(&gltf)?));
    }
    avatar::contents(&vrm::from_gltf(&gltf, &LoadOptions { strict: *strict, ..LoadOptions::default() })?)
}

/// A line of the listing: a heading, then its text.
fn line(heading: &str, text: impl std::fmt::Display) -> String {
    format!("  {heading:<12} {text}")
}

fn names_or_none(names: &[impl std::borrow::Borrow<str>]) -> String {
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
