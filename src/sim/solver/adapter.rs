//! What is reported of a GPU.

use serde::{Deserialize, Serialize};

/// A GPU adapter and how it is compared with the CPU.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Adapter {
    /// The device.
    pub name: String,
    /// The API, driver and version.
    pub driver: String,
    /// `exact`, or `tolerance` if it failed the arithmetic self-test or runs a user's shader.
    pub tier: String,
    /// The allowed difference in each stage under the `tolerance` tier, in metres.
    pub tolerance_m: Option<f64>,
    /// Whether it is a program on the CPU, such as lavapipe.
    #[serde(default)]
    pub software: bool,
}
