//! Invariants on expression weights.

use super::scope::{Halt, Judged, SAME_TIME, Scope, matching};
use super::spec::{Invariant, options};
use super::{Status, Verdict};
use crate::base::error::unknown;
use crate::base::verdict::{Bounds, Unit, amount};
use crate::input::viseme::VISEMES;
use crate::trajectories::{Bone, Trajectory};

/// Some of a run's expressions as the rows of a trajectory, so that the gauges made for bones can judge them.
struct WeightRows<'a> {
    rows: Trajectory,
    weights: Vec<&'a [f64]>,
}

impl<'a> WeightRows<'a> {
    /// The expressions that `pattern` matches.
    fn of(scope: &Scope<'a>, pattern: &str) -> Judged<Self> {
        let Trajectory { expressions, frames, times, marks, .. } = scope.run;
        if expressions.is_empty() {
            return Err(match scope.run.stepping {
                Some(_) => Halt::not_exercised("nothing in the run sets an expression"),
                None => Halt::not_run("the trajectory does not record expressions"),
            });
        }
        let all: Vec<_> = expressions.iter().collect();
        let chosen = matching("expressions", Some(pattern), expressions.keys().map(String::as_str))?;
        let bones = chosen.iter().map(|&at| Bone { label: all[at].0.clone(), ..Bone::default() }).collect();
        let rows = Trajectory {
            bones,
            frames: frames.clone(),
            times: times.clone(),
            marks: marks.clone(),
            ..Default::default()
        };
        Ok(Self { rows, weights: chosen.into_iter().map(|at| all[at].1.as_slice()).collect() })
    }

    /// `scope`'s window over these rows.
    fn scope<'b>(&'b self, scope: &Scope<'b>) -> Scope<'b> {
        Scope { run: &self.rows, bones: (0..self.weights.len()).collect(), ..scope.clone() }
    }
}

/// Every reading of an expression must lie within `bounds`.
fn every(scope: &Scope, figure: &str, bounds: Bounds, read: impl Fn(usize, usize) -> Option<f64>) -> Judged {
    let verdict = scope.gauge(figure, Unit::Count, read).every(bounds).or_else(Halt::verdict)?;
    let reworded = |text: String| text.replace(" bone", " expression");
    let plot = verdict.plot.map(|plot| super::Plot { title: reworded(plot.title), ..plot });
    Ok(Verdict { extent: verdict.extent.map(reworded), detail: reworded(verdict.detail), plot, ..verdict })
}

options! {
    /// Every weight is a number from 0 to 1.
    ValidWeights {
        /// A regex, matched anywhere in an expression's name.
        expressions: String = String::new(),
    }
}

impl Invariant for ValidWeights {
    fn judge(&self, scope: &Scope) -> Judged {
        let (face, bounds) = (WeightRows::of(scope, &self.expressions)?, Bounds { min: Some(0.0), max: Some(1.0) });
        every(&face.scope(scope), "weight", bounds, |index, row| Some(face.weights[row][index]))
    }
}

options! {
    /// Once the input has stopped, every weight falls to nothing and stays there.
    ReturnsToNeutral {
        /// A regex, matched anywhere in an expression's name.
        expressions: String = String::new(),
        /// When the input stops, in seconds.
        after: Option<f64> = None,
        /// How long the weights may take, in seconds.
        within: f64 = 0.3,
        /// The highest weight that counts as nothing.
        max: f64 = 0.01,
    }
}

impl Invariant for ReturnsToNeutral {
    fn judge(&self, scope: &Scope) -> Judged {
        let after = self.after.ok_or_else(|| Halt::mistake("after", "give the time at which the input stops"))?;
        let face = WeightRows::of(scope, &self.expressions)?;
        let due = scope.run.times.partition_point(|&time| time < after + self.within - SAME_TIME);
        if due >= scope.window.end {
            return Err(Halt::no_rows(format!("{} end before {}", scope.span(), amount(after + self.within, "s"))));
        }
        let settled = Scope { window: due.max(scope.window.start)..scope.window.end, ..face.scope(scope) };
        let verdict =
            every(&settled, "weight", Bounds::at_most(self.max), |index, row| Some(face.weights[row][index].abs()))?;
        let opened = face.weights.iter().any(|weights| weights[..due].iter().any(|&weight| weight > self.max));
        if opened || verdict.status.fails() {
            return Ok(verdict);
        }
        let detail = format!("no selected weight was above {} to begin with", self.max);
        Ok(Verdict { status: Status::NotExercised, detail, ..verdict })
    }
}

options! {
    /// One viseme is the strongest of the five.
    Says {
        /// `aa`, `ih`, `ou`, `ee` or `oh`; with several avatars, after `<avatar>/`.
        viseme: String = String::new(),
        /// The least share of the frames on which it must be.
        min_share: f64 = 0.9,
        /// The least weight that counts.
        min_weight: f64 = 0.1,
    }
}

