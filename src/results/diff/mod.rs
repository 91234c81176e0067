//! How two trajectories, or two reports, differ.

mod changes;
mod coverage;
mod distance;
mod figures;
mod motion;

pub use changes::changes;
pub(crate) use distance::Overlap;
pub use figures::Figures;
pub(crate) use figures::Standing;
pub use motion::{Compared, compare};

/// A few of many names, for a sentence.
pub(crate) fn listed<T: std::fmt::Display>(names: impl IntoIterator<Item = T>) -> String {
    const SHOWN: usize = 4;
    let mut names = names.into_iter();
    let shown = names.by_ref().take(SHOWN).map(|name| name.to_string()).collect::<Vec<_>>().join(", ");
    match names.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
