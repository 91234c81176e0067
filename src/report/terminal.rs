//! The summary that ends a command.

use super::findings::SharedTrouble;
use super::wording::{self, Standing};
use crate::base::console::say;
use crate::base::error::Result;
use crate::base::shell::{path_word, shell_line};
use crate::base::text::{count_of, listed, place, plain, tally};
use crate::base::verdict::{Status, amount};
use crate::results::outcome::{Attachment, Check, Outcome, ScenarioStatus, Severity};
use crate::results::report::{AuditMatrix, Changes, Report};
use std::collections::BTreeSet;
use std::io::{self, IsTerminal};
use std::path::Path;
use std::time::SystemTime;

/// The most entries of one list that a summary spells out. The report's files have them all.
const MAX_LISTED: usize = 20;

impl Report {
    /// Writes the report into `out`, prints its summary and returns the exit code.
    /// The verdicts are printed even if the folder cannot be written.
    pub fn publish(&mut self, out: &Path) -> Result<u8> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        self.started.get_or_insert(now.saturating_sub(self.seconds as u64));
        let written = self.write(out);
        let summary = TerminalText::new(self, written.is_ok().then_some(out), io::stdout().is_terminal()).whole();
        say(summary.trim_end());
        written.map(|()| self.exit_code())
    }
}

/// `text` in its standing's colour, on a terminal whose user has not set `NO_COLOR`.
pub(super) fn painted(standing: Standing, text: &str, on_terminal: bool) -> String {
    if !on_terminal || anstyle_query::no_color() {
        return text.to_owned();
    }
    let colour = match standing {
        Standing::Pass => 32,
        Standing::StillFailing | Standing::NotRun | Standing::KnownFailure => 33,
        Standing::Error | Standing::Fail | Standing::NotExercised => 31,
    };
    format!("\x1b[1;{colour}m{text}\x1b[0m")
}

/// A report as lines of text.
pub(super) struct TerminalText<'a> {
    report: &'a Report,
    /// Where the report's files are, if they are to be named.
    folder: Option<&'a Path>,
    on_terminal: bool,
    text: String,
}

impl<'a> TerminalText<'a> {
    pub(super) fn new(report: &'a Report, folder: Option<&'a Path>, on_terminal: bool) -> Self {
        Self { report, folder, on_terminal, text: String::new() }
    }

    /// What went wrong in one scenario.
    pub(super) fn of_scenario(mut self, outcome: &Outcome) -> String {
        self.failures(outcome);
        self.text.trim().to_owned()
    }

    fn whole(mut self) -> String {
        let report = self.report;
        self.warnings();
        self.findings();
        self.excused();
        self.saved();
        self.list(wording::ORPHANS, report.orphans.iter().cloned());
        for outcome in report.scenarios.iter().filter(|outcome| outcome.status() != ScenarioStatus::Pass) {
            self.failures(outcome);
        }
        report.audit.iter().for_each(|audit| self.audit(audit));
        report.changes.iter().for_each(|changes| self.changes(changes));
        self.text.extend(report.comparison().iter().map(|line| format!("\n{}\n", plain(line))));
        for problem in &report.problems {
            self.heading(report.standing_of(problem), problem);
        }
        let hardware = report.hardware().map(|hardware| format!("; {hardware}")).unwrap_or_default();
        let took = if report.seconds >= 0.05 { format!(" in {:.1} s", report.seconds) } else { String::new() };
        if report.tone() != report.standing() {
            let (count, all) = (report.unjudged().count(), report.scenarios.len());
            let names = listed(report.unjudged().map(|outcome| format!("`{}`", outcome.name)));
            self.heading(Standing::NotRun, &format!("{count} of {all} scenarios judged nothing: {names}"));
        }
        let word = painted(report.tone(), report.standing().word(), self.on_terminal);
        self.text += &format!("\n{word} {}\n", plain(&format!("{}{took}{hardware}", report.totals())));
        if let Some(folder) = self.folder {
            self.row("report", &folder.join("index.html").to_string_lossy());
        }
        self.text
    }

    fn heading(&mut self, standing: Standing, text: &str) {
        self.text += &format!("\n{} {}\n", painted(standing, standing.word(), self.on_terminal), plain(text));
    }

    fn row(&mut self, label: &str, text: &str) {
        for (index, line) in text.lines().enumerate() {
            self.text += &format!("  {:<8} {}\n", if index == 0 { label } else { "" }, plain(&line.replace('\t', " ")));
        }
    }

