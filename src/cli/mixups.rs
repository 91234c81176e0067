//! Telling someone who gave a command the wrong kind of file which one takes it.

use crate::base::error::{Error, Result};
use crate::base::files;
use std::io::{BufReader, Read};
use std::path::Path;

/// Adds advice to the error of reading `file` as an avatar, if its name says that it is something else.
pub(super) fn hint(file: &str) -> impl Fn(Error) -> Error {
    let path = Path::new(file);
    let advice = match files::extension(path).as_str() {
        _ if path.is_dir() => Some("for a folder of scenarios, use `springlab run`"),
        "lua" | "yaml" | "yml" | "repro" => Some("for a script, suite or repro file, use `springlab run`"),
        "csv" | "tsv" | "parquet" | "gz" => Some("for a trajectory, use `springlab check`"),
        "wav" | "flac" | "ogg" => Some("for speech, use `springlab visemes`"),
        "bvh" | "vmd" | "vmcrec" | "pcap" | "pcapng" => {
            Some("to play motion on an avatar, use `springlab simulate --drive`")
        }
        "fbx" => Some("export an avatar as VRM first; to play its motion on one, use `springlab simulate --drive`"),
        "pmx" | "blend" | "vroid" | "unitypackage" => Some("export it as VRM first"),
        _ => None,
    };
    move |error| match (error, advice.filter(|_| path.exists())) {
        (Error::Input { place, cause }, Some(advice)) => Error::input(place, format!("{cause}; {advice}")),
        (error, _) => error,
    }
}

/// Tells other JSON from a file of positions, which is a list.
pub(super) fn is_json_object(path: &Path) -> Result<bool> {
    let start = BufReader::new(files::decode(files::open(path, u64::MAX)?).take(1024));
    Ok(start.bytes().map_while(Result::ok).find(|byte| !byte.is_ascii_whitespace()) == Some(b'{'))
}
