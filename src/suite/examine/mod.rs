//! `springlab check`: what can be learnt about an avatar or a trajectory with no script.

pub mod avatar;
pub mod trajectory;
