//! `springlab inspect`.

mod avatar;
mod clip;
mod recording;

use super::mixups::hint;
use super::{Exit, say};
use crate::avatar::named;
use crate::avatar::vrm::{self, LoadOptions};
use crate::base::error::{Error, Result};
use crate::base::text::plain;
use crate::input;
use crate::input::vmc::Stream;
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
    /// For a recording: say which of its bones and expressions this avatar uses
    #[arg(long, value_name = "FILE")]
    avatar: Option<String>,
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

fn read(Args { file, strict, avatar, .. }: &Args) -> Result<Contents> {
    let (here, options) = (Path::new(""), LoadOptions { strict: *strict, ..LoadOptions::default() });
    if Stream::is_file(Path::new(file)) {
        let rig = avatar.as_ref().map(|name| named::avatar(name, here, &options)).transpose()?;
        return Ok(recording::contents(&Stream::load(Path::new(file), None)?, rig.as_ref()));
    }
    if avatar.is_some() {
        return Err(Error::input(
            "--avatar",
            format!("it goes with a VMC recording or capture, and `{file}` is neither"),
        ));
    }
    if named::CLIPS.contains(&file.as_str()) || input::clip::is_file_name(Path::new(file)) {
        return Ok(clip::contents(&input::clip::named(file, here)?));
    }
    let gltf = named::document(file, here).map_err(hint(file))?;
    if gltf.root().extension(vrm::ANIMATION).exists() {
        return Ok(clip::contents(&input::clip::from_gltf(&gltf)?));
    }
    // A file with nothing of an avatar in it is shown as a clip, if it is one.
    match (!vrm::is_avatar(&gltf)).then(|| input::clip::from_gltf(&gltf)) {
        Some(Ok(read)) => Ok(clip::contents(&read)),
        _ => avatar::contents(&vrm::from_gltf(&gltf, &options)?),
    }
}

/// A line of the listing: a heading, then its text.
fn line(heading: &str, text: impl std::fmt::Display) -> String {
    format!("  {heading:<12} {text}")
}

fn names_or_none(names: &[impl std::borrow::Borrow<str>]) -> String {
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
