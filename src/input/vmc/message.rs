//! The six messages that move an avatar, as they are on the wire.

use super::Fate;
use super::osc::{self, Argument, Decoded};
use glam::{DQuat, DVec3};
use serde::Serialize;

const PREFIX: &str = "/VMC/Ext/";
/// The rest of the protocol's addresses, up to V3.1, which say nothing about the pose.
const UNUSED: &str = "Cam Con Key Midi/Note Midi/CC/Val Midi/CC/Bit Hmd/Pos Con/Pos Tra/Pos Hmd/Pos/Local Con/Pos/Local \
    Tra/Pos/Local Rcv Light VRM Remote Opt Setting/Color Setting/Win Config Set/Period Set/Eye Set/Req Set/Res \
    Set/Calib/Ready Set/Calib/Exec Set/Config Set/Shortcut";

/// A position and a rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement {
    /// In metres.
    pub position: DVec3,
    /// Not always of unit length on the wire.
    pub rotation: DQuat,
}

impl Placement {
    /// Between Unity's axes and those of an avatar that faces +Z; its own inverse.
    pub fn flip_x(self) -> Self {
        let (p, q) = (self.position, self.rotation);
        Self { position: p.with_x(-p.x), rotation: DQuat::from_xyzw(q.x, -q.y, -q.z, q.w) }
    }

    /// Between Unity's axes and those of an avatar that faces -Z; its own inverse.
    pub fn flip_z(self) -> Self {
        let (p, q) = (self.position, self.rotation);
        Self { position: p.with_z(-p.z), rotation: DQuat::from_xyzw(-q.x, -q.y, q.z, q.w) }
    }

    fn is_usable(&self) -> bool {
        self.position.is_finite() && self.rotation.is_finite() && self.rotation.length() > 1e-6
    }

    fn numbers(&self) -> impl Iterator<Item = f64> + use<> {
        self.position.to_array().into_iter().chain(self.rotation.to_array())
    }
}

/// What `/VMC/Ext/OK` says. Older senders leave out the later fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct SenderStatus {
    /// Whether the sender has a model.
    pub loaded: bool,
    /// 0 uncalibrated, 1 waiting, 2 calibrating, 3 calibrated.
    pub calibration: Option<i32>,
    /// 0 normal, 1 mixed reality, 2 mixed reality with the floor fixed.
    pub mode: Option<i32>,
    /// Whether tracking is good.
    pub tracking: Option<bool>,
}

/// A message that the lab acts on, in Unity's axes and with the sender's names.
#[derive(Clone, Debug, PartialEq)]
pub enum Message {
    /// `OK`.
    Status(SenderStatus),
    /// `T`: the sender's clock, in seconds.
    Time(f64),
    /// `Root/Pos`, with V2.1's scale and offset if it has them.
    Root(Placement, Option<[DVec3; 2]>),
    /// `Bone/Pos`, local to the parent.
    Bone(String, Placement),
    /// `Blend/Val`.
    Value(String, f64),
    /// `Blend/Apply`.
    Apply,
}

impl Message {
    /// Reads a message, or says why it is of no use. Surplus arguments are ignored.
    pub fn parse(decoded: &Decoded) -> Result<Self, Fate> {
        let Some(address) = decoded.address.strip_prefix(PREFIX) else {
            return Err(if decoded.address.starts_with("/VMC/Thru/") { Fate::Unused } else { Fate::UnknownAddress });
        };
        let arguments = Arguments(decoded.arguments.as_deref().unwrap_or_default());
        let message = match address {
            "OK" => arguments.status().map(Self::Status),
            "T" => arguments.number(0).map(Self::Time),
            "Root/Pos" => arguments.text(0).and(arguments.placement()).map(|at| Self::Root(at, arguments.extension())),
            "Bone/Pos" => arguments.text(0).zip(arguments.placement()).map(|(name, at)| Self::Bone(name, at)),
            "Blend/Val" => arguments.text(0).zip(arguments.number(1)).map(|(name, value)| Self::Value(name, value)),
            "Blend/Apply" => Some(Self::Apply),
            _ if UNUSED.split(' ').any(|unused| unused == address) => return Err(Fate::Unused),
            _ => return Err(Fate::UnknownAddress),
        };
        message.ok_or(Fate::Malformed)
    }

    /// Whether its numbers are finite, and its rotation has a length.
    pub fn is_usable(&self) -> bool {
        match self {
            Self::Status(_) | Self::Apply => true,
            Self::Time(value) | Self::Value(_, value) => value.is_finite(),
            Self::Root(at, extension) => at.is_usable() && extension.iter().flatten().all(|part| part.is_finite()),
            Self::Bone(_, at) => at.is_usable(),
        }
    }

    /// Its OSC bytes.
    pub fn bytes(&self) -> Vec<u8> {
        let named = |address: &str, name: &str, numbers: Vec<f64>| {
            let floats = numbers.into_iter().map(|number| Argument::Float(number as f32));
            osc::message(&format!("{PREFIX}{address}"), std::iter::once(Argument::Text(name.into())).chain(floats))
        };
        match self {
            Self::Status(status) => {
                let fields =
                    [Some(status.loaded.into()), status.calibration, status.mode, status.tracking.map(i32::from)];
                osc::message(&format!("{PREFIX}OK"), fields.into_iter().map_while(|field| field.map(Argument::Int)))
            }
            Self::Time(seconds) => osc::message(&format!("{PREFIX}T"), [Argument::Float(*seconds as f32)]),
            Self::Root(at, extension) => named(
                "Root/Pos",
                "root",
                at.numbers().chain(extension.iter().flatten().flat_map(DVec3::to_array)).collect(),
            ),
            Self::Bone(name, at) => named("Bone/Pos", name, at.numbers().collect()),
            Self::Value(name, value) => named("Blend/Val", name, vec![*value]),
            Self::Apply => osc::message(&format!("{PREFIX}Blend/Apply"), []),
        }
    }
}

struct Arguments<'a>(&'a [Argument]);

impl Arguments<'_> {
    fn text(&self, index: usize) -> Option<String> {
        if let Argument::Text(text) = self.0.get(index)? { Some(text.clone()) } else { None }
    }

    /// Any kind of number will do: senders written in Python often write `0` for `0.0`.
    fn number(&self, index: usize) -> Option<f64> {
        match *self.0.get(index)? {
            Argument::Int(value) => Some(value.into()),
            Argument::Float(value) => Some(value.into()),
            _ => None,
        }
    }

    fn vector(&self, first: usize) -> Option<DVec3> {
        Some(DVec3::new(self.number(first)?, self.number(first + 1)?, self.number(first + 2)?))
    }

    fn placement(&self) -> Option<Placement> {
        let rotation = DQuat::from_vec4(self.vector(4)?.extend(self.number(7)?));
        Some(Placement { position: self.vector(1)?, rotation })
    }

    fn extension(&self) -> Option<[DVec3; 2]> {
        Some([self.vector(8)?, self.vector(11)?])
    }

    fn status(&self) -> Option<SenderStatus> {
        let whole = |index| self.number(index).filter(|number| number.is_finite()).map(|number| number as i32);
        let tracking = whole(3).map(|good| good != 0);
        Some(SenderStatus { loaded: whole(0)? != 0, calibration: whole(1), mode: whole(2), tracking })
    }
}
