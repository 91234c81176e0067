//! How two trajectories, avatars or reports, differ.

mod avatars;
mod changes;
mod coverage;
mod distance;
mod figures;
mod motion;

pub use avatars::{ComparedAvatar, compare_avatars};
pub use changes::changes;
pub(crate) use distance::Overlap;
pub(crate) use figures::FigureRow;
pub use figures::Figures;
pub use motion::{Compared, compare};
