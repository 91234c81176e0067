//! Lists the folders in which adding a file is enough to add a check, a fold, a scenario or a stub, and hashes
//! the sources so that a report can say which build wrote it.

use std::fmt::Write;
use std::path::Path;
use xxhash_rust::xxh3::Xxh3;

/// What decides the program's results.
const SOURCES: [&str; 5] = ["Cargo.lock", "src", "shaders", "scenarios", "adapters"];
const CHECKS: &str = "src/checks/kinds";
const FOLDS: &str = "src/sim/solver/kernel/folds";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    for folder in ["scenarios", "src/script/stubs", CHECKS, FOLDS] {
        println!("cargo::rerun-if-changed={folder}");
    }
    let mut hash = Xxh3::new();
    for source in SOURCES {
        hash_sources(Path::new(source), &mut hash)?;
    }
    println!("cargo::rustc-env=SPRINGLAB_SOURCES={:016x}", hash.digest());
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

/// Hashes a file, or all in a folder, whatever the system's line endings. Hidden and generated files are passed over.
fn hash_sources(path: &Path, hash: &mut Xxh3) -> std::io::Result<()> {
    if path.is_file() {
        println!("cargo::rerun-if-changed={}", path.display());
        std::fs::read(path)?.split(|&byte| byte == b'\r').for_each(|part| hash.update(part));
    } else if path.is_dir() {
        let mut names = path.read_dir()?.map(|entry| Ok(entry?.file_name())).collect::<std::io::Result<Vec<_>>>()?;
        names.retain(|name| {
            !name.as_encoded_bytes().starts_with(b".") && name != "node_modules" && name != "__pycache__"
        });
        names.sort();
        for name in names {
            hash.update(name.as_encoded_bytes());
            hash_sources(&path.join(name), hash)?;
        }
    }
    Ok(())
}
