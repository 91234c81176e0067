//! Loading avatars and clips, and agreement with three-vrm.
