//! A run's report: its data, the terminal summary, and the JSON, JUnit, Markdown and HTML files.

mod animation;
mod audit;
mod changes;
mod condense;
mod findings;
mod folder;
mod html;
mod junit;
mod markdown;
mod model;
mod plot;
mod progress;
mod scene;
mod terminal;
#[cfg(test)]
mod testing;
mod wording;

pub use animation::{Animation, Medium, attach_animation};
pub use audit::{AuditMatrix, AuditRow, Catch};
pub use changes::{Change, Changes};
pub use condense::condense;
pub use model::{Report, Shard};
pub use plot::draw_svg;
pub use progress::Progress;
pub use wording::{plain, shell_line};
