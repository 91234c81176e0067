"""A VMC sender and receiver made with python-osc, which share no code with springlab. Both stay on loopback.

osc_client.py send FILE.bvh PORT   sends the CMU motion capture in real time, at 60 frames a second
osc_client.py listen               prints its port and, once it is sent `end`, each datagram as JSON
"""

import json
import math
import socket
import sys
import time
from pathlib import Path

from pythonosc import osc_bundle_builder, osc_message_builder, osc_packet, udp_client

Quaternion = tuple[float, float, float, float]

METRES_PER_UNIT = 0.0564
TRUNK = {"Hips": "Hips", "LowerBack": "Spine", "Spine": "Chest", "Spine1": "UpperChest", "Neck": "Neck", "Head": "Head"}
LIMBS = {
    "Shoulder": "Shoulder",
    "Arm": "UpperArm",
    "ForeArm": "LowerArm",
    "Hand": "Hand",
    "UpLeg": "UpperLeg",
    "Leg": "LowerLeg",
    "Foot": "Foot",
    "ToeBase": "Toes",
}
BONES = TRUNK | {side + cmu: side + vmc for side in ("Left", "Right") for cmu, vmc in LIMBS.items()}
IDENTITY: Quaternion = (0.0, 0.0, 0.0, 1.0)


def times(a: Quaternion, b: Quaternion) -> Quaternion:
    return (
        a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
        a[3] * b[1] - a[0] * b[2] + a[1] * b[3] + a[2] * b[0],
        a[3] * b[2] + a[0] * b[1] - a[1] * b[0] + a[2] * b[3],
        a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
    )


def inverse(q: Quaternion) -> Quaternion:
    return (-q[0], -q[1], -q[2], q[3])


def read_bvh(path: str) -> tuple[dict[str, str], list[list[float]]]:
    """Each joint's parent, in the order of the channels, and the frames."""
    header, motion = Path(path).read_text().split("MOTION")
    parents: dict[str, str] = {}
    open_joints, name = [""], ""
    words = iter(header.split())
    for word in words:
        if word in ("ROOT", "JOINT"):
            name = next(words)
            parents[name] = open_joints[-1]
        elif word == "{":
            open_joints.append(name)
        elif word == "}":
            open_joints.pop()
    rows = motion.strip().splitlines()[2:]
    return parents, [[float(number) for number in row.split()] for row in rows if row.strip()]


def world_rotations(parents: dict[str, str], frame: list[float]) -> dict[str, Quaternion]:
    world = {"": IDENTITY}
    for index, (joint, parent) in enumerate(parents.items()):
        z, y, x = (math.radians(degrees) / 2 for degrees in frame[3 + 3 * index : 6 + 3 * index])
        about_z_y = times((0, 0, math.sin(z), math.cos(z)), (0, math.sin(y), 0, math.cos(y)))
        world[joint] = times(world[parent], times(about_z_y, (math.sin(x), 0, 0, math.cos(x))))
    return world


def send(path: str, port: int) -> None:
    parents, frames = read_bvh(path)
    t_pose, client = world_rotations(parents, frames[0]), udp_client.UDPClient("127.0.0.1", port)
    started, sent = time.monotonic(), 0
    for frame in frames[1::2]:
        world = world_rotations(parents, frame)
        change = {joint: times(world[joint], inverse(t_pose[joint])) for joint in world}
        bundle = osc_bundle_builder.OscBundleBuilder(osc_bundle_builder.IMMEDIATELY)
        for joint, bone in BONES.items():
            above = parents[joint]
            while above and above not in BONES:
                above = parents[above]
            x, y, z, w = times(inverse(change[above]), change[joint])
            at = [METRES_PER_UNIT * part if joint == "Hips" else 0.0 for part in frame[:3]]
            message = osc_message_builder.OscMessageBuilder("/VMC/Ext/Bone/Pos")
            for argument in (bone, -at[0], at[1], at[2], x, -y, -z, w):
                message.add_arg(argument)
            bundle.add_content(message.build())
        time.sleep(max(0.0, started + sent / 60 - time.monotonic()))
        client.send(bundle.build())
        sent += 1
    print(json.dumps({"datagrams": sent, "last": last_pose(parents, frames[0], frames[1::2][-1])}))


def last_pose(parents: dict[str, str], t_pose: list[float], frame: list[float]) -> dict[str, list[float]]:
    """Where the capture itself has the hips, and which way they and the left forearm point."""
    start, end = world_rotations(parents, t_pose), world_rotations(parents, frame)

    def turned(joint: str, direction: Quaternion) -> list[float]:
        change = times(end[joint], inverse(start[joint]))
        return list(times(times(change, direction), inverse(change))[:3])

    hips = [METRES_PER_UNIT * part for part in frame[:3]]
    return {"hips": hips, "left": turned("Hips", (1, 0, 0, 0)), "forearm": turned("LeftForeArm", (1, 0, 0, 0))}


def listen() -> None:
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as receiver:
        receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4 << 20)
        receiver.bind(("127.0.0.1", 0))
        receiver.settimeout(120)
        print(receiver.getsockname()[1], flush=True)
        datagrams = list(iter(lambda: receiver.recv(65536), b"end"))
    for datagram in datagrams:
        messages = [timed.message for timed in osc_packet.OscPacket(datagram).messages]
        print(json.dumps({"bytes": len(datagram), "messages": [[it.address, *it.params] for it in messages]}))


if __name__ == "__main__":
    if sys.argv[1] == "send":
        send(sys.argv[2], int(sys.argv[3]))
    else:
        listen()
