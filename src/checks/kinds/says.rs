use crate::base::error::unknown;
use crate::checks::prelude::*;
use crate::checks::weights::WeightRows;
use crate::input::viseme::VISEMES;

options! {
    /// One viseme is the strongest of the five.
    released Says {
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
