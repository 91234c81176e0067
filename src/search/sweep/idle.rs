//! Parameters that change nothing, and checks that judge nothing: a search with either proves less than it seems to.

use super::rows;
use super::{Axis, JointSetting, Motion, Results, Row, Solver, Study, Target};
use crate::base::error::{Result, Warning};
use crate::base::verdict::{Status, Verdict};
use crate::checks::matching;
use crate::sim::plan::ColliderId;

/// The worlds in which a parameter is tried at both ends of its range before it is said to have no effect.
const PROBED_WORLDS: usize = 32;

impl Axis {
    fn without_effect(&self) -> Verdict {
        let (low, high) = self.values.range();
        let detail =
            format!("from {low} to {high} it changes neither the motion nor any figure, in any world that was tried");
        Verdict { name: format!("vary.{}", self.name), ..Verdict::new("vary", Status::NotExercised, detail) }
    }
}

fn all_alike<'a>(mut rows: impl Iterator<Item = &'a Row>) -> bool {
    let first = rows.next();
    rows.all(|row| first.is_some_and(|first| row.fingerprint == first.fingerprint && row.findings == first.findings))
}

impl Results {
    /// A `not_exercised` verdict for each parameter that has no effect, in each check's worst world or in a sample of others.
    pub fn idle_axes(
        &self,
        study: &Study,
        motion: &Motion,
        solver: Solver,
        samples: &[Verdict],
    ) -> Result<Vec<Verdict>> {
        let worst = samples.iter().enumerate().map(|(check, sample)| self.worst(check, sample, 1)[0]);
        let worlds: Vec<usize> = worst.chain(self.sample(PROBED_WORLDS)).collect();
        // Three worlds at a time are too few for a GPU.
        let (mut idle, solver) = (Vec::new(), Solver { folding: solver.in_full, ..solver });
        'axes: for (index, axis) in study.axes.iter().enumerate() {
            let (low, high) = axis.values.range();
            for &world in worlds.iter().filter(|_| low < high) {
                let values = self.space.values(world);
                let with = |value| [&values[..index], &[value], &values[index + 1..]].concat();
                if !all_alike(rows(study, motion, solver, &[low, values[index], high].map(with))?.iter()) {
                    continue 'axes;
                }
            }
            idle.extend((low < high).then(|| axis.without_effect()));
        }
        Ok(idle)
    }
}

impl Study {
    /// A `not_exercised` verdict for each check that neither passed nor failed in any of `rows`. `samples` say why.
    pub(super) fn idle_checks<'a>(
        &self,
        rows: impl Iterator<Item = &'a Row> + Clone,
        samples: &[Verdict],
    ) -> Vec<Verdict> {
        let judged =
            |check: usize| rows.clone().any(|row| matches!(row.findings[check].status, Status::Pass | Status::Fail));
        let idle = self.criteria.iter().zip(samples).enumerate().filter(|&(check, _)| !judged(check));
        idle.map(|(_, (criterion, sample))| {
            let detail = format!("it judged none of the worlds that were tried: {}", sample.detail);
            Verdict { name: criterion.name.clone(), ..Verdict::new(&sample.kind, Status::NotExercised, detail) }
        })
        .collect()
    }
}

impl super::Boundary {
    /// Why finding no boundary, or this one, says less than it seems to.
    pub fn idle(&self, study: &Study) -> Vec<Verdict> {
        let rows = self.tried.iter().map(|(_, row)| row);
        let mut idle = study.idle_checks(rows.clone(), &self.samples);
        idle.extend((idle.is_empty() && all_alike(rows)).then(|| study.axes[0].without_effect()));
        idle
    }
}

impl Study {
    /// A warning for each parameter that moves the very surface from which some check measures. Tuning it can pass that
    /// check by shrinking what it measures against, while the hair goes deeper into the body.
    pub fn moving_targets(&self) -> Vec<Warning> {
        let ids: Vec<ColliderId> = self.plan.collider_ids().collect();
        let names: Vec<String> = ids.iter().map(|&id| self.plan.collider_name(id)).collect();
        let mut warnings = Vec::new();
        for criterion in &self.criteria {
            let Some(pattern) = criterion.spec.measured_colliders() else { continue };
            let measured = matching("colliders", pattern, names.iter().map(String::as_str)).unwrap_or_default();
            for axis in &self.axes {
                let what = match &axis.target {
                    Target::ColliderRadius(varied) | Target::ColliderShift(_, varied)
                        if measured.iter().any(|&it| varied.contains(&ids[it])) =>
                    {
                        "colliders"
                    }
                    Target::Joints(JointSetting::Radius, _) => "hit radii",
                    _ => continue,
                };
                let text = format!(
                    "it varies the {what} that `{}` measures against, so smaller or moved ones pass however deep the hair then goes; \
                     judge by `clipping`, or by a collider with `gauge = true`",
                    criterion.name
                );
                warnings.push(Warning::new(format!("vary.{}", axis.name), text));
            }
        }
        warnings
    }
}
