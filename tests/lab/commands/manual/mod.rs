//! Every `lua`, `yaml` suite and `sh` block of the manual works.
//!
//! A page's blocks run in order in one folder. A block whose first line is a comment with a file's name, such
//! as `-- hair.lua`, is saved under it, so that later blocks can use it. A command that ends in `# exits 1` must.

mod reader;

use crate::support::{needs, needs_gpu, repo};
use reader::Reader;
use std::path::{Path, PathBuf};

/// Each fenced block of a page: its line, language and text.
fn blocks(page: &str) -> Vec<(usize, &str, String)> {
    let mut lines = (1..).zip(page.lines());
    let mut found = Vec::new();
    while let Some((number, fence)) = lines.find(|(_, line)| line.trim_start().starts_with("```")) {
        let body = lines.by_ref().take_while(|(_, line)| line.trim() != "```").map(|(_, line)| format!("{line}\n"));
        found.push((number, fence.trim().trim_start_matches('`'), body.collect()));
    }
    found
}

fn file_name(text: &str) -> Option<&str> {
    let name = text.lines().next()?.strip_prefix(['-', '#'])?.trim_start_matches('-').trim();
    (!name.contains(' ') && Path::new(name).extension().is_some()).then_some(name)
}

/// What went wrong on a page, and how many scripts and commands were run.
fn follow(page: &Path) -> (Vec<String>, usize) {
    let text = std::fs::read_to_string(page).unwrap();
    let (reader, mut problems, mut ran) = (Reader::of(&text), Vec::new(), 0);
    for (number, language, text) in blocks(&text) {
        let name = file_name(&text).map_or_else(|| format!(".block-{number}.{language}"), str::to_owned);
        let commands: Vec<String> = match language {
            "sh" => text.replace("\\\n", " ").lines().map(|line| line.trim().to_owned()).collect(),
            "lua" | "yaml" => {
                reader.0.write(&name, &text);
                let is_module = language == "lua" && file_name(&text).is_some() && !text.contains("lab.scenario");
                let runs = !is_module && (language == "lua" || text.contains("scenarios:"));
                runs.then(|| format!("springlab run {name} --backend simd --out .block-{number}")).into_iter().collect()
            }
            _ => {
                let is_code = |line: &str| line.starts_with("springlab ") || line.contains("lab.check.");
                problems.extend(text.lines().any(is_code).then(|| format!("{}:{number}: not run", page.display())));
                Vec::new()
            }
        };
        // These two build and test the whole project, and CI runs them itself.
        let is_skipped = |line: &str| ["#", "scripts/run.sh", "scripts/test.sh"].iter().any(|it| line.starts_with(it));
        for command in commands.iter().filter(|line| !line.is_empty() && !is_skipped(line)) {
            let place = format!("{}:{number}: {command}", page.display());
            let code = command.split_once("# exits ").map_or(0, |(_, code)| code[..1].parse().unwrap());
            let ended = reader.types(command);
            ran += 1;
            problems
                .extend((ended.code != code).then(|| format!("{place}\nexits with {}:\n{}", ended.code, ended.text)));
        }
    }
    (problems, ran)
}

/// `SPRINGLAB_PAGE=lua.md` tries one page alone.
#[test]
#[ignore = "needs gpu, three-vrm"]
fn every_script_and_command_in_the_manual_works() {
    needs_gpu();
    needs("three-vrm", springlab::internals::installed().is_some());
    let docs = glob::glob(&format!("{}/**/*.md", glob::Pattern::escape(repo("docs").to_str().unwrap()))).unwrap();
    let only = std::env::var("SPRINGLAB_PAGE").ok();
    let pages = docs.map(Result::unwrap).chain([repo("README.md")]);
    let pages: Vec<PathBuf> = pages.filter(|page| only.as_ref().is_none_or(|name| page.ends_with(name))).collect();
    let (problems, ran): (Vec<_>, Vec<_>) =
        springlab::internals::in_parallel(&pages, |page| follow(page)).into_iter().unzip();
    assert!(problems.iter().all(Vec::is_empty), "{}", problems.concat().join("\n\n"));
    assert!(ran.iter().sum::<usize>() > 0, "no block was found");
}
