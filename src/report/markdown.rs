//! `summary.md`: the report in brief, for a CI job's page.

use super::terminal::TerminalText;
use crate::base::text::{count_of, plain};
use crate::results::outcome::ScenarioStatus;
use crate::results::report::{AuditMatrix, Changes, Report};

/// The most entries of one list. GitHub drops a job summary of over 1 MiB.
const MAX_ENTRIES: usize = 25;

pub(super) fn render(report: &Report) -> String {
    let title = if report.title.is_empty() { "springlab" } else { &report.title };
    let mut page = format!("## {}: {}\n\n{}\n", report.standing().word(), text(title), text(&report.totals()));
    page.extend(report.hardware().map(|hardware| format!("\n{}\n", text(&hardware))));
    page.extend(report.comparison().iter().map(|line| format!("\n{}\n", text(line))));
    page += &section("Problems", report.problems.iter().map(|problem| bullet(problem)));
    page.extend(report.changes.as_ref().map(changes));
    let failed = report.scenarios.iter().filter(|outcome| outcome.status() != ScenarioStatus::Pass);
    page += &section("Failures", failed.map(|it| verbatim(&TerminalText::new(report, None, false).of_scenario(it))));
    page.extend(report.audit.as_ref().map(audit));
    page += &section("Findings", report.troubles().iter().map(|trouble| bullet(&trouble.line())));
    page += &section(super::wording::ORPHANS, report.orphans.iter().map(|path| bullet(path)));
    let said = |((name, reason), count)| bullet(&format!("{name}: {reason} ({})", count_of(count, "check")));
    page + &section("Not run", report.reasons_not_run().into_iter().map(said))
}

fn changes(changes: &Changes) -> String {
    let unchanged = changes.is_empty().then(|| format!("\nNo change since {}\n", text(&changes.against)));
    let sections = changes.groups().map(|(title, group)| {
        let entries = group.iter().map(|change| bullet(&format!("{}: {}", change.subject(), change.detail)));
        section(&format!("{title} since {}", changes.against), entries)
    });
    unchanged.unwrap_or_default() + &sections.concat()
}

fn audit(audit: &AuditMatrix) -> String {
    let survivors = audit.survivors().map(|fault| bullet(&format!("{}: {}", fault.name, fault.description)));
    section("Faults that survived", survivors)
        + &section("Faults not run", audit.not_run.iter().map(|line| bullet(line)))
        + &section("Idle checks", audit.idle.iter().map(|check| bullet(check)))
        + &section("Lines that nothing made fail", audit.unproven.iter().map(|line| bullet(line)))
        + &section("False alarms", audit.false_alarms.iter().map(|alarm| bullet(alarm)))
}

fn section(title: &str, mut entries: impl Iterator<Item = String>) -> String {
    let shown: String = entries.by_ref().take(MAX_ENTRIES).collect();
    match entries.count() {
        _ if shown.is_empty() => shown,
        0 => format!("\n### {}\n\n{shown}", text(title)),
        more => format!("\n### {}\n\n{shown}\nAnd {more} more in `index.html`.\n", text(title)),
    }
}

fn bullet(line: &str) -> String {
    let line = text(line.trim_start());
    // At the start of a list item, `1.`, `-` and `+` would open another list.
    let rest = line.trim_start_matches(|letter: char| letter.is_ascii_digit());
    let guard = if rest.starts_with(['.', ')', '-', '+', '=']) { "\\" } else { "" };
    format!("- {}{guard}{rest}\n", &line[..line.len() - rest.len()])
}

/// Users' text, with nothing that Markdown or HTML would obey.
fn text(line: &str) -> String {
    let escaped = |letter: char| match letter {
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '&' => "&amp;".into(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '#' | '|' | '~' | '$' | '@' => format!("\\{letter}"),
        _ => letter.to_string(),
    };
    plain(line).chars().map(escaped).collect()
}

/// A code block whose fence is longer than any run of backticks within it.
fn verbatim(lines: &str) -> String {
    let longest = lines.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{lines}\n{fence}\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(bullet("1. <script> [a](b) *c*"), "- 1\\. &lt;script&gt; \\[a\\](b) \\*c\\*\n");
        assert_eq!(verbatim("a ``` b"), "````text\na ``` b\n````\n");
    }

    #[test]
    fn a_long_list_says_how_much_it_leaves_out() {
        let page = section("Failures", (0..MAX_ENTRIES + 3).map(|_| bullet("a")));
        assert!(page.matches("- a").count() == MAX_ENTRIES && page.contains("And 3 more"), "{page}");
    }
}
