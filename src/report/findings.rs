//! A report's findings, grouped by chain and by trouble.

use crate::base::text::count_of;
use crate::checks::cloth::AREA;
use crate::results::outcome::{Finding, Outcome};
use crate::results::report::Report;
use std::cmp::Reverse;

/// The most chains that one line names.
const MAX_NAMED: usize = 4;

/// A finding, and the scenario that made it.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub outcome: &'a Outcome,
    pub finding: &'a Finding,
    /// The scenario's position in the report, and the finding's in the scenario.
    pub at: (usize, usize),
}

/// One kind of trouble on all the chains that have it, or one finding about the whole avatar.
pub(super) struct SharedTrouble<'a> {
    /// The worst, which stands for the rest: it gives the trouble's name, severity and advice.
    pub first: &'a Finding,
    /// All of them, the worst first.
    pub found: Vec<Found<'a>>,
}

impl SharedTrouble<'_> {
    /// The trouble and where it is.
    pub(super) fn line(&self) -> String {
        let Finding { trouble, detail, .. } = self.first;
        let mut chains: Vec<&str> = Vec::new();
        for chain in self.found.iter().filter_map(|found| found.finding.chain.as_deref()) {
            chains.extend(Some(chain).filter(|chain| !chains.contains(chain)));
        }
        let named = chains[..chains.len().min(MAX_NAMED)].join(", ");
        match chains.len() {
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
    /// The troubles of its own scenarios.
    pub(super) fn troubles(&self) -> Vec<SharedTrouble<'_>> {
        troubles(self.scenarios.iter())
    }
}

/// The findings by trouble: the gravest first; of those, what shows on the mesh, and a chain's before the whole avatar's.
pub(super) fn troubles<'a>(outcomes: impl Iterator<Item = &'a Outcome>) -> Vec<SharedTrouble<'a>> {
    let mut troubles: Vec<SharedTrouble> = Vec::new();
    for (scenario, outcome) in outcomes.enumerate() {
        for (index, finding) in outcome.findings.iter().enumerate() {
            let alike = |SharedTrouble { first, .. }: &&mut SharedTrouble| {
                first.chain.is_some() && (first.severity, &first.trouble) == (finding.severity, &finding.trouble)
            };
            let found = Found { outcome, finding, at: (scenario, index) };
            match troubles.iter_mut().find(alike).filter(|_| finding.chain.is_some()) {
                Some(known) => known.found.push(found),
                None => troubles.push(SharedTrouble { first: finding, found: vec![found] }),
            }
        }
    }
    // A finding has no figure where that is not finite, or where its kind of trouble has none.
    let size = |found: &Found| found.finding.measured.map_or(f64::INFINITY, f64::abs);
    for trouble in &mut troubles {
        trouble.found.sort_by(|a, b| size(b).total_cmp(&size(a)));
        trouble.first = trouble.found[0].finding;
    }
    troubles.sort_by_key(|trouble| {
        (Reverse(trouble.first.severity), trouble.first.unit != AREA, trouble.first.chain.is_none())
    });
    troubles
}

/// The same findings by chain, in the order in which `troubles` first name each.
pub(super) fn by_chain<'a>(troubles: &[SharedTrouble<'a>]) -> Vec<Vec<Found<'a>>> {
    let mut chains: Vec<Vec<Found>> = Vec::new();
    for &found in troubles.iter().flat_map(|trouble| &trouble.found) {
        match chains.iter_mut().find(|chain| chain[0].finding.chain == found.finding.chain) {
            Some(chain) => chain.push(found),
            None => chains.push(vec![found]),
        }
    }
    chains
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

    #[test]
    fn the_worst_chain_stands_for_its_trouble() {
        let found = |(chain, measured): (&str, f64)| Finding {
            chain: Some(chain.into()),
            measured: Some(measured),
            ..Finding::default()
        };
        let outcome =
            Outcome { findings: [("a", -0.01), ("b", -0.03), ("c", -0.02)].map(found).into(), ..Outcome::default() };
        let chains = by_chain(&troubles([&outcome].into_iter()));
        assert_eq!(Vec::from_iter(chains.iter().map(|chain| chain[0].at)), [(0, 1), (0, 2), (0, 0)]);
    }
}
