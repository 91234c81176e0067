//! `springlab fix`: the search, and then the file that it gives, read back and measured beside the original.

mod changes;
mod proof;

use crate::avatar::named;
use crate::avatar::rig::Rig;
use crate::avatar::vrm::{self, Gltf, LoadOptions};
use crate::base::error::{Error, Result};
use crate::base::verdict::{Status, Verdict};
use crate::checks::cloth::Outfit;
use crate::input::clip;
use crate::report::Meter;
use crate::results::outcome::{Check, Outcome};
use crate::search::fix::{Fitting, NEGLIGIBLE_CM2, Purpose};
use crate::search::sweep::Solver;
use crate::sim::lab::Lab;
use crate::sim::plan::{Actor, ClipPlay, Clock, MAX_FRAMES, Model, Plan, Settings};
use proof::Proof;
use std::path::Path;
use std::sync::Arc;

const FPS: f64 = 60.0;
/// A clip is looped for at least this long.
const LEAST_SECONDS: f64 = 4.0;
/// A fix must not make this one worse, whatever it was fitted on.
const SPARED_CLIP: &str = "builtin:jump";
/// The first of these that was not fitted is reported, unless the user names others.
const UNSEEN_CLIPS: [&str; 2] = ["builtin:walk", "builtin:turn"];

/// What to fix.
pub struct FixRequest<'a> {
    pub avatar: &'a str,
    /// The clips to fit on.
    pub clips: &'a [String],
    /// Clips that are only measured.
    pub also: &'a [String],
    /// A regex on the chains that are body, not cloth.
    pub flesh: Option<&'a str>,
    pub candidates: usize,
    pub seed: u64,
}

/// A motion in which the avatar is measured.
struct Exercise {
    name: String,
    /// `None` for a clip that the search never sees.
    purpose: Option<Purpose>,
    clip: Option<ClipPlay>,
    seconds: f64,
}

impl Exercise {
    fn of_clip(name: &str, purpose: Option<Purpose>) -> Result<Self> {
        let clip = clip::named(name, Path::new(""))?;
        let seconds = if purpose == Some(Purpose::Shape) { 1.0 } else { clip.duration.max(LEAST_SECONDS) };
        let name = Path::new(name).file_name().map_or(name.into(), |name| name.to_string_lossy().into());
        Ok(Self { name, purpose, clip: Some(ClipPlay::new(clip)), seconds })
    }

    fn plan(&self, rig: &Arc<Rig>, model: Model) -> Plan {
        let clock = Clock::Steady { fps: FPS, steps: ((self.seconds * FPS).ceil() as u32).min(MAX_FRAMES) };
        let actor = Actor { clip: self.clip.clone(), ..Actor::new(rig.clone()) };
        Plan { settings: Settings::of(model), ..Plan::new(actor, clock) }
    }
}

/// The avatar in `document`, as `model` reads it.
fn rig_under(document: &Arc<Gltf>, model: Model) -> Result<Arc<Rig>> {
    named::with_source(document, &options_of(model)).map(Arc::new)
}

fn options_of(model: Model) -> LoadOptions {
    LoadOptions { default_drag: model.traits().default_drag, ..LoadOptions::default() }
}

impl FixRequest<'_> {
    /// The fixed file, and what was found. If the avatar cannot be improved, the file is the original.
    pub fn carry_out(&self, lab: &Lab) -> Result<(Vec<u8>, Outcome)> {
        let (original, document) = named::whole_file(self.avatar, Path::new(""))?;
        let (document, exercises) = (Arc::new(document), self.exercises()?);
        let authored = rig_under(&document, Model::Vrm)?;
        let refusal = |reason: &str| Error::input(self.avatar, format!("its clipping cannot be measured: {reason}"));
        let outfit = Outfit::of(&authored, self.flesh)?.ok_or_else(|| refusal("it has no mesh"))?;
        if let Some(reason) = outfit.unmeasurable() {
            return Err(refusal(reason));
        }

        let motions =
            Vec::from_iter(exercises.iter().filter_map(|it| Some((it.purpose?, it.plan(&authored, Model::Vrm)))));
        let solver = Solver::of(&lab.runner, &motions[0].1);
        let fitting = Fitting { outfit: &outfit, motions, solver, candidates: self.candidates, seed: self.seed };
        let mut meter = Meter::new("fix", self.candidates);
        let searched = fitting.search(&mut |candidates| meter.advance(candidates, true));
        let (wanted, families) = searched.map_err(|error| error.within(self.avatar))?;

        let mut outcome = Outcome::new("clipping, before and after", self.avatar);
        outcome.plots.extend(changes::progress(&families));
        let proof = Proof { outfit: &outfit, exercises: &exercises, lab, solver, original: document.clone() };
        let mut cause = "no candidate clips less while it keeps the swing and the rest shape".to_owned();
        if families.iter().any(|family| !family.chains.is_empty()) {
            let file = vrm::with_springs(&original, &document, &wanted, &options_of(Model::Vrm))?;
            let mut proven = outcome.clone();
            proof.compare(Gltf::from_bytes(file.clone(), "the fixed avatar")?.into(), &mut proven)?;
            let Some(failed) = proven.failures().next().map(|check| check.verdict.clone()) else {
                changes::list(&authored, &wanted, &families, &mut proven);
                return Ok((file, proven));
            };
            cause = format!("the best candidate fails `{}`: {}", failed.name, failed.detail);
        }
        let verdict = match proof.as_authored(&mut outcome)? < NEGLIGIBLE_CM2 {
            true => Verdict::new("fix", Status::Pass, "next to nothing clips, so nothing was changed"),
            false if families.is_empty() => {
                let detail = "what clips is sleeves, or hangs on no part of the body, so nothing was changed";
                Verdict::new("fix", Status::Fail, detail)
            }
            false => {
                Verdict::new("fix", Status::Fail, format!("it could not be improved, so nothing was changed: {cause}"))
            }
        };
        outcome.log.push(verdict.detail.clone());
        outcome.checks.push(Check::new(verdict, None, Some(0)));
        Ok((original, outcome))
    }

    fn exercises(&self) -> Result<Vec<Exercise>> {
        let usual =
            UNSEEN_CLIPS.into_iter().find(|name| self.also.is_empty() && self.clips.iter().all(|it| it != name));
        let fitted = self.clips.iter().map(|name| (name.as_str(), Some(Purpose::Fitted)));
        let unseen = self.also.iter().map(String::as_str).chain(usual).map(|name| (name, None));
        let guards = [(SPARED_CLIP, Some(Purpose::Spared)), ("builtin:idle", Some(Purpose::Shape))];
        let rest = Exercise { name: "the bind pose".into(), purpose: Some(Purpose::Shape), clip: None, seconds: 2.0 };
        let clips = fitted.chain(unseen).chain(guards).map(|(name, purpose)| Exercise::of_clip(name, purpose));
        clips.chain([Ok(rest)]).collect()
    }
}
