//! The API's types, for the Lua language server.

use include_dir::{Dir, include_dir};
use std::path::Path;

static STUBS: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/script/stubs");

/// Each file of stubs: its name and its text.
pub fn stubs() -> impl Iterator<Item = (&'static Path, &'static [u8])> {
    STUBS.files().map(|file| (file.path(), file.contents()))
}

#[cfg(test)]
mod tests {
    use super::super::object::{classes, names};
    use super::super::{library::library, sandbox};
    use super::*;
    use mlua::{Table, Value};
    use regex::Regex;
    use std::collections::{BTreeMap, BTreeSet};

    /// Every `owner.member` that the stubs declare, where `owner` is a class or a table such as `springlab.check`.
    fn declared() -> BTreeSet<(String, String)> {
        let [class, field, variable, function] = [
            r"^---@class ([\w.]+)",
            r"^---@field (\w+)",
            r"^(?:local )?([\w.]+) = \{\}",
            r"^function ([\w.]+)[.:](\w+)\(",
        ]
        .map(|pattern| Regex::new(pattern).unwrap());
        let mut members = BTreeSet::new();
        for (_, text) in stubs() {
            let (mut current, mut variables) = (String::new(), BTreeMap::new());
            for line in str::from_utf8(text).unwrap().lines() {
                if let Some(found) = class.captures(line) {
                    current = found[1].to_owned();
                } else if let Some(found) = field.captures(line) {
                    members.insert((current.clone(), found[1].to_owned()));
                } else if let Some(found) = variable.captures(line) {
                    variables.insert(found[1].to_owned(), current.clone());
                } else if let Some(found) = function.captures(line) {
                    let table = || found[1].replacen("lab", "springlab", 1);
                    let owner = if found[1].starts_with("lab.") { table() } else { variables[&found[1]].clone() };
                    members.insert((owner, found[2].to_owned()));
                }
            }
        }
        members
    }

    fn walk(owner: &str, table: &Table, found: &mut BTreeMap<String, Vec<String>>, tables: &mut BTreeSet<String>) {
        for name in names(std::slice::from_ref(table)) {
            match table.raw_get(name.as_str()).unwrap() {
                Value::Table(inner) if inner.has_metatable() => {
                    tables.insert(format!("{owner}.{name}"));
                    walk(&format!("{owner}.{name}"), &inner, found, tables);
                }
                _ => found.entry(owner.to_owned()).or_default().push(name),
            }
        }
    }

    #[test]
    fn the_stubs_declare_exactly_what_the_api_has() {
        let lua = sandbox::new(Default::default(), None).unwrap();
        let (mut registered, mut tables) = (BTreeMap::new(), BTreeSet::new());
        walk("springlab", &library(&lua).unwrap(), &mut registered, &mut tables);
        for (class, members) in classes(&lua).unwrap().pairs::<String, [Table; 2]>().flatten() {
            registered.insert(format!("springlab.{class}"), names(&members));
        }
        registered.get_mut("springlab.Vector").unwrap().extend(["x", "y", "z"].map(String::from));
        registered.get_mut("springlab.Quaternion").unwrap().extend(["x", "y", "z", "w"].map(String::from));

        let api: BTreeSet<_> = registered
            .iter()
            .flat_map(|(owner, names)| names.iter().map(move |name| format!("{owner}.{name}")))
            .collect();
        let of_the_api = declared().into_iter().filter(|(owner, _)| registered.contains_key(owner));
        let stubs = &of_the_api.map(|(owner, name)| format!("{owner}.{name}")).collect::<BTreeSet<_>>() - &tables;
        let (missing, stale): (Vec<_>, Vec<_>) = (api.difference(&stubs).collect(), stubs.difference(&api).collect());
        assert!(missing.is_empty() && stale.is_empty(), "with no stub: {missing:?}\nonly in the stubs: {stale:?}");
    }

    #[test]
    fn every_option_key_that_a_binding_reads_is_in_the_stubs() {
        let text: String = stubs().map(|(_, text)| String::from_utf8_lossy(text)).collect();
        let typed = Regex::new(r"@field (\w+)|[{,] (\w+)\??:").unwrap();
        let typed: BTreeSet<&str> = typed.captures_iter(&text).map(|found| found.extract::<1>().1[0]).collect();
        let read =
            Regex::new(r#"\b(?:keys|options)\s*\.(?:arg\w*|choice|get|or|require)(?:::<.*?>)?\("(\w+)""#).unwrap();
        let sources = format!("{}/src/script/**/*.rs", glob::Pattern::escape(env!("CARGO_MANIFEST_DIR")));
        let source: String = glob::glob(&sources).unwrap().flatten().flat_map(std::fs::read_to_string).collect();
        let keys: BTreeSet<&str> = read.captures_iter(&source).map(|found| found.extract::<1>().1[0]).collect();
        assert!(keys.contains("fps") && keys.is_subset(&typed), "with no stub: {:?}", &keys - &typed);
    }
}
