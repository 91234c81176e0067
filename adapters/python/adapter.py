"""A springlab adapter around a toy engine. Put yours in its place, then run `springlab engine test adapter.py`."""

import json
import math
import sys
from typing import Any

Json = dict[str, Any]
Vector = list[float]  # Also a quaternion, as x, y, z, w.


def add(a: Vector, b: Vector, times: float = 1) -> Vector:
    return [x + y * times for x, y in zip(a, b, strict=True)]


def resize(a: Vector, length: float) -> Vector:
    return [x * length / (math.hypot(*a) or 1) for x in a]


def multiply(p: Vector, q: Vector) -> Vector:
    xyz = [p[3] * q[i] + p[i] * q[3] + p[j] * q[k] - p[k] * q[j] for i, j, k in ((0, 1, 2), (1, 2, 0), (2, 0, 1))]
    return [*xyz, p[3] * q[3] - p[0] * q[0] - p[1] * q[1] - p[2] * q[2]]


def rotate(q: Vector, v: Vector) -> Vector:
    return multiply(multiply(q, [*v, 0]), [-q[0], -q[1], -q[2], q[3]])[:3]


class Engine:
    """VRMC_springBone with none of the optional features."""

    def __init__(self, file: str) -> None:
        with open(file.encode(), "rb") as stream:  # As bytes, the path does not depend on the locale.
            glb = stream.read()
        gltf = json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])
        self.nodes = [{"translation": [0, 0, 0], "rotation": [0, 0, 0, 1]} | node for node in gltf["nodes"]]
        self.top = gltf["scenes"][0]["nodes"]
        for spring in gltf["extensions"].get("VRMC_springBone", {}).get("springs", []):
            for joint, tail in zip(spring["joints"], spring["joints"][1:], strict=False):
                node = self.nodes[joint["node"]]
                node |= {"joint": joint, "rest": node["rotation"], "tail": self.nodes[tail["node"]]}

    def update(self, node: Json, at: Vector, turn: Vector, step: Json) -> None:
        """Updates `node` and all below it, under a parent with this world position and rotation."""
        node["world"] = add(at, rotate(turn, node["translation"]))
        if "joint" in node and (step["reset"] or step["dt"] > 0):
            self.swing(node, multiply(turn, node["rest"]), step)
        for child in node.get("children", []):
            self.update(self.nodes[child], node["world"], multiply(turn, node["rotation"]), step)

    def reach(self, node: Json, tail: Json) -> Vector:
        """Where `tail` is in the frame of `node`, past any nodes between; empty if it is not below."""
        for child in (self.nodes[index] for index in node.get("children", [])):
            if below := [0.0, 0.0, 0.0] if child is tail else self.reach(child, tail):
                return add(child["translation"], rotate(child["rotation"], below))
        return []

    def swing(self, node: Json, rest: Vector, step: Json) -> None:
        head, joint, bone = node["world"], node["joint"], self.reach(node, node["tail"])
        if step["reset"]:
            node["now"] = node["before"] = add(head, rotate(rest, bone))
        tail = add(node["now"], add(node["now"], node["before"], -1), 1 - joint.get("dragForce", 0.5))
        tail = add(tail, resize(rotate(rest, bone), joint.get("stiffness", 1)), step["dt"])
        tail = add(tail, joint.get("gravityDir", [0, -1, 0]), joint.get("gravityPower", 0) * step["dt"])
        reach = resize(add(tail, head, -1), math.hypot(*bone))
        node["before"], node["now"] = node["now"], add(head, reach)
        aim = resize(rotate([-rest[0], -rest[1], -rest[2], rest[3]], reach), 1)
        arc = add([0, 0, 0, 1], multiply([*aim, 0], [*resize(bone, 1), 0]), -1)
        if math.hypot(*arc) < 1e-9:  # A half turn, about any axis across the link.
            arc = [bone[1], -bone[0], 0, 0] if any(bone[:2]) else [1, 0, 0, 0]
        node["rotation"] = multiply(node["rest"], resize(arc, 1))


def main() -> None:
    print(json.dumps({"protocol": 1, "name": "toy 1.0", "supports": []}), flush=True)
    for line in sys.stdin.buffer:  # `json` reads bytes as UTF-8, whatever the locale.
        request = json.loads(line)
        answer = {"id": request["id"]}
        if request["op"] == "load":
            engine, report = Engine(request["file"]), request["report"]
        else:
            for pose in request["nodes"]:
                engine.nodes[pose["node"]] |= pose
            for top in engine.top:
                engine.update(engine.nodes[top], request["root"]["translation"], request["root"]["rotation"], request)
            answer["positions"] = [engine.nodes[node]["world"] for node in report]
            answer["rotations"] = [engine.nodes[node]["rotation"] for node in report]
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
