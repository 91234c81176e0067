//! The original and the fixed file in every motion, measured in full.

use super::{Exercise, rig_under};
use crate::avatar::vrm::Gltf;
use crate::base::error::Result;
use crate::base::verdict::{Bounds, Plot, Series, Verdict, amount};
use crate::checks::cloth::{AREA, Clipped, Displacements, Outfit, Sway, usual_frames};
use crate::results::outcome::{Check, Finding, Listing, Moment, Outcome, RowLead, RunRecord, Severity, WornMesh};
use crate::search::fix::{CLOTH_LIMITS, NEGLIGIBLE_CM2, Purpose};
use crate::search::sweep::Solver;
use crate::sim::lab::Lab;
use crate::sim::plan::Model;
use crate::sim::replay::Replay;
use crate::sim::run::Run;
use serde_json::json;
use std::sync::Arc;

/// The models under which the fitted clips are also measured.
const OTHER_MODELS: [Model; 2] = [Model::ThreeVrm, Model::Univrm];
/// A motion that the search did not see has got worse if its area has grown by this factor.
const WORSE: f64 = 1.1;
/// The most places that the table lists.
const PLACES_LISTED: usize = 24;

pub(super) struct Proof<'a> {
    pub outfit: &'a Arc<Outfit>,
    pub exercises: &'a [Exercise],
    pub lab: &'a Lab,
    pub solver: Solver<'a>,
    pub original: Arc<Gltf>,
}

/// One file in one motion.
struct MeasuredRun {
    run: Run,
    clipped: Clipped,
    sway: Sway,
}

impl MeasuredRun {
    fn worst_frame(&self) -> Option<u32> {
        self.clipped.peak().map(|peak| self.run.trajectory.frames[peak.index])
    }
}

