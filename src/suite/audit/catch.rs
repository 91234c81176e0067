//! What the report shows of a check that went red: its curve and its run, each beside the sound one.

use crate::base::verdict::Plot;
use crate::checks::{Evidence, Selection, judge};
use crate::report::condense_moment;
use crate::results::outcome::{Check, Ghost, Moment, Outcome, RunRecord};
use crate::results::report::Catch;

/// A check, and the scenario's outcome that has it.
pub(super) type Made<'a> = (&'a Outcome, &'a Check);

/// `sound` is the same check with no fault on.
pub(super) fn catch((outcome, check): Made, sound: Option<Made>) -> Catch {
    let alone = sound.zip(check.verdict.bone.as_deref()).and_then(|(sound, bone)| plot_of_bone(sound, bone));
    let sound_verdict = sound.map(|(_, check)| &check.verdict);
    let sound_plot = alone.as_ref().or_else(|| sound_verdict?.plot.as_ref());
    let moment = run_of((outcome, check)).map(|run| {
        let trajectory = sound.and_then(|sound| run_of(sound)?.trajectory.clone());
        let sound_run = trajectory.map(|trajectory| Ghost { label: "the sound run".into(), trajectory });
        let ghost = sound_run.or_else(|| outcome.reference_of(check));
        let mut moment = Moment { ghost, ..Moment::in_own_run(&check.verdict, run.clone()) };
        condense_moment(&mut moment);
        moment
    });
    Catch {
        replay: outcome.replay.clone(),
        moment,
        ..Catch::new(&outcome.name, sound_verdict, sound_plot, &check.verdict)
    }
}

fn run_of<'a>((outcome, check): Made<'a>) -> Option<&'a RunRecord> {
    outcome.runs.get(check.run?)
}

/// The check's plot for `bone` alone, if its own does not have that bone.
fn plot_of_bone((outcome, check): Made, bone: &str) -> Option<Plot> {
    if check.verdict.plot.iter().flat_map(|plot| &plot.series).any(|series| series.label == bone) {
        return None;
    }
    let (mut spec, run) = (check.spec.clone()?, run_of((outcome, check))?);
    spec.select(Selection { bones: Some(format!("^{}$", regex::escape(bone))), ..spec.selection() });
    let reference = check.reference.and_then(|other| outcome.runs.get(other)?.trajectory.as_deref());
    let evidence = Evidence { plan: run.plan.as_deref(), ..Evidence::of(run.trajectory.as_ref()?) };
    judge(&spec, &evidence.against(reference)).ok()?.plot
}