impl Invariant for Says {
    fn judge(&self, scope: &Scope) -> Judged {
        let (owner, viseme) = self.viseme.split_at(self.viseme.rfind('/').map_or(0, |slash| slash + 1));
        if !VISEMES.contains(&viseme) {
            return Err(Halt::mistake("viseme", unknown("viseme", viseme, VISEMES)));
        }
        if !(self.min_share > 0.0 && self.min_share <= 1.0) {
            return Err(Halt::mistake("min_share", "it must be above 0 and at most 1"));
        }
        let face = WeightRows::of(scope, &format!("^{}({})$", regex::escape(owner), VISEMES.join("|")))?;
        let (mouth, own) = (face.scope(scope), face.rows.bone(&self.viseme));
        let leads = |own: usize, index: usize| {
            let weight = face.weights[own][index];
            weight >= self.min_weight && mouth.bones.iter().all(|&row| row == own || face.weights[row][index] < weight)
        };
        let wrong: Vec<usize> =
            scope.window.clone().filter(|&index| !own.is_some_and(|own| leads(own, index))).collect();
        let share = (scope.window.len() - wrong.len()) as f64 / scope.window.len() as f64;
        let finding = format!("{} leads on a share of {} of {}", self.viseme, amount(share, ""), scope.span());
        Ok(Verdict {
            bone: Some(self.viseme.clone()),
            frame: wrong.first().map(|&index| scope.run.frames[index]),
            plot: Some(mouth.plot("weight", Unit::Count, &mouth.bones, |index, row| Some(face.weights[row][index]))),
            ..Bounds::at_least(self.min_share).verdict(share, "", &finding)
        })
    }
}

options! {
    /// The weights are those of another run, at each time that both have a frame for. An absent expression is at 0.
    ExpressionsAgree {
        /// A regex, matched anywhere in an expression's name.
        expressions: String = String::new(),
        /// The greatest difference.
        tolerance: f64 = 1e-6,
    }
}

impl Invariant for ExpressionsAgree {
    const REFERENCE: Option<&'static str> = Some("with");

    fn judge(&self, scope: &Scope) -> Judged {
        let (run, other) = (scope.run, scope.reference("with")?);
        let mut expressions: std::collections::BTreeMap<_, _> =
            other.expressions.keys().map(|name| (name.clone(), vec![0.0; run.frames.len()])).collect();
        expressions.extend(run.expressions.clone());
        let (frames, times, stepping) = (run.frames.clone(), run.times.clone(), run.stepping.clone());
        let both = Trajectory { expressions, frames, times, stepping, ..Trajectory::default() };
        let face = WeightRows::of(&Scope { run: &both, ..scope.clone() }, &self.expressions)?;
        if other.times.last().is_none_or(|&end| end < run.times[scope.window.end - 1] - SAME_TIME) {
            return Err(Halt::no_rows(format!("the other run ends before {} do", scope.span())));
        }
        let twin = |index: usize| {
            let near =
                |at: &usize| other.times.get(*at).is_some_and(|time| (time - run.times[index]).abs() <= SAME_TIME);
            [index, other.times.partition_point(|&time| time < run.times[index] - SAME_TIME)].into_iter().find(near)
        };
        let difference = |index: usize, row: usize| {
            let (theirs, at) = (other.expressions.get(&face.rows.bones[row].label), twin(index)?);
            Some((face.weights[row][index] - theirs.map_or(0.0, |theirs| theirs[at])).abs())
        };
        every(&face.scope(scope), "difference in weight", Bounds::at_most(self.tolerance), difference)
    }
}

options! {
    /// While VMC values wait for their `Apply`, no weight changes.
    AtomicCommit {
        /// A regex, matched anywhere in an expression's name.
        expressions: String = String::new(),
        /// For each avatar's prefix, the frames on which values waited; filled in from the run.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        held: Vec<(String, Vec<u32>)> = Vec::new(),
    }
}

impl Invariant for AtomicCommit {
    fn judge(&self, scope: &Scope) -> Judged {
        let face = WeightRows::of(scope, &self.expressions)?;
        let change = |index: usize, row: usize| {
            let (_, held) = self.held.iter().find(|(owner, _)| face.rows.bones[row].label.starts_with(owner))?;
            held.binary_search(&scope.run.frames[index]).ok()?;
            Some((face.weights[row][index] - index.checked_sub(1).map_or(0.0, |last| face.weights[row][last])).abs())
        };
        every(&face.scope(scope), "change while values wait for `Apply`", Bounds::at_most(0.0), change)
    }
}
