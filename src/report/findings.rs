//! A report's findings, grouped by chain and by trouble.

use crate::base::text::count_of;
use crate::results::outcome::{Finding, Outcome};
use crate::results::report::Report;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// The most chains that one line names.
const MAX_NAMED: usize = 4;

/// A finding, and the scenario that made it.
pub(super) type Found<'a> = (&'a Outcome, &'a Finding);

/// One kind of trouble on all the chains that have it, or one finding about the whole avatar.
pub(super) struct SharedTrouble<'a> {
    /// Stands for the rest: it gives the trouble's name, severity and advice.
    pub first: &'a Finding,
    /// Empty for a finding about the whole avatar.
    pub chains: Vec<&'a str>,
}

impl SharedTrouble<'_> {
    /// The trouble and where it is.
    pub(super) fn line(&self) -> String {
        let Finding { trouble, detail, .. } = self.first;
        let named = self.chains[..self.chains.len().min(MAX_NAMED)].join(", ");
        match self.chains.len() {
            0 => format!("{trouble}: {detail}"),
            1 => format!("{trouble}: {named}: {detail}"),
            2..=MAX_NAMED => format!("{trouble}: {named}; in the first, {detail}"),
            count => {
                format!("{trouble}: {named} and {}; in the first, {detail}", count_of(count - MAX_NAMED, "more chain"))
            }
        }
    }
}

impl Report {
    /// The findings by chain, each with its scenario: the gravest first, and the file's own before a chain's.
    pub(super) fn findings(&self) -> Vec<(Option<&str>, Vec<Found<'_>>)> {
        let mut chains: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for outcome in &self.scenarios {
            for finding in &outcome.findings {
                chains.entry(finding.chain.as_deref()).or_default().push((outcome, finding));
            }
        }
        let mut chains: Vec<_> = chains.into_iter().collect();
        chains.iter_mut().for_each(|(_, found)| found.sort_by_key(|(_, finding)| Reverse(finding.severity)));
        chains.sort_by_key(|(chain, found)| (Reverse(found[0].1.severity), chain.is_some(), Reverse(found.len())));
        chains
    }

    /// The findings by trouble: the gravest first, and a chain's before the whole avatar's.
    pub(super) fn troubles(&self) -> Vec<SharedTrouble<'_>> {
        let mut troubles: Vec<SharedTrouble> = Vec::new();
        for finding in self.scenarios.iter().flat_map(|outcome| &outcome.findings) {
            let alike = |SharedTrouble { first, .. }: &&mut SharedTrouble| {
                first.chain.is_some() && (first.severity, &first.trouble) == (finding.severity, &finding.trouble)
            };
            match (finding.chain.as_deref(), troubles.iter_mut().find(alike)) {
                (Some(chain), Some(known)) if known.chains.contains(&chain) => {}
                (Some(chain), Some(known)) => known.chains.push(chain),
                (chain, _) => troubles.push(SharedTrouble { first: finding, chains: chain.into_iter().collect() }),
            }
        }
        troubles.sort_by_key(|trouble| (Reverse(trouble.first.severity), trouble.chains.is_empty()));
        troubles
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::results::outcome::Severity::{Note, Warning};

    #[test]
    fn chains_with_one_trouble_share_a_line_and_warnings_lead() {
        let found = |(severity, trouble, chain): (_, &str, Option<&str>)| Finding {
            severity,
            trouble: trouble.into(),
            chain: chain.map(Into::into),
            detail: "3 mm".into(),
            ..Finding::default()
        };
        let all =
            [(Note, "tall", None), (Note, "sags", Some("a")), (Warning, "clips", Some("b")), (Note, "sags", Some("b"))];
        let report = Report::new("", None, vec![Outcome { findings: all.map(found).into(), ..Outcome::default() }]);
        let lines: Vec<_> = report.troubles().iter().map(SharedTrouble::line).collect();
        assert_eq!(lines, ["clips: b: 3 mm", "sags: a, b; in the first, 3 mm", "tall: 3 mm"]);
    }
}