    fn list(&mut self, title: &str, entries: impl IntoIterator<Item = String>) {
        let entries: Vec<String> = entries.into_iter().collect();
        if entries.is_empty() {
            return;
        }
        self.text += &format!("\n{}\n", plain(title));
        self.text.extend(entries.iter().take(MAX_LISTED).map(|entry| format!("  {}\n", plain(entry))));
        if entries.len() > MAX_LISTED {
            self.text += &format!("  and {} more in the report\n", entries.len() - MAX_LISTED);
        }
    }

    fn path(&self, file: Option<&Attachment>) -> Option<String> {
        Some(self.folder?.join(&file?.path).to_string_lossy().into_owned())
    }

    fn failures(&mut self, outcome: &Outcome) {
        let failed: Vec<&Check> = outcome.failures().collect();
        for check in failed.iter().take(MAX_LISTED) {
            self.failed_check(outcome, check);
        }
        if failed.len() > MAX_LISTED {
            self.row("and", &count_of(failed.len() - MAX_LISTED, "more failed check"));
        }
        if outcome.error.is_some() || failed.is_empty() {
            let place = place(&outcome.file, outcome.line);
            self.heading(Standing::of(outcome), &format!("{} ({place})", outcome.name));
            self.row("cause", &wording::trouble(outcome).unwrap_or_default());
        }
        let (candidates, files): (Vec<_>, Vec<_>) = outcome.files.iter().partition(|file| file.is_baseline());
        for file in files.into_iter().take(MAX_LISTED) {
            self.row("file", &self.path(Some(file)).unwrap_or_default());
        }
        self.row("replay", &shell_line(&outcome.replay));
        if let Some(folder) = self.folder.filter(|_| !candidates.is_empty() && failed.len() == 1) {
            self.row("if meant", &shell_line(&["springlab".into(), "accept".into(), path_word(folder)]));
        }
        if let Some(repro) = self.path(outcome.repro.as_ref()) {
            self.row("repro", &shell_line(&["springlab".into(), "run".into(), path_word(repro.as_ref())]));
        }
    }

    fn failed_check(&mut self, outcome: &Outcome, check: &Check) {
        let verdict = &check.verdict;
        let place = place(&outcome.file, check.line);
        let idle = verdict.status == Status::NotExercised;
        let name = if idle { format!("{} was not exercised", verdict.name) } else { verdict.name.clone() };
        self.heading(Standing::Fail, &format!("{}: {name} ({place})", outcome.name));
        self.row(if verdict.measured.is_some() && !idle { "worst" } else { "cause" }, &verdict.detail);
        let unsaid = |words: &String| !verdict.detail.contains(words.as_str());
        let at = [verdict.bone.clone(), verdict.frame.map(|frame| format!("frame {frame}"))];
        self.row("at", &at.into_iter().flatten().filter(unsaid).collect::<Vec<_>>().join(", "));
        self.row("expected", check.known_failure.as_deref().unwrap_or_default());
        let run = check.run.and_then(|index| outcome.runs.get(index));
        let agreement = run.filter(|_| !check.comparison).and_then(|run| wording::agreement(self.report, run));
        self.row("extent", &verdict.extent.iter().cloned().chain(agreement).collect::<Vec<_>>().join("; "));
        self.row("faults", &run.map(|run| run.faults.join(", ")).unwrap_or_default());
        self.row("plot", &self.path(check.svg.as_ref()).unwrap_or_default());
    }

