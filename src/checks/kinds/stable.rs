use crate::checks::folding::{admits_near, both, root};
use crate::checks::prelude::*;
use crate::sim::solver::folds::ExtentFold;
use crate::sim::solver::program::NONE;

options! {
    /// Nothing is non-finite, far away or torn from its parent.
    released Stable {
        /// The most that any world coordinate may reach, in metres.
        max_coordinate: f64 = 10.0,
        /// The longest link, in metres. It applies only where a bone's parent is itself a spring node.
        max_link: f64 = 0.5,
    }
}

/// How a row can be unstable. A row that is so in several ways is reported for the first.
#[derive(Clone, Copy, PartialEq)]
enum Instability {
    NotFinite,
    TooFar,
    TooLong,
}

fn coordinate(scope: &Scope, index: usize, bone: usize) -> Option<f64> {
    scope.is_finite(index, bone).then(|| scope.position(index, bone).abs().max_element())
}

fn spring_link(scope: &Scope, index: usize, bone: usize) -> Option<f64> {
    let linked = scope.run.bones[bone].parent.is_some() && scope.is_finite(index, bone);
    linked.then(|| scope.position(index, bone).distance(scope.parent(index, bone)))
}

impl Stable {
    fn shows(&self, way: Instability, scope: &Scope, (index, bone): (usize, usize)) -> bool {
        let over = |value: Option<f64>, limit| value.is_some_and(|value| !Bounds::at_most(limit).admit(value));
        match way {
            Instability::NotFinite => !scope.is_finite(index, bone),
            Instability::TooFar => over(coordinate(scope, index, bone), self.max_coordinate),
            Instability::TooLong => over(spring_link(scope, index, bone), self.max_link),
        }
    }

    /// The verdict on the links, or else on the coordinates.
    fn gauged(&self, scope: &Scope, links: bool) -> Judged {
        let read = |index, bone| if links { spring_link(scope, index, bone) } else { coordinate(scope, index, bone) };
        let (figure, limit) = if links { ("link", self.max_link) } else { ("largest coordinate", self.max_coordinate) };
        scope.gauge(figure, Unit::Length, read).every(Bounds::at_most(limit))
    }
}

impl Invariant for Stable {
    fn named_figures(&self) -> Option<NamedFigures> {
        Some(NamedFigures {
            names: ["largest_coordinate", "longest_link"],
            column: "longest_link",
            limit: self.max_coordinate,
        })
    }

    fn sees_non_finite(&self) -> bool {
        true
    }

    fn judge(&self, scope: &Scope) -> Judged {
        let ways = [Instability::NotFinite, Instability::TooFar, Instability::TooLong];
        let [furthest, longest] = [coordinate, spring_link]
            .map(|read| scope.samples().filter_map(|(index, bone)| read(scope, index, bone)).fold(f64::NAN, f64::max));
        let offence = |sample| Some((ways.into_iter().find(|&way| self.shows(way, scope, sample))?, sample));
        let first = scope.samples().find_map(offence);
        let mut verdict = match first {
            // A pass gives whichever figure is nearer to its limit.
            None => self.gauged(scope, longest / self.max_link > furthest / self.max_coordinate)?,
            Some((Instability::NotFinite, (index, bone))) => scope.not_finite(index, bone, ""),
            Some((way, (index, bone))) => {
                let (offender, links) = (
                    Scope { bones: vec![bone], window: index..index + 1, ..scope.clone() },
                    way == Instability::TooLong,
                );
                Verdict { plot: self.gauged(scope, links)?.plot, ..self.gauged(&offender, links)? }
            }
        };
        let [not_finite, too_far, too_long] = ways.map(|way| {
            first.map_or(0, |_| scope.samples().filter(|&sample| self.shows(way, scope, sample)).count()) as f64
        });
        let link =
            if longest.is_nan() { String::new() } else { format!("; the longest link is {}", amount(longest, "m")) };
        verdict.extent = first.map(|_| {
            format!("rows: {not_finite} not finite, {too_far} too far out, {too_long} with too long a link{link}")
        });
        let counts = [("rows_not_finite", not_finite), ("rows_too_far", too_far), ("rows_too_long", too_long)];
        let figures = counts.into_iter().chain([("longest_link", longest), ("largest_coordinate", furthest)]);
        Ok(figures.fold(verdict, |verdict, (name, value)| verdict.with_figure(name, value)))
    }

    fn fold(&self, kernel: &mut FoldBuilder) -> Option<FoldReader> {
        for row in kernel.rows()? {
            let is_linked = kernel.rigid.bones[row].parent.is_some();
            let op = kernel.add(row, Fold::Extent, [0.0; 3]);
            op.parent = if is_linked { op.parent } else { NONE };
        }
        let (max_coordinate, max_link, margin) = (self.max_coordinate, Bounds::at_most(self.max_link), kernel.margin);
        Some(Box::new(move |words, _| {
            let ExtentFold { largest_coordinate, longest_link_squared } = words.into();
            let link = longest_link_squared.map(root);
            let short = link.map_or(Some(true), |link| admits_near(max_link, link, margin));
            let passes = both(Some(largest_coordinate? <= max_coordinate), short)?;
            Some(WorldVerdict::passing_if(passes, [largest_coordinate, link]))
        }))
    }
}
