//! How two trajectories, or two reports, differ.

mod changes;
mod coverage;
mod distance;
mod figures;
mod motion;

pub use changes::changes;
pub(crate) use distance::Overlap;
pub(crate) use figures::FigureRow;
pub use figures::Figures;
pub use motion::{Compared, compare};
