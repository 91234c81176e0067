//! The page on which a person picks landmarks on two heads, and saves the file that `--landmarks` reads.

use crate::base::error::{At, Result};
use crate::face::transfer::Picking;
use crate::results::outcome::Attachment;

/// A page that needs no other file.
pub fn landmark_picker(picking: &Picking) -> Result<Attachment> {
    // With no `<` in it, a file's name cannot end the script element.
    let heads = serde_json::to_string(picking).at("the landmark picker")?.replace('<', "\\u003c");
    let page = include_str!("page/picker.html").replace("/* script */", include_str!("page/picker.js"));
    Ok(Attachment::new("pick-landmarks.html", page.replace("/* heads */", &heads).into_bytes()))
}
