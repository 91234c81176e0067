//! Bytes, names and sockets.

use super::osc::Argument;
use super::*;
use crate::avatar::rig::HumanBone;
use std::net::{SocketAddr, UdpSocket};
use std::time::Duration;

fn hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn parsed(bytes: &[u8]) -> Result<Message, Fate> {
    Message::parse(&osc::decode(bytes).unwrap()[0])
}

#[test]
fn messages_and_bundles_have_the_bytes_that_python_osc_gives_them() {
    let joy = "2f564d432f4578742f426c656e642f56616c00002c7366004a6f79003f000000";
    let commit = "2f564d432f4578742f426c656e642f4170706c79000000002c000000";
    let bundle = format!("2362756e646c6500000000000000000100000020{joy}0000001c{commit}");
    assert_eq!(hex(&osc::bundle(&[value("Joy", 0.5), apply()])), bundle);
}

#[test]
fn bone_names_round_trip_with_the_thumbs_shifted_once() {
    assert_eq!(HumanBone::ALL.len(), 55);
    for &bone in HumanBone::ALL {
        assert_eq!(HumanBone::from_old_name(&names::wire_bone(bone)), Some(bone));
    }
    assert_eq!(names::wire_bone(HumanBone::LeftThumbMetacarpal), "LeftThumbProximal");
    assert_eq!(names::wire_bone(HumanBone::RightThumbProximal), "RightThumbIntermediate");
    assert_eq!(["LastBone", ""].map(HumanBone::from_old_name), [None; 2]);
}

#[test]
fn expression_names_match_exactly_and_then_in_any_case() {
    let custom = ["jawOpen", "a", "笑い"].map(String::from);
    let matched = ["A", "a", "Blink_L", "blinkLeft", "Happy", "JOY", "JawOpen", "笑い"]
        .map(|sent| names::expression(sent, &custom, true).unwrap());
    assert_eq!(matched, ["aa", "a", "blinkLeft", "blinkLeft", "happy", "happy", "jawOpen", "笑い"]);
    assert_eq!(names::expression("jawOpen", &[], true), None);
    assert!(is_preset("happy") && !is_preset("jawOpen"));
}

#[test]
fn each_flip_negates_the_right_components() {
    let sent = placed([1.0, 2.0, 3.0], [0.1, 0.2, 0.3, 0.9]);
    assert_eq!(sent.flip_x(), placed([-1.0, 2.0, 3.0], [0.1, -0.2, -0.3, 0.9]));
    assert_eq!(sent.flip_z(), placed([1.0, 2.0, -3.0], [-0.1, -0.2, 0.3, 0.9]));
}

#[test]
fn what_lenient_senders_write_is_understood() {
    let joy = Ok(Message::Value("Joy".into(), 1.0));
    let surplus = [Argument::Text("Joy".into()), Argument::Int(1), Argument::Other];
    assert_eq!(parsed(&osc::message("/VMC/Ext/Blend/Val", surplus)), joy);
    assert_eq!(parsed(b"/VMC/Ext/Blend/Val\0\0,Sd\0Joy\0\x3f\xf0\0\0\0\0\0\0"), joy);
    assert_eq!(parsed(b"/VMC/Ext/Blend/Apply\0\0\0\0"), Ok(Message::Apply));
    assert_eq!(parsed(&nested(osc::MAX_NESTING, apply())), Ok(Message::Apply));
    for address in ["/VMC/Ext/Tra/Pos/Local", "/VMC/Ext/Set/Calib/Ready", "/VMC/Thru/vendor/name"] {
        assert_eq!(parsed(&osc::message(address, [])), Err(Fate::Unused));
    }
}

