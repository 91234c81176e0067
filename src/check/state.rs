//! Invariants on the state of a single frame.

use super::Verdict;
use super::figure::{Bounds, Unit, amount};
use super::scope::{Judged, Scope};
use super::spec::{Invariant, options};

options! {
    /// Nothing is non-finite, far away or torn from its parent.
    Stable {
        /// The most that any world coordinate may reach, in metres.
        max_coordinate: f64 = 10.0,
        /// The longest link, in metres. It applies only where a bone's parent is itself a spring node.
        max_link: f64 = 0.5,
    }
}

impl Invariant for Stable {
    const SEES_NON_FINITE: bool = true;

    fn judge(&self, scope: &Scope) -> Judged {
        let finite = |index, bone| scope.is_finite(index, bone);
        let coordinate = |index, bone| finite(index, bone).then(|| scope.position(index, bone).abs().max_element());
        let link = |index, bone: usize| {
            let linked = scope.run.bones[bone].parent.is_some() && finite(index, bone);
            linked.then(|| scope.position(index, bone).distance(scope.parent(index, bone)))
        };
        let (mut counts, mut longest, mut furthest, mut first) = ([0_usize; 3], f64::NAN, f64::NAN, None);
        for (index, bone) in scope.samples() {
            let (far, long) = (coordinate(index, bone), link(index, bone));
            let over = |value: Option<f64>, limit| value.is_some_and(|value| !Bounds::at_most(limit).admit(value));
            let bad = [far.is_none(), over(far, self.max_coordinate), over(long, self.max_link)];
            counts = [0, 1, 2].map(|way| counts[way] + usize::from(bad[way]));
            (furthest, longest) = (furthest.max(far.unwrap_or(f64::NAN)), longest.max(long.unwrap_or(f64::NAN)));
            first = first.or_else(|| bad.iter().position(|&bad| bad).map(|way| (way, index, bone)));
        }
        let by_link = first.map_or(longest / self.max_link > furthest / self.max_coordinate, |(way, ..)| way == 2);
        let (figure, limit) =
            if by_link { ("link", self.max_link) } else { ("largest coordinate", self.max_coordinate) };
        let read = |index, bone| if by_link { link(index, bone) } else { coordinate(index, bone) };
        let (gauge, bounds) = (scope.gauge(figure, Unit::Coordinate, read), Bounds::at_most(limit));
        let mut verdict = match first {
            None => gauge.every(bounds)?,
            Some((0, index, bone)) => scope.not_finite(index, bone, ""),
            Some((_, index, bone)) => {
                let offender = Scope { bones: vec![bone], window: index..index + 1, ..scope.clone() };
                let verdict = offender.gauge(figure, Unit::Coordinate, read).every(bounds)?;
                Verdict { plot: gauge.every(bounds)?.plot, ..verdict }
            }
        };
        let [not_finite, too_far, too_long] = counts;
        verdict.extent = first.map(|_| {
            let longest = if longest.is_nan() {
                String::new()
            } else {
                format!("; the longest link is {}", amount(longest, "m"))
            };
            format!("rows: {not_finite} not finite, {too_far} too far out, {too_long} with too long a link{longest}")
        });
        let counts =
            ["rows_not_finite", "rows_too_far", "rows_too_long"].into_iter().zip(counts.map(|count| count as f64));
        let figures = counts.chain([("longest_link", longest), ("largest_coordinate", furthest)]);
        Ok(figures.fold(verdict, |verdict, (name, value)| verdict.with_figure(name, value)))
    }
}
