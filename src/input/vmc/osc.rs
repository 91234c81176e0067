//! OSC framing. rosc reads and writes single messages; bundles are walked here, because rosc takes a truncated one
//! for a whole one and follows nesting without a limit.

use rosc::{OscError, OscMessage, OscPacket, OscType};

/// The deepest nesting of bundles, and of arrays within a message. Real senders use one or two levels.
pub const MAX_NESTING: usize = 8;
/// The most bytes that UDP carries in a datagram.
pub const MAX_DATAGRAM_BYTES: usize = 65_527;
/// `#bundle` and the time tag that means "at once".
const BUNDLE_HEADER: &[u8; 16] = b"#bundle\0\0\0\0\0\0\0\0\x01";

/// Why a whole datagram is refused.
pub type Damage = &'static str;

/// One argument of a message.
#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    /// Tag `i`.
    Int(i32),
    /// Tag `f`.
    Float(f32),
    /// Tag `s`.
    Text(String),
    /// Tag `T` or `F`.
    Bool(bool),
    /// Any other tag; written as `N`.
    Other,
}

/// A message as it was sent.
#[derive(Clone, Debug, PartialEq)]
pub struct Decoded {
    /// Starts with `/`.
    pub address: String,
    /// `None` if a string is not UTF-8, or type tags are unknown or missing, which spoils this message alone.
    pub arguments: Option<Vec<Argument>>,
}

/// The bytes of a message.
pub fn message(address: &str, arguments: impl IntoIterator<Item = Argument>) -> Vec<u8> {
    let args = arguments.into_iter().map(|argument| match argument {
        Argument::Int(value) => OscType::Int(value),
        Argument::Float(value) => OscType::Float(value),
        Argument::Text(text) => OscType::String(text),
        Argument::Bool(value) => OscType::Bool(value),
        Argument::Other => OscType::Nil,
    });
    let (packet, mut bytes) = (OscPacket::Message(OscMessage { addr: address.into(), args: args.collect() }), vec![]);
    let Ok(_) = rosc::encoder::encode_into(&packet, &mut bytes);
    bytes
}

/// The bytes of a bundle of messages or bundles, which are not checked.
pub fn bundle(elements: &[impl AsRef<[u8]>]) -> Vec<u8> {
    let mut bytes = BUNDLE_HEADER.to_vec();
    for element in elements.iter().map(AsRef::as_ref) {
        bytes.extend((element.len() as u32).to_be_bytes());
        bytes.extend(element);
    }
    bytes
}

/// The messages, in order, in bundles of at most `max_bytes`. One that is larger gets a bundle to itself.
pub fn pack(messages: &[impl AsRef<[u8]>], max_bytes: usize) -> Vec<Vec<u8>> {
    let (mut bundles, mut first, mut size) = (Vec::new(), 0, BUNDLE_HEADER.len());
    for (index, message) in messages.iter().enumerate() {
        let needs = size_of::<u32>() + message.as_ref().len();
        if index > first && size + needs > max_bytes {
            bundles.push(bundle(&messages[first..index]));
            (first, size) = (index, BUNDLE_HEADER.len());
        }
        size += needs;
    }
    bundles.extend((first < messages.len()).then(|| bundle(&messages[first..])));
    bundles
}

/// The bytes of each message in a datagram, depth first.
pub fn split(datagram: &[u8]) -> Result<Vec<&[u8]>, Damage> {
    let mut messages = Vec::new();
    walk(datagram, 0, &mut messages).map(|()| messages)
}

/// Every message in a datagram, or none if any of its framing is damaged.
pub fn decode(datagram: &[u8]) -> Result<Vec<Decoded>, Damage> {
    split(datagram)?.into_iter().map(decode_message).collect()
}

/// As [`decode`], but keeps what came before the damage: the bug of a receiver that trusts its OSC library.
pub(super) fn decode_until_damage(datagram: &[u8]) -> Vec<Decoded> {
    let mut messages = Vec::new();
    walk(datagram, 0, &mut messages).ok();
    messages.into_iter().map_while(|bytes| decode_message(bytes).ok()).collect()
}