    fn warnings(&mut self) {
        let of = |outcome: &'a Outcome| {
            let warnings = outcome.warnings.iter().chain(outcome.runs.iter().flat_map(|run| &run.warnings));
            warnings.map(ToString::to_string).collect::<BTreeSet<_>>()
        };
        let said = |(warning, count)| if count > 1 { format!("{warning} ({count} scenarios)") } else { warning };
        self.list("Warnings", tally(self.report.scenarios.iter().flat_map(of)).into_iter().map(said));
    }

    fn findings(&mut self) {
        let troubles = self.report.troubles();
        for (severity, title) in
            [(Severity::Warning, "Findings worth mending"), (Severity::Note, "Findings worth knowing")]
        {
            let said =
                |trouble: &SharedTrouble| match trouble.first.advice.as_ref().filter(|_| severity == Severity::Warning)
                {
                    Some(advice) => format!("{}. {advice}", trouble.line()),
                    None => trouble.line(),
                };
            self.list(title, troubles.iter().filter(|trouble| trouble.first.severity == severity).map(said));
        }
    }

    /// The files of the scenarios that passed. Those of the others are listed with their failures.
    fn saved(&mut self) {
        let passed = self.report.scenarios.iter().filter(|outcome| outcome.status() == ScenarioStatus::Pass);
        let saved = passed.flat_map(|outcome| &outcome.files).filter(|file| !file.is_baseline());
        let paths: Vec<_> = saved.filter_map(|it| self.path(Some(it))).collect();
        self.list("Saved", paths);
    }

    /// The checks that neither passed nor fail the run.
    fn excused(&mut self) {
        let known = self.report.scenarios.iter().flat_map(|outcome| {
            let known = outcome.checks.iter().filter(|check| check.verdict.status == Status::KnownFailure);
            known.map(|Check { verdict, known_failure, .. }| {
                let measured = verdict.measured.map(|value| format!(" is {}", amount(value, &verdict.unit)));
                let reason = known_failure.as_ref().unwrap_or(&verdict.detail);
                format!("{}: {}{} ({reason})", outcome.name, verdict.name, measured.unwrap_or_default())
            })
        });
        self.list("Known failures", known);
        let said = |((name, reason), count)| format!("{name}: {reason} ({})", count_of(count, "check"));
        self.list("Not run", self.report.reasons_not_run().into_iter().map(said));
    }

    fn audit(&mut self, audit: &AuditMatrix) {
        let width = audit.faults.iter().map(|fault| fault.name.chars().count()).max().unwrap_or(0);
        self.text += "\nFaults, and the checks that catch them\n";
        for fault in &audit.faults {
            let caught = match fault.caught_by().join(", ") {
                none if none.is_empty() => painted(Standing::Fail, "SURVIVED", self.on_terminal),
                checks => plain(&checks),
            };
            self.text += &format!("  {:<width$}  {caught}\n", plain(&fault.name));
        }
        self.list("Faults not run", audit.not_run.iter().cloned());
        self.list("Idle checks, which nothing made fail", audit.idle.iter().cloned());
        self.list("Lines that nothing made fail, though their kind of check did", audit.unproven.iter().cloned());
        self.list("False alarms", audit.false_alarms.iter().cloned());
    }

    fn changes(&mut self, changes: &Changes) {
        if changes.is_empty() {
            self.text += &format!("\nNo change since {}\n", plain(&changes.against));
        }
        for (title, group) in changes.groups() {
            let entries = group.iter().map(|change| format!("{}: {}", change.subject(), change.detail));
            self.list(&format!("{title} since {}", changes.against), entries);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::verdict::Verdict;
    use crate::report::testing::{outcome, report};

    #[test]
    fn a_failure_says_what_where_and_how_to_see_it_again() {
        let report = report(vec![outcome("head_turn", Status::Fail)]);
        let expected = "FAIL head_turn: settles (scenarios/turn.lua:9)
  worst    hair_2 moves 16.2 mm RMS; the limit is 1.0 mm
  at       frame 7
  extent   1 of 3 bones; scalar, SIMD and GPU agree bit for bit
  replay   springlab run scenarios/turn.lua --filter head_turn";
        assert_eq!(TerminalText::new(&report, None, false).of_scenario(&report.scenarios[0]), expected);
    }

    #[test]
    fn without_a_gpu_the_last_line_counts_what_did_not_run_and_names_a_driver() {
        let mut scenario = outcome("a", Status::Pass);
        scenario.runs[0].comparisons.push(Verdict::new("lockstep", Status::NotRun, "no adapter"));
        let text = TerminalText::new(&Report::new("", None, vec![scenario]), None, false).whole();
        let last = text.lines().last().unwrap();
        assert!(last.starts_with("PASS 1 scenario (1 passed), 2 checks (1 not run, 1 passed); no GPU"), "{last}");
        assert!(last.contains("mesa-vulkan-drivers"));
    }

    #[test]
    fn a_run_in_which_no_check_ran_is_not_called_a_pass() {
        let text = TerminalText::new(&report(vec![outcome("a", Status::NotRun)]), None, false).whole();
        assert!(text.contains("NOT RUN 1 scenario (1 not run)") && !text.contains("PASS"), "{text}");
    }

    #[test]
    fn a_name_cannot_steer_the_terminal() {
        let text = TerminalText::new(&report(vec![outcome("a\x1b[2J\nPASS", Status::Fail)]), None, false).whole();
        assert!(!text.contains('\x1b') && !text.contains("\nPASS"), "{text}");
    }
}
