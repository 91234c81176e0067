//! `vmc record` and `vmc play` on loopback, against python-osc and under load.

use crate::support::{Sandbox, Started, needs, repo};
use glam::DVec3;
use serde_json::{Value, json};
use springlab::internals::{Message, Placement};
use springlab::trajectory::{Axes, Trajectory};
use std::net::{SocketAddr, UdpSocket};
use std::process::Command;
use std::time::{Duration, Instant};
#[cfg(unix)]
use {
    crate::support::{Ended, shared},
    springlab::internals::osc,
};

fn recorder(sandbox: &Sandbox, port: u16, seconds: &str) -> (Started, SocketAddr) {
    let args = ["vmc", "record", "--port", &port.to_string(), "--seconds", seconds, "--out", "take.vmcrec"];
    let recorder = Started::new(sandbox.command().args(args).args(["--rotations", "normalised"]));
    let port = recorder.first_line.strip_prefix("listening on 127.0.0.1:").unwrap().parse().unwrap();
    (recorder, ([127, 0, 0, 1], port).into())
}

fn python_osc() -> Command {
    needs(
        "python-osc",
        Command::new("python3").args(["-c", "import pythonosc"]).output().is_ok_and(|it| it.status.success()),
    );
    let mut command = Command::new("python3");
    command.arg(repo("tests/lab/devices/osc_client.py"));
    command
}

/// From a new source port.
fn send(to: SocketAddr, datagram: &[u8]) {
    UdpSocket::bind("127.0.0.1:0").unwrap().send_to(datagram, to).unwrap();
}

fn head() -> Vec<u8> {
    Message::Bone("Head".into(), Placement::default()).bytes()
}

fn inspect(sandbox: &Sandbox) -> Value {
    serde_json::from_str(&sandbox.run(["inspect", "take.vmcrec", "--json"]).exits(0).text).unwrap()
}

/// Replays a recording, and gives the line with the digest and the humanoid's last pose.
fn replay(sandbox: &Sandbox, avatar: &str, file: &str, frames: &str) -> (String, impl Fn(&str) -> DVec3 + use<>) {
    let args = ["simulate", avatar, "--drive", file, "--frames", frames, "--backend", "scalar", "--humanoid"];
    let ended = sandbox.run(args.into_iter().chain(["--dump-bones", "bones.parquet", "--dump-bones-filter", "human:"]));
    let digest = ended.exits(0).text.lines().find(|line| line.starts_with("digest")).unwrap().to_owned();
    let run = Trajectory::read(&sandbox.path("bones.parquet"), Axes::Gltf).unwrap();
    (digest, move |bone| {
        run.world[run.sample(run.frames.len() - 1, run.bone(&format!("human:{bone}")).unwrap())].as_dvec3()
    })
}

#[test]
#[cfg(unix)]
#[ignore = "needs corpus, python-osc"]
fn a_dance_from_python_osc_moves_a_0x_and_a_10_avatar_as_the_capture_says() {
    let (mut python, bvh, avatars) = (python_osc(), shared("mocap/cmu_05_20.bvh"), shared("corpus/avatars"));
    let sandbox = Sandbox::new();
    let (mut recorder, address) = self::recorder(&sandbox, 0, "600");
    let sent = Ended::of(python.arg("send").arg(bvh).arg(address.port().to_string())).exits(0);
    let sent: Value = serde_json::from_str(&sent.text).unwrap();
    recorder.interrupt().exits(0).says("recorded 548 datagrams");
    let summary = inspect(&sandbox);
    assert_eq!(
        (&summary["datagrams"], &summary["outcomes"]),
        (&sent["datagrams"], &json!({ "applied": { "": 548 * 22 } }))
    );

    let frames = ((summary["seconds"].as_f64().unwrap() * 60.0) as u32 + 2).to_string();
    let expected = |key: &str| serde_json::from_value::<DVec3>(sent["last"][key].clone()).unwrap();
    // The second has the first one's skeleton, as VRM 1.0 and with arbitrary rest rotations.
    let [old, new, _] = ["churro.vrm", "derived_v1_dressed.vrm", "constraint_twist.vrm"].map(|name| {
        let avatar = avatars.join(name).display().to_string();
        let (digest, at) = replay(&sandbox, &avatar, "take.vmcrec", &frames);
        assert_eq!(digest, replay(&sandbox, &avatar, "take.vmcrec", &frames).0);
        let degrees = |from, to, key| (at(to) - at(from)).angle_between(expected(key)).to_degrees();
        let off = [degrees("rightUpperLeg", "leftUpperLeg", "left"), degrees("leftLowerArm", "leftHand", "forearm")];
        println!(
            "{name}: hips off by {:.1e} m, directions by {off:.2?} degrees",
            at("hips").distance(expected("hips"))
        );
        assert!(at("hips").distance(expected("hips")) < 1e-5, "{name}");
        assert!(off.iter().all(|&degrees| degrees < 0.5), "{name}: {off:?}");
        at
    });
    for bone in ["head", "leftHand", "rightHand", "leftFoot", "rightFoot"] {
        println!("{bone}: {:.1e} m apart", old(bone).distance(new(bone)));
        assert!(old(bone).distance(new(bone)) < 1e-4, "{bone}");
    }
}

