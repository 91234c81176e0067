use crate::checks::prelude::*;
use crate::checks::touch::Touch;

options! {
    /// No collider pushes a joint whose chain does not list it.
    released GroupFiltering {
        /// A regex on the colliders' names.
        colliders: Option<String> = None,
    }
}

impl Invariant for GroupFiltering {
    fn judge(&self, scope: &Scope) -> Judged {
        channel(&scope.run.contacts, "contacts")?;
        let touch = Touch::of_solver(scope, &self.colliders)?;
        let foreign = |collider: &usize, bone: usize| {
            scope.run.bones[bone].previous.is_some() && touch.colliders.acting_on[bone].binary_search(collider).is_err()
        };
        let culprit = |index, bone| touch.pusher(index, bone).filter(|collider| foreign(collider, bone));
        let pushed = |index, bone| Some(f64::from(culprit(index, bone).is_some()));
        let mut verdict = scope.gauge("foreign push count", Unit::Count, pushed).every(Bounds::at_most(0.0))?;
        verdict.detail = match scope.samples().find_map(|(index, bone)| Some((culprit(index, bone)?, index, bone))) {
            Some((collider, index, bone)) => {
                let (name, frame) = (&touch.colliders.paths[collider].name, scope.run.frames[index]);
                format!("{name} pushes {} on frame {frame}, although that chain does not list it", scope.label(bone))
            }
            None => "no collider pushes a chain that does not list it".into(),
        };
        let overlaps = |(index, bone)| {
            let foreigners = touch.chosen.iter().filter(|collider| foreign(collider, bone));
            foreigners.filter_map(|&collider| touch.gap(collider, index, bone, false)).any(|gap| gap < 0.0)
        };
        Ok(verdict.exercised_if(scope.samples().any(overlaps), || {
            "no joint met a collider that its chain does not list".into()
        }))
    }
}