impl Proof<'_> {
    fn take(
        &self,
        document: &Arc<Gltf>,
        exercise: &Exercise,
        model: Model,
        engine: Option<&str>,
    ) -> Result<MeasuredRun> {
        let plan = exercise.plan(&rig_under(document, model)?, model);
        let run = if engine.is_some() { self.lab.run(plan, engine)? } else { self.solver.run(plan)? };
        let (replay, frames) = (Replay::new(&run.plan, &run.trajectory, 0)?, usual_frames(&run.trajectory));
        let (clipped, sway) = (self.outfit.measure(&replay, &frames), self.outfit.sway(&replay, &frames));
        Ok(MeasuredRun { run, clipped, sway })
    }

    fn add_run(&self, take: &MeasuredRun, label: String, before: Option<usize>, outcome: &mut Outcome) -> usize {
        let meshes = vec![WornMesh { actor: 0, outfit: self.outfit.clone(), measured: take.clipped.frames.clone() }];
        outcome.add_run(RunRecord { label: Some(label), before, meshes, ..RunRecord::from(&take.run) })
    }

    /// Adds the original's fitted clips to `outcome`, and gives the largest of their mean areas.
    pub fn as_authored(&self, outcome: &mut Outcome) -> Result<f64> {
        let mut largest = 0.0_f64;
        for exercise in self.exercises.iter().filter(|it| it.purpose == Some(Purpose::Fitted)) {
            let take = self.take(&self.original, exercise, Model::Vrm, None)?;
            self.add_run(&take, exercise.name.clone(), None, outcome);
            outcome.log.push(format!("{}: {} is inside the body", exercise.name, amount(take.clipped.mean_cm2, AREA)));
            largest = largest.max(take.clipped.mean_cm2);
        }
        Ok(largest)
    }

    /// Adds to `outcome` the checks that the fixed file must pass, and its figures beside the original's.
    pub fn compare(&self, fixed: Arc<Gltf>, outcome: &mut Outcome) -> Result<()> {
        let columns =
            ["motion", "solver", "clipping before", "after", "swing before", "after", "offset before", "after"];
        let mut table =
            Listing::new("Mean area of cloth inside the body", columns.map(String::from).into(), Vec::new());
        table.units = ["", "", AREA, AREA, "m", "m", "m", "m"].map(String::from).into();
        let (mut places, mut fitted_cm2, mut first_fitted) = (Vec::new(), [0.0; 2], None);
        for exercise in self.exercises {
            let role = match exercise.purpose {
                Some(Purpose::Shape) => {
                    outcome.checks.push(Check::new(self.shape(&fixed, exercise)?, None, None));
                    continue;
                }
                Some(Purpose::Fitted) => "fitted",
                Some(Purpose::Spared) => "guarded",
                None => "not fitted",
            };
            let is_fitted = exercise.purpose == Some(Purpose::Fitted);
            let others = OTHER_MODELS.map(|model| (model, None)).into_iter().filter(|_| is_fitted);
            let engine = self.lab.engine.as_deref().map(|engine| (Model::Vrm, Some(engine)));
            for (number, (model, engine)) in [(Model::Vrm, None)].into_iter().chain(others).chain(engine).enumerate() {
                let takes =
                    [self.take(&self.original, exercise, model, engine)?, self.take(&fixed, exercise, model, engine)?];
                let solver = engine.map_or(model.name().to_owned(), |engine| format!("the engine {engine}"));
                let [before, after] = takes.each_ref().map(|take| take.clipped.mean_cm2);
                let sways = [|it: &MeasuredRun| it.sway.swing, |it: &MeasuredRun| it.sway.offset]
                    .map(|figure| takes.each_ref().map(figure));
                let figures = [before, after].into_iter().chain(sways.concat()).map(|figure| json!(figure));
                table.rows.push(
                    [json!(format!("{} ({role})", exercise.name)), json!(solver)].into_iter().chain(figures).collect(),
                );
                let said = format!(
                    "{} ({role}) under {solver}: {} before, {} after",
                    exercise.name,
                    amount(before, AREA),
                    amount(after, AREA)
                );

                let mut moment = Moment::default();
                if number == 0 {
                    let first = self.add_run(&takes[0], format!("{}, before", exercise.name), None, outcome);
                    moment.run =
                        Some(self.add_run(&takes[1], format!("{}, after", exercise.name), Some(first), outcome));
                    moment.frame = takes[0].worst_frame();
                    outcome
                        .checks
                        .extend(guards(exercise, &takes).into_iter().map(|it| Check::new(it, None, moment.run)));
                    if is_fitted {
                        fitted_cm2 = [fitted_cm2[0] + before, fitted_cm2[1] + after];
                        places.push(by_place(exercise, &takes, moment.run));
                        first_fitted.get_or_insert_with(|| (moment.clone(), areas(exercise, &takes)));
                    }
                }
                if after > WORSE * before + NEGLIGIBLE_CM2 {
                    let Moment { run, frame, .. } = moment;
                    let advice = (!is_fitted).then(|| "Fit on this clip too, with another `--clip`".into());
                    let (trouble, detail) = ("clips more than before".into(), said.clone());
                    outcome.findings.push(Finding {
                        severity: Severity::Warning,
                        trouble,
                        detail,
                        advice,
                        run,
                        frame,
                        ..Finding::default()
                    });
                }
                table.leads.push(RowLead { moment, world: None });
                outcome.log.push(said);
            }
        }
        let (moment, plot) = first_fitted.unwrap_or_default();
        let left = fitted_cm2[1] / fitted_cm2[0];
        let finding = format!("{} of the clipping in the fitted clips is left", amount(100.0 * left, "%"));
        let verdict =
            named("less_clipping", Bounds::at_most(100.0).verdict(100.0 * left, "%", &finding).failing_if(left == 1.0));
        outcome
            .checks
            .insert(0, Check::new(Verdict { frame: moment.frame, plot: Some(plot), ..verdict }, None, moment.run));
        outcome.tables.extend([table].into_iter().chain(places));
        Ok(())
    }

    /// How far from the original's the fixed file's cloth is at the end of a still motion.
    fn shape(&self, fixed: &Arc<Gltf>, exercise: &Exercise) -> Result<Verdict> {
        let cloth = |document| -> Result<_> {
            let run = self.solver.run(exercise.plan(&rig_under(document, Model::Vrm)?, Model::Vrm))?;
            let matrices = Replay::new(&run.plan, &run.trajectory, 0)?.matrices(run.trajectory.frames.len() - 1);
            Ok(self.outfit.cloth.positions(&self.outfit.mesh.palette(&matrices)))
        };
        let mut moved = Displacements::new(&self.outfit.cloth);
        moved.add(&cloth(fixed)?, &cloth(&self.original)?);
        let moved = moved.offset(|_| true);
        let finding =
            format!("in {} the cloth lies {} from where it did, on average", exercise.name, amount(moved, "m"));
        Ok(named("keeps_its_shape", Bounds::at_most(CLOTH_LIMITS.shape).verdict(moved, "m", &finding)))
    }
}

