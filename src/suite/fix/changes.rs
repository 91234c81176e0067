//! What a fix changed, as tables.

use crate::avatar::rig::{Chain, JointParams, Rig};
use crate::base::text::count_of;
use crate::base::verdict::{Plot, Series, amount};
use crate::checks::cloth::AREA;
use crate::results::outcome::{Figure, Listing, Outcome};
use crate::search::fix::FamilyResult;
use serde_json::json;

/// How each family's search went, if there was one.
pub(super) fn progress(families: &[FamilyResult]) -> Option<Figure> {
    let curve = |it: &FamilyResult| Series::thinned(it.family.name(), it.progress.iter().copied());
    let plot = Plot {
        title: "the search's progress".into(),
        x_label: "candidates tried".into(),
        y_label: "share of the clipping that is left".into(),
        series: families.iter().map(curve).collect(),
        ..Plot::default()
    };
    (!families.is_empty()).then(|| plot.into())
}

/// Adds a line for each family, and tables of the changed chains and the new colliders.
pub(super) fn list(before: &Rig, after: &Rig, families: &[FamilyResult], outcome: &mut Outcome) {
    let mut rows = Vec::new();
    for FamilyResult { family, chains, before_cm2, .. } in families {
        outcome.log.push(match chains.len() {
            0 => format!(
                "{}: left as it was, with {}; no candidate did better",
                family.name(),
                amount(*before_cm2, AREA)
            ),
            count => format!("{}: {} changed", family.name(), count_of(count, "chain")),
        });
        for &number in chains {
            let sides = [before, after].map(|rig| &rig.chains[number]);
            let change =
                |setting: fn(&JointParams) -> f64, unit| json!(sides.map(|it| span(it, setting, unit)).join(" → "));
            let colliders = [before, after].map(|rig| rig.chains[number].colliders(rig).len().to_string()).join(" → ");
            let settings = [change(|it| it.radius, "m"), change(|it| it.drag, ""), change(|it| it.stiffness, "")];
            rows.push(
                [json!(sides[0].name), json!(family.name()), json!(colliders)].into_iter().chain(settings).collect(),
            );
        }
    }
    let columns = ["chain", "family", "colliders", "hitRadius", "dragForce", "stiffness"].map(String::from).into();
    outcome.tables.push(Listing::new("The chains that were changed", columns, rows));

    let labels = after.labels();
    let new =
        after.groups[before.groups.len()..].iter().flat_map(|group| group.colliders.iter().map(move |&it| (group, it)));
    let rows = Vec::from_iter(new.map(|(group, number)| {
        let collider = &after.colliders[number];
        vec![
            json!(group.name),
            json!(labels[collider.node]),
            json!(collider.shape.kind().name()),
            json!(collider.shape.radius()),
        ]
    }));
    let columns = ["for", "node", "shape", "radius"].map(String::from).into();
    let table = Listing {
        units: ["", "", "", "m"].map(String::from).into(),
        ..Listing::new("The new colliders", columns, rows)
    };
    outcome.tables.extend((!table.rows.is_empty()).then_some(table));
}

/// A setting along a chain: `0.4`, or `0.2 to 0.5`.
fn span(chain: &Chain, setting: fn(&JointParams) -> f64, unit: &str) -> String {
    let values = || chain.turning().iter().map(|joint| setting(&joint.params));
    let [least, most] =
        [values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max)].map(|it| amount(it, unit));
    if least == most { least } else { format!("{least} to {most}") }
}
