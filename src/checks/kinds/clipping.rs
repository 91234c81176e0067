use crate::base::text::{count_of, first_few, listed};
use crate::base::verdict::{Annotation, Series};
use crate::checks::cloth::{AREA, Clipped, Outfit};
use crate::checks::prelude::*;
use crate::checks::scope::matching;
use crate::sim::replay::Replay;
use std::collections::BTreeSet;

/// The places that the plot draws beside the whole.
const PLACES_SHOWN: usize = 5;
/// A pose whose matrices all differ from the bind pose's by less than this is the bind pose.
const SAME_POSE: f64 = 1e-4;

options! {
    /// Little of the drawn cloth and hair is inside the drawn body.
    Clipping {
        /// The most area that may be inside on average, in square centimetres.
        max_cm2: f64 = 5.0,
        /// The most on any one frame.
        max_peak_cm2: f64 = 50.0,
        /// The deepest that any of it may be, in metres.
        max_depth: Option<f64> = None,
        /// A regex on the parts of the body, which have their humanoid bones' names.
        parts: Option<String> = None,
        /// A regex on the names of chains' first nodes, for those that are body. By default, the usual names of a bust.
        flesh: Option<String> = None,
        /// Measures one frame in so many.
        every: u32 = 1,
    }
}

impl Invariant for Clipping {
    fn judges_a_window(&self, _: &Verdict) -> bool {
        true
    }

    fn judge(&self, scope: &Scope) -> Judged {
        if self.every == 0 {
            return Err(Halt::mistake("every", "it must be at least 1"));
        }
        let plan =
            scope.plan.ok_or_else(|| Halt::not_run("a trajectory that was read has no mesh, and no body's pose"))?;
        let actors: BTreeSet<usize> = scope.bones.iter().map(|&row| scope.run.bones[row].actor).collect();
        let mut verdicts = Vec::new();
        for actor in actors {
            let who = plan.qualified(actor, "").replace('/', ": ");
            let verdict = self.of_actor(scope, plan, actor).or_else(Halt::verdict)?;
            verdicts.push(Verdict { detail: who + &verdict.detail, ..verdict });
        }
        // An avatar that could not be measured must not hide behind one that passes.
        let badness = |verdict: &Verdict| {
            let rank = [Status::Pass, Status::NotRun, Status::NotExercised].iter().position(|&it| it == verdict.status);
            (rank.unwrap_or(usize::MAX), verdict.figures.get("mean_cm2").map(|area| area.to_bits()))
        };
        verdicts.into_iter().max_by_key(badness).ok_or_else(|| Halt::not_run("no bone is selected"))
    }
}

impl Clipping {
    fn of_actor(&self, scope: &Scope, plan: &Plan, actor: usize) -> Judged {
        let rig = &plan.actors[actor].rig;
        let outfit = Outfit::of(rig, self.flesh.as_deref())?.ok_or_else(|| Halt::not_run("the avatar has no mesh"))?;
        if let Some(reason) = outfit.unmeasurable() {
            return Err(Halt::not_run(reason));
        }
        let rows = scope.bones.iter().map(|&row| &scope.run.bones[row]).filter(|bone| bone.actor == actor);
        let roots: BTreeSet<usize> = rows.filter_map(|bone| *outfit.roots.get(bone.node?)?).collect();
        if !outfit.cloth.samples.iter().any(|sample| roots.contains(&sample.root) && !sample.exempt) {
            return Err(Halt::not_exercised("the selected chains move no drawn cloth or hair"));
        }
        let names = outfit.part_names();
        let parts = matching("parts", self.parts.as_deref(), names.iter().copied())?;
        let parts: BTreeSet<&str> = parts.into_iter().map(|at| names[at]).collect();

        let replay = Replay::new(plan, scope.run, actor)?;
        let indices: Vec<usize> = scope.window.clone().step_by(self.every as usize).collect();
        let clipped =
            outfit.measure_some(&replay, &indices, |root, part| roots.contains(&root) && parts.contains(part));
        let mut verdict = self.verdict(scope, &clipped)?;
        let idle = outfit.idle_chains(rig);
        if !idle.is_empty() {
            let names = listed(idle.iter().map(|&chain| &rig.chains[chain].name));
            verdict.detail += &format!("; no drawn vertex follows {names}");
        }
        let is_posed = |&index: &usize| {
            let unmoved = (scope.run.roots[actor][index] * plan.actors[actor].facing()).inverse();
            replay
                .matrices(index)
                .iter()
                .zip(&outfit.bind)
                .any(|(now, bind)| !(unmoved * *now).abs_diff_eq(*bind, SAME_POSE))
        };
        let idle_reason = || "the avatar and its cloth keep their bind pose, in which nothing counts as clipped".into();
        Ok(verdict
            .with_figure("idle_chains", idle.len() as f64)
            .exercised_if(indices.iter().any(is_posed), idle_reason))
    }

