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

/// The figures of a scope's rows. A row that is not finite has none.
#[derive(Clone, Copy)]
struct Extents<'a> {
    scope: &'a Scope<'a>,
    /// Whether the selected rows are known to be finite, so that they need no test each.
    are_finite: bool,
}

impl Extents<'_> {
    fn is_finite(self, index: usize, bone: usize) -> bool {
        self.are_finite && self.scope.window.contains(&index) || self.scope.is_finite(index, bone)
    }

    fn coordinate(self, index: usize, bone: usize) -> Option<f64> {
        self.is_finite(index, bone).then(|| self.scope.position(index, bone).abs().max_element())
    }

    fn link(self, index: usize, bone: usize) -> Option<f64> {
        let linked = self.scope.run.bones[bone].parent.is_some() && self.is_finite(index, bone);
        linked.then(|| self.scope.position(index, bone).distance(self.scope.parent(index, bone)))
    }
}

impl Stable {
    fn shows(&self, way: Instability, rows: Extents, (index, bone): (usize, usize)) -> bool {
        let over = |value: Option<f64>, limit| value.is_some_and(|value| !Bounds::at_most(limit).admit(value));
        match way {
            Instability::NotFinite => !rows.is_finite(index, bone),
            Instability::TooFar => over(rows.coordinate(index, bone), self.max_coordinate),
            Instability::TooLong => over(rows.link(index, bone), self.max_link),
        }
    }

    /// The verdicts on the coordinates and on the links.
    fn gauged(&self, rows: Extents) -> [Judged; 2] {
        let (scope, run) = (rows.scope, rows.scope.run);
        let coordinates = scope.gauge("largest coordinate", Unit::Length, |index, bone| rows.coordinate(index, bone));
        let links = scope.gauge("link", Unit::Length, |index, bone| rows.link(index, bone));
        if !rows.are_finite {
            return [
                coordinates.every(Bounds::at_most(self.max_coordinate)),
                links.every(Bounds::at_most(self.max_link)),
            ];
        }
        let largest = |index| {
            let world = run.on_frame(&run.world, index);
            move |bone: usize, _| Some(world[bone].abs().max_element().into())
        };
        let is_linked = &Vec::from_iter(run.bones.iter().map(|bone| bone.parent.is_some()));
        let squared = |index| {
            let [world, parents] = [&run.world, &run.parent].map(|samples| run.on_frame(samples, index));
            move |bone: usize, _| {
                is_linked[bone].then_some(world[bone].as_dvec3().distance_squared(parents[bone].as_dvec3()))
            }
        };
        [coordinates.at_most_by(self.max_coordinate, largest), links.at_most_by(self.max_link, squared)]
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
        if self.max_link.is_nan() {
            return Err(Halt::mistake("max_link", "it is not a number"));
        }
        let ways = [Instability::NotFinite, Instability::TooFar, Instability::TooLong];
        let rows = Extents { scope, are_finite: scope.first_not_finite().is_none() };
        let gauged = self.gauged(rows);
        let [furthest, longest] =
            gauged.each_ref().map(|it| it.as_ref().ok().and_then(|it| it.measured).unwrap_or(f64::NAN));
        let either = |[coordinates, links]: [Judged; 2], of_links: bool| if of_links { links } else { coordinates };
        let offence = |sample| Some((ways.into_iter().find(|&way| self.shows(way, rows, sample))?, sample));
        let is_sound =
            rows.are_finite && furthest <= self.max_coordinate && (longest.is_nan() || longest <= self.max_link);
        let first = if is_sound { None } else { scope.samples().find_map(offence) };
        let mut verdict = match first {
            // A pass gives whichever figure is nearer to its limit.
            None => either(gauged, longest / self.max_link > furthest / self.max_coordinate)?,
            Some((Instability::NotFinite, (index, bone))) => scope.not_finite(index, bone, ""),
            Some((way, (index, bone))) => {
                let offender = Scope { bones: vec![bone], window: index..index + 1, ..scope.clone() };
                let (alone, of_links) =
                    (self.gauged(Extents { scope: &offender, ..rows }), way == Instability::TooLong);
                Verdict { plot: either(gauged, of_links)?.plot, ..either(alone, of_links)? }
            }
        };
        let [not_finite, too_far, too_long] = ways.map(|way| {
            first.map_or(0, |_| scope.samples().filter(|&sample| self.shows(way, rows, sample)).count()) as f64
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
