//! VMC, arm IK and visemes.
