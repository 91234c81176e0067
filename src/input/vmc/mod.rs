//! The Virtual Motion Capture protocol: poses and expressions as OSC over UDP.
//!
//! Live input is recorded first. The [`VmcDriver`] reads a [`Stream`] on the simulated clock and never touches a socket.

mod capture;
mod convention;
mod counts;
mod driver;
mod encoder;
mod message;
mod names;
pub mod osc;
mod receiver;
pub mod recording;
mod stream;
mod summary;
#[cfg(test)]
mod tests;

pub use convention::{Rotations, StreamOrigin};
pub use counts::{Counts, Fate};
pub use driver::{Positions, VmcDriver, VmcOptions, WhenStale};
pub use encoder::{Encoder, EncoderOptions, PresetNames};
pub use message::{Message, Placement, SenderStatus};
pub use names::{expression as expression_name, is_preset};
pub use receiver::{Arrival, Receiver};
pub use stream::{Datagram, Packing, Stream};
pub use summary::StreamSummary;
