//! Modules depend on each other one way, as the architecture page lists them.

use crate::support::repo;
use regex::Regex;
use std::collections::BTreeSet;

#[test]
fn a_module_uses_only_those_listed_before_it() {
    let page = std::fs::read_to_string(repo("docs/architecture.md")).unwrap();
    let cells = page.lines().filter_map(|line| line.strip_prefix("| `")?.split_once(" |")).map(|(cell, _)| cell);
    let order: Vec<&str> = cells.flat_map(|cell| cell.split(", ")).map(|name| name.trim_matches('`')).collect();
    let paths = Regex::new(r"crate::(\w+|\{[^}]*\})").unwrap();
    let mut modules = BTreeSet::new();
    for file in glob::glob(&format!("{}/**/*.rs", glob::Pattern::escape(&repo("src").to_string_lossy()))).unwrap() {
        let file = file.unwrap();
        let within = file.strip_prefix(repo("src")).unwrap().to_string_lossy().into_owned();
        let module = within.split(['/', '\\', '.']).next().unwrap().to_owned();
        if ["lib", "main", "testing"].contains(&module.as_str()) || within.contains("test") {
            continue;
        }
        let rank = order.iter().position(|name| *name == module).unwrap_or_else(|| panic!("`{module}` is not listed"));
        let text = std::fs::read_to_string(&file).unwrap();
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        for path in paths.captures_iter(code) {
            let mut used = path[1].split(|letter: char| !letter.is_alphanumeric());
            let later = used.find(|name| order[rank + 1..].contains(name));
            assert_eq!(later, None, "{within} uses a module that is listed after its own");
        }
        modules.insert(module);
    }
    assert_eq!(modules.len(), order.len(), "the page lists a module that is gone");
}
