//! What changed between earlier reports and this one.

use super::figures::{FigureRow, Figures, Key};
use crate::base::verdict::{Annotation, Plot, Series, amount};
use crate::results::report::{Change, Changes};
use std::collections::{HashMap, HashSet};

/// The share of its widest margin that a check must have lost to be called shrinking.
const NOTABLE_LOSS: f64 = 0.1;
/// How many changes of each kind get a plot of their trend.
const PLOTTED_TRENDS: usize = 20;

/// An entry's earlier selves, oldest first, each with how many reports ago it was.
type Past<'a> = [(usize, &'a FigureRow)];

/// Compares each scenario of `now` with the last of the `earlier` reports, oldest first, that has it.
///
/// `partial` says that `now` was meant to leave scenarios out, so that their absence is no news.
pub fn changes(earlier: &[Figures], now: &Figures, partial: bool) -> Changes {
    let mut pasts: HashMap<Key, Vec<(usize, &FigureRow)>> = HashMap::new();
    for (figures, age) in earlier.iter().zip((1..=earlier.len()).rev()) {
        figures.keyed().into_iter().for_each(|(key, entry)| pasts.entry(key).or_default().push((age, entry)));
    }
    let scenario_age = |key: &Key| Some(pasts.get(&(key.0.clone(), ""))?.last()?.0);
    let mut changes =
        Changes { against: earlier.last().map(|it| it.name.clone()).unwrap_or_default(), ..Changes::default() };
    let present = now.keyed();
    for (key, entry) in &present {
        let past = pasts.get(key).map_or(&[][..], Vec::as_slice);
        // A check that was absent from its scenario's last run is new, whatever it did before that.
        let before = past.last().filter(|(age, _)| Some(*age) == scenario_age(key)).map(|&(_, before)| before);
        let found = match entry.check.as_str() {
            "" => of_scenario(before, entry),
            _ => of_check(before, entry, past, scenario_age(key).is_some()),
        };
        if let Some((kind, detail)) = found {
            add(&mut changes, kind, entry, detail, past);
        }
    }
    let present: HashMap<&Key, &FigureRow> = present.iter().map(|(key, entry)| (key, *entry)).collect();
    let mut mentioned = HashSet::new();
    for (key, gone) in earlier.iter().rev().flat_map(Figures::keyed).filter(|(key, _)| !present.contains_key(key)) {
        let age = pasts[&key].last().map(|&(age, _)| age);
        let is_news = match present.get(&(key.0.clone(), "")) {
            Some(scenario) => age == scenario_age(&key) && scenario.status != "error",
            None => gone.check.is_empty() && age == Some(1) && !partial,
        };
        if is_news && mentioned.insert(key) {
            add(&mut changes, Kind::Other, gone, format!("is no longer there; it was `{}`", gone.status), &[]);
        }
    }
    changes
}

#[derive(Clone, Copy)]
enum Kind {
    NewlyFailing,
    StillFailing,
    NewlyPassing,
    Shrinking,
    Other,
}

/// What a scenario's checks do not say for it.
fn of_scenario(before: Option<&FigureRow>, now: &FigureRow) -> Option<(Kind, String)> {
    let was_stopped = before.is_some_and(|before| !before.detail.is_empty());
    match before {
        _ if !now.detail.is_empty() => {
            Some((if was_stopped { Kind::StillFailing } else { Kind::NewlyFailing }, now.detail.clone()))
        }
        None => now.passes().then(|| (Kind::Other, "is new".into())),
        Some(before) if was_stopped => now.passes().then(|| (Kind::NewlyPassing, format!("before: {}", before.detail))),
        Some(before) => (before.digests != now.digests && before.passes() && now.passes())
            .then(|| (Kind::Other, "still passes, but moves differently: a digest has changed".into())),
    }
}

fn of_check(
    before: Option<&FigureRow>,
    now: &FigureRow,
    past: &Past,
    scenario_is_known: bool,
) -> Option<(Kind, String)> {
    let figure = |entry: &FigureRow| entry.measured.map(|value| amount(value, &entry.unit));
    let Some(before) = before else {
        return match now.fails() {
            true => Some((Kind::NewlyFailing, now.detail.clone())),
            false => scenario_is_known.then(|| (Kind::Other, format!("is new, and is `{}`", now.status))),
        };
    };
    if now.fails() {
        let was = figure(before).map(|figure| format!(" (before: {figure})")).unwrap_or_default();
        Some((if before.fails() { Kind::StillFailing } else { Kind::NewlyFailing }, format!("{}{was}", now.detail)))
    } else if now.passes() && (before.fails() || before.status == "known_failure") {
        let is = figure(now).map(|figure| format!("now {figure}; ")).unwrap_or_default();
        Some((Kind::NewlyPassing, format!("{is}before: {}", before.detail)))
    } else if now.status != before.status {
        let why = if now.detail.is_empty() { String::new() } else { format!(": {}", now.detail) };
        Some((Kind::Other, format!("was `{}`, and is now `{}`{why}", before.status, now.status)))
    } else {
        shrinking(before, now, past).map(|detail| (Kind::Shrinking, detail))
    }
}

/// Measured from the widest earlier margin, so that a slow creep shows too; and only while it goes on.
fn shrinking(before: &FigureRow, now: &FigureRow, past: &Past) -> Option<String> {
    let margin = now.margin().filter(|&margin| Some(margin) < before.margin())?;
    let alike = past.iter().map(|&(_, entry)| entry).filter(|entry| entry.unit == now.unit);
    let widest = alike.filter_map(FigureRow::margin).fold(margin, f64::max);
    let figures = [now.measured?, now.limit?, before.measured?, widest, margin];
    let [measured, limit, earlier, from, to] = figures.map(|value| amount(value, &now.unit));
    (margin < widest * (1.0 - NOTABLE_LOSS)).then(|| {
        format!("{measured} against a limit of {limit} (before: {earlier}); the margin has shrunk from {from} to {to}")
    })
}