#[test]
fn a_string_that_is_not_utf8_spoils_its_own_message_alone() {
    let shift_jis = b"/VMC/Ext/Blend/Val\0\0,sf\0\x82\xa0\0\0\x3f\0\0\0".to_vec();
    let decoded = osc::decode(&osc::bundle(&[shift_jis, apply()])).unwrap();
    assert_eq!(decoded.iter().map(Message::parse).collect::<Vec<_>>(), [Err(Fate::Malformed), Ok(Message::Apply)]);
}

#[test]
fn arguments_with_no_type_tags_spoil_their_own_message_alone() {
    for untagged in [&b"/VMC/Ext/T\0\0\x3f\x80\0\0"[..], b"/VMC/Ext/T\0\0\x3f\x81\x23\x45", b"/VMC/Ext/T\0\0\0\0\0\0"] {
        let decoded = osc::decode(&osc::bundle(&[untagged.to_vec(), apply()])).unwrap();
        assert_eq!(decoded.iter().map(Message::parse).collect::<Vec<_>>(), [Err(Fate::Malformed), Ok(Message::Apply)]);
    }
}

#[test]
fn packing_fills_bundles_up_to_the_limit_and_keeps_the_order() {
    let messages = [value("Joy", 0.5), apply(), bone("LeftLittleIntermediate", [0.0; 3], YAW), apply()];
    let bundles = osc::pack(&messages, 84);
    assert_eq!(bundles.iter().map(Vec::len).collect::<Vec<_>>(), [84, 104, 48]);
    assert_eq!(bundles.iter().flat_map(|bundle| osc::split(bundle).unwrap()).collect::<Vec<_>>(), messages);
}

#[test]
fn a_stream_can_be_split_delayed_and_repacked_without_losing_a_message() {
    let frame = osc::bundle(&[value("Joy", 0.5), value("A", 1.0), apply()]);
    let stream = Stream::new(vec![Datagram::new(0.0, frame), Datagram::new(0.0, *b"junk")]);
    let (joy, rest) = stream.partition(|text| text == "/VMC/Ext/Blend/Val Joy");
    let delayed = rest.merged(&joy.retimed(|datagram| Some(datagram.time + 1.0))).repacked(Packing::Single);
    let expected = [(0.0, value("A", 1.0)), (0.0, apply()), (0.0, b"junk".to_vec()), (1.0, value("Joy", 0.5))];
    assert_eq!(delayed.datagrams(), expected.map(|(time, bytes)| Datagram::new(time, bytes)));
    assert_eq!(stream.repacked(Packing::Single).repacked(Packing::Bundles(1200)), stream);
}

#[test]
fn a_restarted_receiver_hears_each_datagram_once_and_nothing_of_its_forerunner() {
    let loopback: SocketAddr = ([127, 0, 0, 1], 0).into();
    let (sender, mut address) = (UdpSocket::bind(loopback).unwrap(), loopback);
    for round in 0..10 {
        // Port 0 the first time, then that same port: it must be free the moment that its receiver is gone.
        let receiver = Receiver::start(address).unwrap();
        address = receiver.address();
        assert!(Receiver::start(address).unwrap_err().to_string().contains("cannot listen"));
        let bundle = osc::bundle(&[value("Joy", round.into()), apply()]);
        sender.send_to(&bundle, address).unwrap();
        assert_eq!(receiver.next(Duration::from_secs(60)).unwrap().unwrap().bytes, bundle);
        assert_eq!(receiver.next(Duration::ZERO), Ok(None));
        sender.send_to(b"never read", address).unwrap();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn what_a_full_queue_loses_is_counted() {
    let receiver = Receiver::start(([127, 0, 0, 1], 0).into()).unwrap();
    let (sender, sent) = (UdpSocket::bind("127.0.0.1:0").unwrap(), 30_000);
    (0..sent).for_each(|_| assert_eq!(sender.send_to(&[0; 1000], receiver.address()).unwrap(), 1000));
    let (heard, dropped) = (receiver.drain().count() as u64, receiver.dropped().unwrap());
    assert!(dropped > 0);
    assert_eq!(heard + dropped, sent);
}