fn named(kind: &str, verdict: Verdict) -> Verdict {
    Verdict { name: kind.into(), kind: kind.into(), ..verdict }
}

/// What a fix must not do in this motion.
fn guards(exercise: &Exercise, [before, after]: &[MeasuredRun; 2]) -> Vec<Verdict> {
    let [min, max] = CLOTH_LIMITS.swing.map(Some);
    let swing = |(kind, what, before, after): (&str, &str, f64, f64)| {
        let finding =
            format!("{what} swings {} times as far as it did, {}", amount(after / before, ""), amount(after, "m"));
        (before > 1e-4).then(|| named(kind, Bounds { min, max }.verdict(after / before, "", &finding)))
    };
    match exercise.purpose {
        Some(Purpose::Fitted) => {
            let all = ("keeps_its_swing", "the cloth", before.sway.swing, after.sway.swing);
            let hair = ("hair_keeps_its_swing", "the hair", before.sway.hair_swing, after.sway.hair_swing);
            [all, hair].into_iter().filter_map(swing).collect()
        }
        Some(Purpose::Spared) => {
            let [was, is] = [before, after].map(|take| take.clipped.mean_cm2);
            let finding = format!(
                "{} is inside the body in {}, where {} was",
                amount(is, AREA),
                exercise.name,
                amount(was, AREA)
            );
            let verdict = Bounds::at_most(CLOTH_LIMITS.spared * was + NEGLIGIBLE_CM2).verdict(is, AREA, &finding);
            vec![named("no_worse", Verdict { frame: after.worst_frame(), ..verdict })]
        }
        _ => Vec::new(),
    }
}

fn areas(exercise: &Exercise, takes: &[MeasuredRun; 2]) -> Plot {
    let curve = |(label, take): (&str, &MeasuredRun)| {
        Series::thinned(label, take.clipped.frames.iter().map(|it| (take.run.trajectory.times[it.index], it.area_cm2)))
    };
    Plot {
        title: format!("cloth inside the body in {}", exercise.name),
        x_label: "time (s)".into(),
        y_label: format!("area ({AREA})"),
        series: ["before", "after"].into_iter().zip(takes).map(curve).collect(),
        ..Plot::default()
    }
}

/// The places that clip most, before or after. Each leads to its worst frame in the scenario's `run`-th run.
fn by_place(exercise: &Exercise, takes: &[MeasuredRun; 2], run: Option<usize>) -> Listing {
    let mut places: Vec<_> = takes.iter().flat_map(|take| &take.clipped.places).collect();
    places.sort_by(|a, b| b.area_cm2.total_cmp(&a.area_cm2));
    let columns = ["chain", "inside", "before", "after"].map(String::from).into();
    let mut table = Listing::new(format!("Where it clips in {}", exercise.name), columns, Vec::new());
    table.units = ["", "", AREA, AREA].map(String::from).into();
    let mut listed = std::collections::BTreeSet::new();
    for place in places.into_iter().filter(|it| listed.insert((it.root, it.part))).take(PLACES_LISTED) {
        let area = |take: &MeasuredRun| {
            take.clipped.places.iter().find(|it| it.name() == place.name()).map_or(0.0, |it| it.area_cm2)
        };
        let [before, after] = takes.each_ref().map(area);
        table.rows.push(vec![json!(place.chain), json!(place.part_name()), json!(before), json!(after)]);
        let (frame, bone) = (takes[0].run.trajectory.frames.get(place.worst_index).copied(), Some(place.chain.clone()));
        table.leads.push(RowLead { moment: Moment { run, frame, bone, ..Moment::default() }, world: None });
    }
    table
}
