//! Cutting a failure down to the least that still shows it, and writing that as a standalone script.

mod case;
mod cuts;
mod flatten;
mod time;
mod write;

pub use case::Cutting;

use crate::base::error::{Error, Result};
use crate::base::text::count_of;
use crate::base::verdict::Verdict;
use crate::results::outcome::{Check, Outcome};
use crate::sim::lab::Lab;
use crate::sim::plan::Plan;
use case::{Case, SameFailure, Take};
use cuts::Cut;
use std::fmt::{self, Display};
use std::time::Instant;
use write::Style;

/// The errors, coarsest first, that thinning a motion to keyframes may make: in metres, or in parts of a quaternion.
const TOLERANCES: [f64; 8] = [1.0, 0.1, 0.03, 0.01, 0.003, 0.001, 1e-5, 0.0];
/// The decimals, fewest first, that numbers may be rounded to.
const DECIMALS: [Option<i32>; 6] = [Some(2), Some(3), Some(4), Some(6), Some(9), None];

/// How much a run holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    chains: usize,
    joints: usize,
    colliders: usize,
    frames: u32,
}

impl Size {
    fn of(plan: &Plan) -> Self {
        let rigs = || plan.actors.iter().map(|actor| &actor.rig);
        Self {
            chains: rigs().map(|rig| rig.chains.len()).sum(),
            joints: rigs().map(|rig| rig.joint_count()).sum(),
            colliders: plan.colliders.len() + rigs().map(|rig| rig.colliders.len()).sum::<usize>(),
            frames: plan.clock.steps(),
        }
    }
}

impl Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [self.chains, self.joints, self.colliders, self.frames as usize];
        let parts = counts.into_iter().zip(["chain", "joint", "collider", "step"]);
        f.write_str(&parts.map(|(count, noun)| count_of(count, noun)).collect::<Vec<_>>().join(", "))
    }
}

/// A failure, cut down.
#[derive(Clone, Debug)]
pub struct Shrunk {
    /// A script that needs no other file. It has been run, and fails as `verdict` says.
    pub script: String,
    /// How it fails.
    pub verdict: Verdict,
    /// The run that first failed.
    pub before: Size,
    /// The script's run.
    pub after: Size,
    /// How many smaller cases were tried.
    pub trials: usize,
    /// Whether the script passes once its faults are off or, with none, on the lab's own solver.
    pub has_control: bool,
    /// Whether the search ended before the deadline did.
    pub complete: bool,
}

/// Whether `check` failed, and can be made again with no script.
pub fn can_shrink(outcome: &Outcome, check: &Check) -> bool {
    Case::of(outcome, check).is_some()
}

/// Runs every scenario of a script's text.
pub type RunScript<'a> = &'a dyn Fn(&str) -> Result<Vec<Outcome>>;

/// Shrinks the run that `check` failed on, trying smaller cases until none fails or `deadline` has passed.
pub fn shrink(lab: &Lab, run_script: RunScript, outcome: &Outcome, check: &Check, deadline: Instant) -> Result<Shrunk> {
    let place = format!("{}: {}", outcome.name, check.verdict.name);
    let original = Case::of(outcome, check)
        .ok_or_else(|| Error::input(&place, "it is not a failed check on a run that the lab made"))?;
    shrink_case(lab, run_script, &original, &check.verdict, deadline, &place)
}

/// A script that fails as `check` did, cut as far as `cutting` allows and the failure survives. It may hold an avatar's
/// whole document, so it is for the lab's own rigs.
pub fn script_of_failure(
    lab: &Lab,
    run_script: RunScript,
    outcome: &Outcome,
    check: &Check,
    deadline: Instant,
    cutting: Cutting,
) -> Option<String> {
    let whole = Case { cutting: Cutting::Frames, ..Case::of(outcome, check)? };
    let attempt = |case: &Case| shrink_case(lab, run_script, case, &check.verdict, deadline, &outcome.name).ok();
    let flattened = (cutting == Cutting::Everything).then(|| attempt(&Case { cutting, ..whole.clone() })).flatten();
    Some(flattened.or_else(|| attempt(&whole)).map_or_else(|| as_it_is(&whole, &check.verdict), |shrunk| shrunk.script))
}

/// A script that gives `plan` to an engine which could not run it, as `verdict` says.
pub fn script_running(plan: &Plan, engine: &str, verdict: &Verdict) -> String {
    let runs = vec![Take { plan: plan.clone(), engine: Some(engine.into()) }];
    as_it_is(&Case { runs, spec: None, cutting: Cutting::Frames }, verdict)
}

fn as_it_is(case: &Case, verdict: &Verdict) -> String {
    write::header(verdict, false) + &write::script(case, Style { tolerance: 0.0, decimals: None })
}

