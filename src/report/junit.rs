//! `junit.xml`: a suite for each file, and a case for each scenario.

use super::terminal::TerminalText;
use super::wording::{self, Standing};
use crate::base::error::{At, Result};
use crate::base::text::plain;
use crate::results::outcome::Outcome;
use crate::results::report::Report;
use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};
use std::collections::BTreeMap;
use std::time::Duration;

pub(super) fn render(report: &Report) -> Result<String> {
    let mut suites: BTreeMap<&str, TestSuite> = BTreeMap::new();
    for outcome in &report.scenarios {
        let suite = suites.entry(&outcome.file).or_insert_with(|| TestSuite::new(plain(&outcome.file)));
        suite.add_test_case(case(report, outcome));
    }
    // Without these, a CI page would be green although the command failed.
    for problem in &report.problems {
        let is_error = report.standing_of(problem) == Standing::Error;
        let mut status =
            TestCaseStatus::non_success(if is_error { NonSuccessKind::Error } else { NonSuccessKind::Failure });
        status.set_message(plain(problem));
        let suite = suites.entry("").or_insert_with(|| TestSuite::new("springlab"));
        suite.add_test_case(TestCase::new(plain(problem), status));
    }
    let mut junit = quick_junit::Report::new("springlab");
    junit.add_test_suites(suites.into_values());
    // The schema of Jenkins' xUnit plugin has no `skipped` on the root, where the library always writes one.
    let skipped = format!(" skipped=\"{}\"", junit.skipped);
    junit.to_string().at("junit.xml").map(|xml| xml.replacen(&skipped, "", 1))
}

fn case(report: &Report, outcome: &Outcome) -> TestCase {
    let mut case = TestCase::new(plain(&outcome.name), status(report, outcome));
    let lines = outcome.checks.iter().map(|check| {
        let verdict = &check.verdict;
        plain(&format!("{} {}: {}", Standing::from(verdict.status).word(), verdict.name, verdict.detail)) + "\n"
    });
    case.set_classname(plain(&outcome.file))
        .set_time(Duration::try_from_secs_f64(outcome.seconds).unwrap_or_default())
        .set_system_out(lines.collect::<String>());
    case
}

fn status(report: &Report, outcome: &Outcome) -> TestCaseStatus {
    let skipped = |why: &str| {
        let mut status = TestCaseStatus::skipped();
        status.set_message(plain(why));
        status
    };
    let kind = match Standing::of(outcome) {
        Standing::Pass => return TestCaseStatus::success(),
        Standing::NotRun => return skipped("no check could run"),
        Standing::KnownFailure => {
            let reason = outcome.checks.iter().find_map(|check| check.known_failure.as_deref());
            return skipped(&format!("known failure: {}", reason.unwrap_or_default()));
        }
        Standing::Error => NonSuccessKind::Error,
        Standing::Fail | Standing::StillFailing | Standing::NotExercised => NonSuccessKind::Failure,
    };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(plain(&wording::trouble(outcome).unwrap_or_default()));
    status.set_description(TerminalText::new(report, None, false).of_scenario(outcome));
    status
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::verdict::Status;
    use crate::report::testing::{outcome, report};

    #[test]
    fn only_a_scenario_that_passed_is_a_success() {
        let statuses = [Status::Pass, Status::Fail, Status::NotExercised, Status::NotRun, Status::KnownFailure];
        let xml = render(&report(statuses.map(|status| outcome("<a>\u{ffff}", status)).into())).unwrap();
        let count = |tag| xml.matches(tag).count();
        assert_eq!([count("<testcase "), count("<failure "), count("<skipped ")], [5, 2, 2], "{xml}");
        assert!(!xml.contains("<a>") && !xml.contains('\u{ffff}'));
    }

    #[test]
    fn every_attribute_is_one_that_jenkins_allows() {
        let statuses = [Status::Pass, Status::Fail, Status::NotRun];
        let xml = render(&report(statuses.map(|status| outcome("a", status)).into())).unwrap();
        let [tags, keys] = [r"<(\w+)( [^>]*)>", r#" (\w+)="[^"]*""#].map(|pattern| regex::Regex::new(pattern).unwrap());
        assert_eq!(tags.captures_iter(&xml).filter(|tag| &tag[1] == "testcase").count(), 3);
        for tag in tags.captures_iter(&xml) {
            let allowed: &[&str] = match &tag[1] {
                "testsuites" => &["name", "time", "tests", "failures", "errors"],
                "testsuite" => &["name", "time", "tests", "failures", "errors", "skipped"],
                "testcase" => &["name", "time", "classname"],
                _ => &["type", "message"],
            };
            assert!(keys.captures_iter(&tag[2]).all(|key| allowed.contains(&&key[1])), "{}", &tag[0]);
        }
    }
}
