//! The shape of `src/`: folders depend on each other one way, as the architecture page lists them, and one name has one
//! meaning.

use crate::support::repo;
use regex::{Captures, Regex};
use std::collections::{BTreeMap, BTreeSet};

/// The code of each module, without its comments and tests, by a path such as `script::devices`.
fn modules() -> BTreeMap<String, String> {
    let (src, comments) = (repo("src"), Regex::new(r"(?m)^\s*//.*").unwrap());
    let mut modules = BTreeMap::new();
    for file in glob::glob(&format!("{}/**/*.rs", glob::Pattern::escape(&src.to_string_lossy()))).unwrap() {
        let file = file.unwrap();
        let within = file.strip_prefix(&src).unwrap().with_extension("").to_string_lossy().replace(['/', '\\'], "::");
        let is_test = within.split("::").any(|part| part.starts_with("test"));
        if !is_test && within != "lib" && within != "main" {
            let text = std::fs::read_to_string(&file).unwrap();
            let code = comments.replace_all(text.split("#[cfg(test)]\nmod tests {").next().unwrap(), "");
            modules.insert(within.trim_end_matches("::mod").to_owned(), code.into_owned());
        }
    }
    modules
}

/// Every path in a module's code that leads into this crate, spelt from the crate's root.
fn paths(module: &str, code: &str, modules: &BTreeMap<String, String>) -> BTreeSet<String> {
    let (group, mut code) = (Regex::new(r"([\w:]+::)\{([^{}]*)\}").unwrap(), code.to_owned());
    let spread = |found: &Captures| {
        found[2].split(',').map(|item| format!("{}{}", &found[1], item.trim())).collect::<Vec<_>>().join(",")
    };
    while group.is_match(&code) {
        code = group.replace_all(&code, spread).into_owned();
    }
    let from_root = |path: &str| {
        let (mut base, mut rest) = (module, path);
        while let Some(inner) = rest.strip_prefix("super::") {
            (base, rest) = (base.rsplit_once("::").map_or("", |(parent, _)| parent), inner);
        }
        let is_child = modules.contains_key(&format!("{module}::{}", path.split("::").next()?));
        match path.strip_prefix("crate::") {
            Some(whole) => Some(whole.to_owned()),
            None => (base != module || is_child).then(|| format!("{base}::{rest}").trim_start_matches(':').to_owned()),
        }
    };
    Regex::new(r"\w+(::\w+)+").unwrap().find_iter(&code).filter_map(|path| from_root(path.as_str())).collect()
}

#[test]
fn a_folder_uses_only_those_listed_before_it() {
    let page = std::fs::read_to_string(repo("docs/architecture.md")).unwrap();
    let table = page.split("## Folders").nth(1).unwrap().split("\n## ").next().unwrap();
    let order: Vec<&str> = table.lines().filter_map(|line| line.strip_prefix("| `")?.split('`').next()).collect();
    let folder = |path: &str| path.split("::").next().unwrap().to_owned();
    let rank = |path: &str| order.iter().position(|name| *name == folder(path));
    let modules = modules();
    let folders: BTreeSet<String> = modules.keys().map(|module| folder(module)).collect();
    assert_eq!(folders, order.iter().map(ToString::to_string).collect());
    assert_eq!(order.last(), Some(&"front"));
    let mut upward = Vec::new();
    for (module, code) in &modules {
        // A path that starts with no folder goes through the front's re-exports in `lib.rs`.
        let is_later = |path: &String| rank(path).unwrap_or(order.len() - 1) > rank(module).unwrap();
        upward.extend(paths(module, code, &modules).into_iter().filter(is_later).map(|it| format!("{module}: {it}")));
    }
    assert!(upward.is_empty(), "these use a later folder: {upward:#?}");
}

/// The module that defines what `path` names. One that only declares and re-exports is looked through.
fn home(path: &str, modules: &BTreeMap<String, String>) -> Option<String> {
    let mut prefixes = std::iter::successors(Some(path), |path| Some(path.rsplit_once("::")?.0));
    let module = prefixes.find(|prefix| modules.contains_key(*prefix))?;
    if Regex::new(r"\b(fn|struct|enum|trait|const|static|type) |\w!").unwrap().is_match(&modules[module]) {
        return Some(module.to_owned());
    }
    let name = format!("::{}", path[module.len()..].split("::").nth(1)?);
    let exported = paths(module, &modules[module], modules).into_iter().find(|it| it.ends_with(&name) && it != path)?;
    home(&exported, modules)
}

/// The modules within `folder` that lie on a circle of imports, each with those of them that it imports.
fn circles(folder: &str, modules: &BTreeMap<String, String>) -> BTreeMap<String, BTreeSet<String>> {
    let mut imports = BTreeMap::new();
    for (module, code) in modules.iter().filter(|(module, _)| module.split("::").next() == Some(folder)) {
        let homes = paths(module, code, modules).into_iter().filter_map(|path| home(&path, modules));
        imports.insert(module.clone(), homes.filter(|home| home != module).collect::<BTreeSet<_>>());
    }
    // A module that imports none of the rest, or that none imports, is on no circle.
    loop {
        let before = imports.clone();
        imports.values_mut().for_each(|used| used.retain(|it| before.contains_key(it)));
        imports.retain(|module, used| !used.is_empty() && before.values().any(|used| used.contains(module)));
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn a_circle_is_found_through_re_exports_and_nested_groups() {
    let files = [
        ("a", "mod b; mod c; mod d; pub use c::C;"),
        ("a::b", "use super::C; pub struct B;"),
        ("a::c", "use crate::{a::{b::B}, z}; pub struct C;"),
        ("a::d", "use super::{b, c}; fn d() {}"),
    ];
    let modules = files.map(|(name, code)| (name.to_owned(), code.to_owned())).into();
    assert_eq!(Vec::from_iter(circles("a", &modules).into_keys()), ["a::b", "a::c"]);
}

#[test]
fn no_files_of_the_scripts_or_the_checks_import_each_other() {
    let modules = modules();
    for folder in ["script", "checks"] {
        let found = circles(folder, &modules);
        assert!(found.is_empty(), "{found:#?}");
    }
}

#[test]
fn no_two_types_share_a_name() {
    let declared = Regex::new(r"(?m)^(?:pub(?:\([^)]*\))? )?(?:struct|enum|trait|type) (\w+)").unwrap();
    let mut homes: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    // The front mirrors inner types, each command has its `Args`, and `cfg` picks one of two modules.
    let exempt = ["front", "base::num::portable", "sim::solver::no_gpu"];
    for (module, code) in modules().into_iter().filter(|(module, _)| !exempt.iter().any(|it| module.starts_with(it))) {
        let names = declared.captures_iter(&code).map(|found| found[1].to_owned());
        for name in names.filter(|name| name != "Args" || !module.starts_with("cli")) {
            homes.entry(name).or_default().insert(module.clone());
        }
    }
    homes.retain(|_, modules| modules.len() > 1);
    assert!(homes.is_empty(), "{homes:#?}");
}
