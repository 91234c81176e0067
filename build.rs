//! Lists the folders in which adding a file is enough to add a check, a fold, a scenario or a stub.

use std::fmt::Write;
use std::path::Path;

const CHECKS: &str = "src/checks/kinds";
const FOLDS: &str = "src/sim/solver/kernel/folds";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for folder in ["scenarios", "src/script/stubs", CHECKS, FOLDS] {
        println!("cargo::rerun-if-changed={folder}");
    }
    declare(CHECKS, "checks.rs", "for_each_check", "")?;
    declare(FOLDS, "folds.rs", "for_each_fold", "Fold")
}

/// Writes a module for each file of `folder`, and a macro `each` that hands another macro the list of them, as
/// `"no_kick" => no_kick::NoKick,`. With a `suffix`, which the file's type has after its name, it is
/// `"lag" => Lag, LagFold,`. The type is re-exported.
fn declare(folder: &str, out: &str, each: &str, suffix: &str) -> Result<(), Box<dyn std::error::Error>> {
    let mut files = Path::new(&std::env::var("CARGO_MANIFEST_DIR")?)
        .join(folder)
        .read_dir()?
        .map(|entry| Ok(entry?.path()))
        .collect::<std::io::Result<Vec<_>>>()?;
    files.retain(|file| file.extension().is_some_and(|extension| extension == "rs") && !file.ends_with("mod.rs"));
    files.sort();
    let (mut code, mut list) = (String::new(), String::new());
    for file in files {
        let name = file.file_stem().unwrap_or_default().to_string_lossy();
        let camel: String = name.split('_').map(|word| word[..1].to_uppercase() + &word[1..]).collect();
        writeln!(code, "#[path = {file:?}] pub(crate) mod {name}; pub use {name}::{camel}{suffix};")?;
        match suffix {
            "" => write!(list, "{name:?} => {name}::{camel}, ")?,
            _ => write!(list, "{name:?} => {camel}, {camel}{suffix}, ")?,
        }
    }
    writeln!(
        code,
        "macro_rules! {each} {{ ($then:ident) => {{ $then! {{ {list} }} }}; }} #[allow(unused_imports)] pub(crate) use {each};"
    )?;
    Ok(std::fs::write(Path::new(&std::env::var("OUT_DIR")?).join(out), code)?)
}