    /// The verdict of the first limit that is broken, or else of the mean's.
    fn verdict(&self, scope: &Scope, clipped: &Clipped) -> Judged {
        let peak = clipped.peak().ok_or_else(|| Halt::no_rows("no frame was measured"))?;
        let (frame, times) = (scope.run.frames[peak.index], &scope.run.times);
        let [mean, most, deepest] =
            [(clipped.mean_cm2, AREA), (peak.area_cm2, AREA), (clipped.depth, "m")].map(|(it, unit)| amount(it, unit));
        let limits = [
            (
                "max_cm2",
                Some(self.max_cm2),
                clipped.mean_cm2,
                AREA,
                format!("on average {mean} of cloth is inside the body"),
            ),
            (
                "max_peak_cm2",
                Some(self.max_peak_cm2),
                peak.area_cm2,
                AREA,
                format!("on frame {frame}, {most} of cloth is inside the body"),
            ),
            ("max_depth", self.max_depth, clipped.depth, "m", format!("cloth is {deepest} inside the body")),
        ];
        let mut verdicts = Vec::new();
        for (key, limit, value, unit, finding) in limits {
            if let Some(limit) = limit {
                verdicts.push(Bounds::at_most(limit).validated([key; 2])?.verdict(value, unit, &finding));
            }
        }
        let verdict = verdicts.swap_remove(verdicts.iter().position(|it| it.status.fails()).unwrap_or(0));

        let shown = &clipped.places[..clipped.places.len().min(PLACES_SHOWN)];
        let curve = |label: &str, areas: &[f64]| {
            Series::thinned(label, clipped.frames.iter().zip(areas).map(|(frame, &area)| (times[frame.index], area)))
        };
        let whole = curve("all", &Vec::from_iter(clipped.frames.iter().map(|frame| frame.area_cm2)));
        let line = |y: f64, what: &str| Annotation::Limit { y, label: format!("{what} {}", amount(y, AREA)) };
        let plot = Plot {
            title: "cloth inside the body".into(),
            x_label: "time (s)".into(),
            y_label: format!("area ({AREA})"),
            series: [whole].into_iter().chain(shown.iter().map(|it| curve(&it.name(), &it.areas_cm2))).collect(),
            backdrop: None,
            annotations: vec![
                line(self.max_cm2, "max mean"),
                line(self.max_peak_cm2, "max"),
                Annotation::Worst { x: times[peak.index], y: peak.area_cm2, label: format!("frame {frame}") },
            ],
        };
        let places = clipped.places.iter().map(|it| format!("{} ({})", it.name(), amount(it.area_cm2, AREA)));
        let extent = format!(
            "{most} on frame {frame}, {deepest} deep at most; in {}: {}",
            count_of(clipped.places.len(), "place"),
            first_few(3, places)
        );
        let mut verdict = Verdict {
            bone: shown.first().map(|place| place.chain.clone()).filter(|label| scope.run.bone(label).is_some()),
            frame: Some(frame),
            extent: verdict.status.fails().then_some(extent),
            plot: Some(plot),
            ..verdict
        };
        let figures = [("mean_cm2", clipped.mean_cm2), ("peak_cm2", peak.area_cm2), ("depth", clipped.depth)];
        verdict.figures.extend(figures.map(|(name, value)| (name.to_owned(), value)));
        for place in &clipped.places {
            verdict.figures.insert(format!("{}: mean_cm2", place.name()), place.area_cm2);
            verdict.figures.insert(format!("{}: depth", place.name()), place.depth);
        }
        Ok(verdict)
    }
}