#[test]
#[ignore = "needs python-osc"]
fn python_osc_parses_the_pose_that_play_sends() {
    let mut python = python_osc();
    let (sandbox, mut listener) = (Sandbox::new(), Started::new(python.arg("listen")));
    sandbox.write(
        "wave.lua",
        r#"local lab = require("springlab")
        lab.scenario("wave", function()
          lab.simulate { avatar = "builtin:mannequin", frames = 2, root = { position = { 1, 0, 2 } },
            nodes = { leftUpperArm = { yaw = -90 } }, expressions = { happy = function(t) return t == 0 and 0.5 or 0 end } }
        end)"#,
    );
    let to = format!("127.0.0.1:{}", listener.first_line);
    sandbox.run(["vmc", "play", "wave.lua", "--to", &to]).exits(0).says("sent 12 datagrams");
    send(to.parse().unwrap(), b"end");
    let heard: Vec<Value> =
        listener.finish().exits(0).text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(heard.iter().all(|datagram| datagram["bytes"].as_u64().unwrap() <= 1200));
    let messages: Vec<&Value> = heard.iter().flat_map(|datagram| datagram["messages"].as_array().unwrap()).collect();
    let numbers = |name: &str| -> Vec<Vec<f64>> {
        let named = messages.iter().filter(|message| message[1] == name);
        named
            .map(|message| {
                message.as_array().unwrap()[2..].iter().map(|it| (it.as_f64().unwrap() * 1e4).round() / 1e4).collect()
            })
            .collect()
    };
    let half = (std::f64::consts::FRAC_1_SQRT_2 * 1e4).round() / 1e4;
    assert_eq!(messages.len(), 3 * (55 + 5));
    assert_eq!(numbers("root"), [[-1.0, 0.0, 2.0, 0.0, 0.0, 0.0, 1.0]; 3]);
    assert_eq!(numbers("LeftUpperArm"), [[-0.13, 0.0, 0.0, 0.0, half, 0.0, half]; 3]);
    assert_eq!(numbers("Joy"), [[0.5], [0.0], [0.0]]);
    assert_eq!(messages.last(), Some(&&json!(["/VMC/Ext/Blend/Apply"])));
}

#[test]
#[cfg(unix)]
fn a_flood_from_changing_ports_is_recorded_or_counted_to_the_last_datagram() {
    let sandbox = Sandbox::new();
    let (mut recorder, address) = self::recorder(&sandbox, 0, "600");
    let not_finite = Message::Value("Joy".into(), f64::NAN).bytes();
    let deep = (0..9).fold(head(), |inner, _| osc::bundle(&[inner]));
    [&head()[..30], &deep, &not_finite].into_iter().for_each(|bad| send(address, bad));
    (0..50_000).for_each(|_| send(address, &head()));
    recorder.interrupt().exits(0).says("bundles nested too deeply (1), truncated (1)").says("1 non_finite");
    let summary = inspect(&sandbox);
    assert_eq!(summary["datagrams"].as_u64().unwrap() + summary["lost"].as_u64().unwrap(), 50_003);
}

#[test]
fn a_killed_recorder_leaves_what_it_had_and_its_port_works_again() {
    let sandbox = Sandbox::new();
    let (recorder, address) = self::recorder(&sandbox, 0, "600");
    let args = ["vmc", "record", "--port", &address.port().to_string(), "--seconds", "1", "--out", "take.vmcrec"];
    (0..3).for_each(|_| send(address, &head()));
    let waiting = Instant::now();
    while inspect(&sandbox)["datagrams"] != 3 {
        assert!(waiting.elapsed() < Duration::from_secs(120), "nothing reaches the file while it is being recorded");
    }
    sandbox.run(args).exits(2).says("cannot listen on 127.0.0.1:");
    drop(recorder);
    sandbox.run(["inspect", "take.vmcrec"]).exits(0).says("3 in").says("cut short");

    sandbox.run(args).exits(2).says("this is a recording");
    std::fs::remove_file(sandbox.path("take.vmcrec")).unwrap();
    let (mut again, _) = self::recorder(&sandbox, address.port(), "0.1");
    again.finish().exits(0).says("recorded 0 datagrams");
    assert_eq!(inspect(&sandbox)["warnings"], json!([]));
}

#[test]
fn a_clip_and_a_trajectory_give_the_same_pose_through_a_recording() {
    let sandbox = Sandbox::new();
    let (_, direct) = replay(&sandbox, "builtin:mannequin", "builtin:walk", "20");
    sandbox.run(["vmc", "play", "bones.parquet", "--out", "run.vmcrec"]).exits(2).says("--avatar");
    sandbox.run(["vmc", "play", "bones.parquet", "--avatar", "builtin:mannequin", "--out", "run.vmcrec"]).exits(0);
    sandbox.run(["vmc", "play", "builtin:walk", "--out", "歩く 1.DAT"]).exits(0);
    for file in ["run.vmcrec", "歩く 1.DAT"] {
        let (_, replayed) = replay(&sandbox, "builtin:mannequin", file, "20");
        for bone in ["hips", "leftIndexDistal", "rightToes"] {
            assert!(replayed(bone).distance(direct(bone)) < 1e-5, "{file}: {bone}");
        }
    }
}
