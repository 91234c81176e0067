//! How two trajectories, avatars or reports, differ.

mod avatars;
mod changes;
mod coverage;
mod distance;
mod figures;
mod motion;
mod reports;

pub use avatars::{ComparedAvatar, compare_avatars};
pub use changes::changes;
pub(crate) use distance::Overlap;
pub(crate) use figures::FigureRow;
pub use figures::{Figures, check_names};
pub use motion::{Compared, compare};
pub use reports::between_reports;
