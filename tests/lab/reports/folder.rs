use super::SCRIPT;
use crate::support::{Sandbox, repo};
use springlab::internals::Report;
#[cfg(unix)]
use {super::reported, crate::support::Ended, std::process::Command};

#[cfg(unix)]
const MAIN_FILES: [&str; 4] = ["out/report.json", "out/index.html", "out/junit.xml", "out/summary.md"];

/// Runs another script into the same folder, where no file can grow past a few kilobytes. With `SIGXFSZ` ignored the
/// write fails, as on a full disk; otherwise the process is killed in the middle of it.
#[cfg(unix)]
fn run_without_room(sandbox: &Sandbox, trap: &str) -> Command {
    sandbox.write("other.lua", SCRIPT.replace("sound", "other"));
    let mut shell = Command::new("sh");
    let line = format!("{trap} ulimit -c 0; ulimit -f 40; exec \"$0\" run other.lua --out out --backend scalar");
    shell.current_dir(sandbox.path("")).args(["-c", &line, env!("CARGO_BIN_EXE_springlab")]);
    shell
}

#[cfg(unix)]
#[test]
fn a_full_disk_or_a_kill_leaves_the_earlier_report_whole() {
    let sandbox = reported(SCRIPT, 1);
    let before = MAIN_FILES.map(|name| sandbox.read(name));
    let assert_whole = || {
        assert!(MAIN_FILES.map(|name| sandbox.read(name)) == before);
        Report::read_with_files(&sandbox.path("out")).unwrap();
    };
    Ended::of(&mut run_without_room(&sandbox, "trap '' XFSZ;")).exits(2).says("FAIL broken").says("index.html");
    assert_whole();
    assert_eq!(run_without_room(&sandbox, "").output().unwrap().status.code(), None);
    assert_whole();

    sandbox.run(["run", "s.lua", "--out", "out", "--backend", "scalar"]).exits(1);
    assert!(!sandbox.path("out/files/other").exists() && !sandbox.path("out/.springlab-draft-index.html").exists());
}

#[test]
fn the_plot_that_a_failure_names_is_there() {
    let sandbox = Sandbox::new();
    sandbox.write("s.lua", SCRIPT);
    let ended = sandbox.run(["run", "s.lua", "--backend", "scalar"]).exits(1).says("FAIL broken: lag (s.lua:12)");
    let plot = ended.text.lines().find_map(|line| line.strip_prefix("  plot ")).unwrap();
    assert!(sandbox.read(plot.trim()).contains("max 0.5 deg"));
}

#[test]
fn a_report_of_format_1_still_reads() {
    let report = Report::read(&repo("tests/lab/reports/format-1.json")).unwrap();
    let failed = report.scenarios[1].failures().next().unwrap();
    assert_eq!((report.exit_code(), failed.verdict.bone.as_deref(), failed.line), (1, Some("hair_4"), Some(12)));
}