fn add(changes: &mut Changes, kind: Kind, entry: &FigureRow, detail: String, past: &Past) {
    let list = match kind {
        Kind::NewlyFailing => &mut changes.newly_failing,
        Kind::StillFailing => &mut changes.still_failing,
        Kind::NewlyPassing => &mut changes.newly_passing,
        Kind::Shrinking => &mut changes.shrinking,
        Kind::Other => &mut changes.other,
    };
    let trend = (list.len() < PLOTTED_TRENDS).then(|| trend(entry, past)).flatten();
    list.push(Change {
        scenario: entry.scenario.clone(),
        file: entry.file.clone(),
        check: Some(entry.check.clone()).filter(|check| !check.is_empty()),
        detail,
        trend: trend.map(Into::into),
        ..Change::default()
    });
}

/// The figure in each report that has it, if two or more do.
fn trend(now: &FigureRow, past: &Past) -> Option<Plot> {
    let all = past.iter().copied().chain([(0, now)]).filter(|(_, entry)| entry.unit == now.unit);
    let points: Vec<_> = all.filter_map(|(age, entry)| Some((0.0 - age as f64, entry.measured?))).collect();
    let limit = now.limit.map(|y| Annotation::Limit { y, label: format!("limit {}", amount(y, &now.unit)) });
    let series = |dots| Series { label: String::new(), points: points.clone(), dots };
    (points.len() >= 2).then(|| Plot {
        title: format!("{}: {}", now.scenario, now.check),
        x_label: "runs (0 is this one)".into(),
        y_label: if now.unit.is_empty() { "measured".into() } else { format!("measured ({})", now.unit) },
        series: vec![series(false), series(true)],
        backdrop: None,
        annotations: limit.into_iter().collect(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::error::Error;
    use crate::base::verdict::Bounds;
    use crate::results::outcome::{Check, Outcome};
    use crate::results::report::Report;

    /// Scenarios whose checks, all called `lag`, have a limit of 10.
    fn figures(scenarios: &[(&str, &[f64])]) -> Figures {
        let outcome = |(name, values): &(&str, &[f64])| {
            let check = |&value| Check::new(Bounds::at_most(10.0).judge("that", "lag", value, "deg"), None, None);
            let mut outcome = Outcome { checks: values.iter().map(check).collect(), ..Outcome::new(*name, "s.lua") };
            if values.is_empty() {
                outcome.stop(&Error::input("s.lua:3", "a typo"));
            }
            outcome
        };
        Figures::of(&Report::new("nightly", None, scenarios.iter().map(outcome).collect()), "last night")
    }

    fn named(changes: &Changes) -> [Vec<String>; 4] {
        let name = |change: &Change| format!("{}/{}", change.scenario, change.check.as_deref().unwrap_or_default());
        let Changes { newly_failing, newly_passing, shrinking, other, .. } = changes;
        [newly_failing, newly_passing, shrinking, other].map(|changes| changes.iter().map(name).collect())
    }

    #[test]
    fn each_change_goes_under_its_heading() {
        let before = figures(&[("a", &[1.0, 1.0, 11.0, 1.0, 11.0]), ("b", &[1.0]), ("c", &[]), ("gone", &[1.0])]);
        let now = figures(&[("a", &[1.0, 11.0, 1.0, 9.0, 12.0]), ("b", &[]), ("c", &[1.0]), ("new", &[11.0])]);
        let found = changes(&[before], &now, false);
        let [failing, passing, shrinking, other] = named(&found);
        assert_eq!(failing, ["a/lag (2)", "b/", "new/lag"]);
        assert_eq!(Vec::from_iter(found.still_failing.iter().map(Change::subject)), ["a: lag (5)"]);
        assert_eq!(passing, ["a/lag (3)", "c/"]);
        assert_eq!(shrinking, ["a/lag (4)"]);
        assert_eq!(other, ["c/lag", "gone/"]);
        assert!(found.shrinking[0].detail.ends_with("the margin has shrunk from 9 deg to 1 deg"));
    }

    #[test]
    fn the_same_report_has_no_changes_even_with_namesakes() {
        let night = figures(&[("a", &[1.0, 11.0]), ("a", &[9.0]), ("b", &[])]);
        assert!(changes(std::slice::from_ref(&night), &night, false).is_empty());
    }

    #[test]
    fn a_slow_creep_shows_with_its_trend_until_it_stops() {
        let nights: Vec<_> = [5.0, 5.2, 5.4, 5.6, 5.6].iter().map(|&value| figures(&[("a", &[value])])).collect();
        let shrinking = |night: usize| changes(&nights[..night], &nights[night], false).shrinking;
        assert!(shrinking(2).is_empty() && shrinking(4).is_empty());
        let plot = shrinking(3).remove(0).trend.unwrap().plot.unwrap();
        assert_eq!(plot.series[0].points, [(-3.0, 5.0), (-2.0, 5.2), (-1.0, 5.4), (0.0, 5.6)]);
    }

    #[test]
    fn a_partial_run_hides_nothing_from_the_next_whole_one() {
        let nights = [figures(&[("a", &[1.0]), ("b", &[11.0, 1.0])]), figures(&[("a", &[1.0])])];
        assert!(changes(&nights[..1], &nights[1], true).is_empty());
        let [_, passing, _, other] = named(&changes(&nights, &figures(&[("a", &[1.0]), ("b", &[1.0])]), false));
        assert_eq!((passing, other), (vec!["b/lag".to_owned()], vec!["b/lag (2)".to_owned()]));
    }
}
