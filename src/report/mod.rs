//! Showing a report: the terminal summary, and the JSON, JUnit, Markdown and HTML files.

mod animation;
mod attachments;
mod condense;
mod findings;
mod folder;
mod html;
mod junit;
mod markdown;
mod meter;
mod picker;
mod plot;
mod progress;
mod scene;
mod terminal;
#[cfg(test)]
mod testing;
mod watching;
mod wording;

pub use animation::{Animation, Medium, attach_animation};
pub use condense::{condense, condense_moment};
pub use meter::Meter;
pub use picker::landmark_picker;
pub use plot::draw_svg;
pub use progress::Progress;
