//! Every `lua`, `yaml` suite and `sh` block of the manual works.
//!
//! A page's blocks run in order in one empty folder. A block whose first line is a comment with a file's name, such
//! as `-- hair.lua`, is saved under it, so that later blocks can use it. A command that ends in `# exits 1` must.

use crate::support::{Ended, Sandbox, repo};
use std::path::{Path, PathBuf};
use std::process::Command;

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

/// Runs a line through the shell, with the binary under test first on the path.
fn shell(sandbox: &Sandbox, line: &str) -> Ended {
    let binary = Path::new(env!("CARGO_BIN_EXE_springlab")).parent().unwrap().to_owned();
    let path = std::env::var_os("PATH").unwrap();
    let path = std::env::join_paths([binary].into_iter().chain(std::env::split_paths(&path))).unwrap();
    Ended::of(Command::new("sh").args(["-c", line]).current_dir(sandbox.path("")).env("PATH", path))
}

/// What went wrong on a page, and how many scripts and commands were run.
fn follow(page: &Path) -> (Vec<String>, usize) {
    let (sandbox, text) = (Sandbox::new(), std::fs::read_to_string(page).unwrap());
    let (mut problems, mut ran) = (Vec::new(), 0);
    for (number, language, text) in blocks(&text) {
        let name = file_name(&text).map_or_else(|| format!(".block-{number}.{language}"), str::to_owned);
        let commands: Vec<String> = match language {
            "sh" => text.replace("\\\n", " ").lines().map(|line| line.trim().to_owned()).collect(),
            "lua" | "yaml" => {
                sandbox.write(&name, &text);
                let is_module = language == "lua" && file_name(&text).is_some() && !text.contains("lab.scenario");
                let runs = !is_module && (language == "lua" || text.contains("scenarios:"));
                runs.then(|| format!("springlab run {name} --backend simd --out .block-{number}")).into_iter().collect()
            }
            _ => Vec::new(),
        };
        // The set-up scripts build and test the whole project; CI runs them itself.
        for command in
            commands.iter().filter(|line| !line.is_empty() && !line.starts_with('#') && !line.starts_with("scripts/"))
        {
            let place = format!("{}:{number}: {command}", page.display());
            if !command.starts_with("springlab ") {
                problems.push(format!("{place}\nonly springlab's commands can be tested; fence others as `text`"));
                continue;
            }
            let code = command.split_once("# exits ").map_or(0, |(_, code)| code[..1].parse().unwrap());
            let ended = shell(&sandbox, command);
            ran += 1;
            problems
                .extend((ended.code != code).then(|| format!("{place}\nexits with {}:\n{}", ended.code, ended.text)));
        }
    }
    (problems, ran)
}

/// `SPRINGLAB_PAGE=lua.md` tries one page alone.
#[test]
fn every_script_and_command_in_the_manual_works() {
    let docs = glob::glob(&format!("{}/**/*.md", glob::Pattern::escape(repo("docs").to_str().unwrap()))).unwrap();
    let only = std::env::var("SPRINGLAB_PAGE").ok();
    let pages = docs.map(Result::unwrap).chain([repo("README.md")]);
    let pages: Vec<PathBuf> = pages.filter(|page| only.as_ref().is_none_or(|name| page.ends_with(name))).collect();
    let (problems, ran): (Vec<_>, Vec<_>) =
        springlab::suite::in_parallel(&pages, |page| follow(page)).into_iter().unzip();
    assert!(problems.iter().all(Vec::is_empty), "{}", problems.concat().join("\n\n"));
    assert!(ran.iter().sum::<usize>() > 0, "no block was found");
}
