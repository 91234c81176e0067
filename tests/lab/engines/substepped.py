"""The template's engine with spheres, in eight substeps a frame. With `tell`, it reports its contacts and substeps."""

import json
import math
import sys

from adapter import Engine, add, resize

SUBSTEPS = 8


class Colliding(Engine):
    def __init__(self, file):
        super().__init__(file)
        with open(file, "rb") as stream:
            glb = stream.read()
        gltf = json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])
        self.colliders, self.contacts = gltf["extensions"]["VRMC_springBone"]["colliders"], []

    def swing(self, node, rest, step):
        super().swing(node, rest, step)
        for index, collider in enumerate(self.colliders):
            center = self.nodes[collider["node"]]["translation"]
            reach = collider["shape"]["sphere"]["radius"] + node["joint"]["hitRadius"]
            if math.dist(node["now"], center) < reach:
                node["now"] = add(center, resize(add(node["now"], center, -1), reach))
                self.contacts.append({"node": node["joint"]["node"], "collider": index})

    def step(self, request):
        self.contacts = []
        for left in range(1 if request["reset"] else SUBSTEPS, 0, -1):
            for pose in request["nodes"]:
                node = self.nodes[pose["node"]]
                node["translation"] = add(
                    node["translation"], add(pose["translation"], node["translation"], -1), 1 / left
                )
            for top in self.top:
                self.update(self.nodes[top], [0, 0, 0], [0, 0, 0, 1], request | {"dt": request["dt"] / SUBSTEPS})


print(json.dumps({"protocol": 1, "name": "substepped", "supports": ["colliders"]}), flush=True)
for line in sys.stdin.buffer:
    request = json.loads(line)
    answer = {"id": request["id"]}
    if request["op"] == "load":
        engine, report = Colliding(request["file"]), request["report"]
    else:
        engine.step(request)
        answer["positions"] = [engine.nodes[node]["world"] for node in report]
        answer["rotations"] = [engine.nodes[node]["rotation"] for node in report]
        if "tell" in sys.argv:
            answer |= {"contacts": engine.contacts, "substeps": SUBSTEPS, "substep_s": request["dt"] / SUBSTEPS}
    print(json.dumps(answer), flush=True)