fn walk<'a>(packet: &'a [u8], depth: usize, messages: &mut Vec<&'a [u8]>) -> Result<(), Damage> {
    match packet {
        [] => return Err("empty"),
        [b'/', ..] => messages.push(packet),
        _ if !packet.starts_with(&BUNDLE_HEADER[..8]) => return Err("an address without `/`"),
        _ if depth == MAX_NESTING => return Err("bundles nested too deeply"),
        _ => {
            let mut rest = packet.get(BUNDLE_HEADER.len()..).ok_or("truncated")?;
            while !rest.is_empty() {
                let (size, after) = rest.split_first_chunk().ok_or("truncated")?;
                let (element, after) = after.split_at_checked(u32::from_be_bytes(*size) as usize).ok_or("truncated")?;
                walk(element, depth + 1, messages)?;
                rest = after;
            }
        }
    }
    Ok(())
}

/// A padded string's bytes, and what follows it.
fn take_string(bytes: &[u8]) -> Result<(&[u8], &[u8]), Damage> {
    let length = bytes.iter().position(|&byte| byte == 0).ok_or("truncated")?;
    Ok((&bytes[..length], bytes.get((length + 1).next_multiple_of(4)..).ok_or("truncated")?))
}

fn decode_message(bytes: &[u8]) -> Result<Decoded, Damage> {
    let (address, body) = take_string(bytes)?;
    let address = String::from_utf8_lossy(address).into_owned();
    // OSC 1.0 asks receivers to take a message that has no tag string.
    if body.is_empty() {
        return Ok(Decoded { address, arguments: Some(Vec::new()) });
    }
    // Old senders leave the tags out and still send arguments, whose types nothing then tells.
    let lacks_only_comma =
        take_string(body).is_ok_and(|(tags, _)| !tags.is_empty() && tags.iter().all(|tag| b"ifs".contains(tag)));
    if !body.starts_with(b",") && !lacks_only_comma && body.len().is_multiple_of(4) {
        return Ok(Decoded { address, arguments: None });
    }
    let (tags, _) = take_string(body)?;
    check_tags(tags)?;
    // rosc does not know `S`, a string by another name.
    let mut bytes = std::borrow::Cow::Borrowed(bytes);
    let first_tag = bytes.len() - body.len();
    for (index, _) in tags.iter().enumerate().filter(|(_, tag)| **tag == b'S') {
        bytes.to_mut()[first_tag + index] = b's';
    }
    let arguments = match rosc::decoder::decode_udp(&bytes) {
        Ok(([], OscPacket::Message(message))) => Some(message.args.into_iter().map(Argument::from).collect()),
        Ok(_) => return Err("bytes left over after a message"),
        Err(OscError::StringError(_) | OscError::BadArg(_)) => None,
        Err(_) => return Err("truncated"),
    };
    Ok(Decoded { address, arguments })
}

fn check_tags(tags: &[u8]) -> Result<(), Damage> {
    let mut depth = 0_usize;
    for tag in tags.strip_prefix(b",").ok_or("type tags without `,`")? {
        match tag {
            b'[' if depth == MAX_NESTING => return Err("arrays nested too deeply"),
            b'[' => depth += 1,
            b']' => depth = depth.checked_sub(1).ok_or("unpaired array brackets")?,
            _ => {}
        }
    }
    if depth == 0 { Ok(()) } else { Err("unpaired array brackets") }
}

impl From<OscType> for Argument {
    /// Wide numbers are narrowed to the protocol's own 32 bits.
    fn from(value: OscType) -> Self {
        match value {
            OscType::Int(value) => Self::Int(value),
            OscType::Float(value) => Self::Float(value),
            OscType::Long(value) => Self::Float(value as f32),
            OscType::Double(value) => Self::Float(value as f32),
            OscType::String(text) => Self::Text(text),
            OscType::Bool(value) => Self::Bool(value),
            _ => Self::Other,
        }
    }
}