fn shrink_case(
    lab: &Lab,
    run_script: RunScript,
    original: &Case,
    failure: &Verdict,
    deadline: Instant,
    place: &str,
) -> Result<Shrunk> {
    let refuse = |cause: &str| Error::input(place, cause);
    let goal = SameFailure::new(lab, original, failure);
    let case = original.edited(|_| {})?;
    let verdict = goal.met_by(lab, &case)?.ok_or_else(|| {
        refuse("it no longer fails once the avatar is a plain rig: it needs the humanoid's rows, or the file's version")
    })?;
    let mut search = Search { lab, run_script, goal, case, verdict, deadline, trials: 0 };
    search.follow_verdict()?;
    // Each cut uses up some of the failure's margin, so what a reader gains most from goes first: parts, then
    // keyframes, then frames.
    search.reduce(&[])?;
    if let Some((_, smoothed, verdict)) =
        search.first_written(TOLERANCES.map(|tolerance| Style { tolerance, decimals: None }))?
    {
        (search.case, search.verdict) = (smoothed, verdict);
    }
    search.reduce(&[time::cut_end, time::cut_start])?;
    let complete = Instant::now() < deadline;
    let lost = || refuse("the smallest case no longer fails once it is written as a script");
    let (thinned, ..) =
        search.first_written(TOLERANCES.map(|tolerance| Style { tolerance, decimals: None }))?.ok_or_else(lost)?;
    let (style, case, verdict) =
        search.first_written(DECIMALS.map(|decimals| Style { decimals, ..thinned }))?.ok_or_else(lost)?;
    Ok(Shrunk {
        script: write::header(&verdict, true) + &write::script(&search.case, style),
        verdict,
        before: Size::of(&original.runs[0].plan),
        after: Size::of(&case.runs[0].plan),
        trials: search.trials,
        has_control: search.goal.has_control(),
        complete,
    })
}

/// The smallest failing case so far.
struct Search<'a> {
    lab: &'a Lab,
    run_script: RunScript<'a>,
    goal: SameFailure,
    case: Case,
    verdict: Verdict,
    deadline: Instant,
    trials: usize,
}

impl Search<'_> {
    /// Takes `candidate` if it differs and still fails.
    fn adopt(&mut self, candidate: Case) -> Result<bool> {
        if candidate == self.case || Instant::now() >= self.deadline {
            return Ok(false);
        }
        self.trials += 1;
        let Some(verdict) = self.goal.met_by(self.lab, &candidate)? else { return Ok(false) };
        (self.case, self.verdict) = (candidate, verdict);
        Ok(true)
    }

    /// The verdict says where to look, and these two guesses usually remove nearly everything.
    fn follow_verdict(&mut self) -> Result<()> {
        if let Some(frame) = self.verdict.frame {
            self.cut_time(time::cut_end, self.case.runs[0].plan.clock.steps().saturating_sub(frame))?;
        }
        if let Some(bone) = self.verdict.bone.clone().filter(|_| self.case.cutting == Cutting::Everything) {
            self.adopt(self.case.edited(|plan| cuts::keep_chains_of(plan, &bone))?)?;
        }
        Ok(())
    }

    /// Cuts parts, and frames by `time_cuts`, until no single cut is left that keeps the failure.
    fn reduce(&mut self, time_cuts: &[time::TimeCut]) -> Result<()> {
        loop {
            let before = self.case.clone();
            for &cut in time_cuts {
                let mut frames = self.case.runs[0].plan.clock.steps().next_power_of_two();
                while frames > 0 {
                    frames /= if self.cut_time(cut, frames)? { 1 } else { 2 };
                }
            }
            if self.case.cutting == Cutting::Everything {
                cuts::ALL.iter().try_for_each(|cut| self.cut_parts(cut))?;
            }
            if self.case == before {
                return Ok(());
            }
        }
    }

    fn cut_time(&mut self, cut: time::TimeCut, frames: u32) -> Result<bool> {
        if frames >= self.case.runs[0].plan.clock.steps() {
            return Ok(false);
        }
        let candidate = cut(&self.case, frames).edited(|_| {})?;
        Ok(self.goal.allows_window_of(&candidate) && self.adopt(candidate)?)
    }

    /// Tries to cut all parts of one kind at once, then by halves, and so on down to one at a time.
    fn cut_parts(&mut self, cut: &Cut) -> Result<()> {
        let mut size = cut.parts(&self.case).len().next_power_of_two();
        while size > 0 && Instant::now() < self.deadline {
            let mut chunk = 0;
            while let Some(parts) = cut.parts(&self.case).chunks(size).nth(chunk) {
                // Backwards, so that each part's index still holds when its turn comes.
                let candidate = self.case.edited(|plan| parts.iter().rev().for_each(|part| (cut.apply)(plan, part)))?;
                chunk += usize::from(!self.adopt(candidate)?);
            }
            size /= 2;
        }
        Ok(())
    }

    /// The first style in which the case, written out and run as a script, still fails; and what that script ran.
    fn first_written(&mut self, styles: impl IntoIterator<Item = Style>) -> Result<Option<(Style, Case, Verdict)>> {
        let mut last_text = String::new();
        for style in styles {
            let text = write::script(&self.case, style);
            if std::mem::replace(&mut last_text, text.clone()) == text {
                continue;
            }
            self.trials += 1;
            for mut outcome in (self.run_script)(&text)? {
                outcome.list_comparisons();
                let mut failed = outcome.failures().filter_map(|check| Case::of(&outcome, check));
                let Some(case) = failed.find(|case| case.spec.is_some() == self.case.spec.is_some()) else { continue };
                let case = Case { cutting: self.case.cutting, ..case }.edited(|_| {})?;
                if let Some(verdict) = self.goal.met_by(self.lab, &case)? {
                    return Ok(Some((style, case, verdict)));
                }
            }
        }
        Ok(None)
    }
}
