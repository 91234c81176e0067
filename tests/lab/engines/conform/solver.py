"""A sound spring-bone solver behind the adapter protocol, in double precision.

It is written from the text of VRMC_springBone, its two extensions and VRM 0.x, and shares no code with the lab.
`bugs.txt` plants mistakes in it by replacing pieces of its text.
"""

import json
import math
import sys
from itertools import pairwise

ZERO, IDENTITY = (0, 0, 0), (0, 0, 0, 1)
FEATURES = "vrm0 colliders extended_colliders center scale scale_radii scale_forces set_joints limits force pause"


def add(a, b):
    return (a[0] + b[0], a[1] + b[1], a[2] + b[2])


def sub(a, b):
    return (a[0] - b[0], a[1] - b[1], a[2] - b[2])


def times(a, k):
    return (a[0] * k, a[1] * k, a[2] * k)


def dot(a, b):
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a, b):
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(a):
    size = math.hypot(*a)
    return tuple(x / size for x in a) if size > 1e-12 else a


def clamp(x, least, most):
    return min(max(x, least), most)


def compose(p, q):
    return (*add(add(times(q, p[3]), times(p, q[3])), cross(p, q)), p[3] * q[3] - dot(p, q))


def inverse(q):
    return (-q[0], -q[1], -q[2], q[3])


def rotate(q, v):
    twice = times(cross(q, v), 2)
    return add(add(v, times(twice, q[3])), cross(q, twice))


def from_to(a, b):
    if dot(a, b) < -1 + 1e-12:
        return (*unit(cross(a, (0, 0, 1) if abs(a[2]) < 0.9 else (1, 0, 0))), 0)
    return unit((*cross(a, b), 1 + dot(a, b)))


class Frame:
    """Where a node is in the world."""

    def __init__(self, origin=ZERO, axes=((1, 0, 0), (0, 1, 0), (0, 0, 1)), rotation=IDENTITY):
        self.origin, self.axes, self.rotation = origin, axes, rotation

    def vector(self, v):
        x, y, z = self.axes
        return add(add(times(x, v[0]), times(y, v[1])), times(z, v[2]))

    def point(self, v):
        return add(self.origin, self.vector(v))

    def local(self, point):
        (x, y, z), v = self.axes, sub(point, self.origin)
        return times((dot(cross(y, z), v), dot(cross(z, x), v), dot(cross(x, y), v)), 1 / dot(cross(x, y), z))

    def scale(self):
        return max(math.hypot(*axis) for axis in self.axes)

    def child(self, node):
        turn, (x, y, z) = node.get("rotation", IDENTITY), node.get("scale", (1, 1, 1))
        axes = [self.vector(rotate(turn, axis)) for axis in ((x, 0, 0), (0, y, 0), (0, 0, z))]
        return Frame(self.point(node.get("translation", ZERO)), axes, compose(self.rotation, turn))


class Collider:
    def __init__(self, node, shape):
        self.node, self.kind = node, next(kind for kind in ("sphere", "capsule", "plane") if kind in shape)
        self.shape = shape[self.kind]

    def overlap(self, avatar, tail, hit_radius):
        """The direction in which the tail must go, and how far. It need not if that is negative."""
        frame, shape = avatar.world(self.node), self.shape
        start = frame.point(shape.get("offset", ZERO))
        if self.kind == "plane":
            normal = unit(rotate(frame.rotation, shape.get("normal", (0, 0, 1))))
            return normal, hit_radius - dot(sub(tail, start), normal)
        nearest = start
        if self.kind == "capsule":
            span = sub(frame.point(shape.get("tail", ZERO)), start)
            share = dot(sub(tail, start), span) / dot(span, span) if dot(span, span) > 0 else 0
            nearest = add(start, times(span, clamp(share, 0, 1)))
        radius = shape.get("radius", 0) * (frame.scale() if avatar.settings["scale_radii"] else 1)
        away, distance = unit(sub(tail, nearest)), math.dist(tail, nearest)
        if shape.get("inside"):
            return times(away, -1), distance - (radius - hit_radius)
        return away, radius + hit_radius - distance


def within(kind, limit, direction):
    x, y, z = direction
    if kind == "cone":
        tilt, compass = min(math.acos(clamp(y, -1, 1)), limit["angle"]), math.atan2(x, z)
        return (math.sin(tilt) * math.sin(compass), math.cos(tilt), math.sin(tilt) * math.cos(compass))
    most_pitch, most_yaw = (limit["angle"], 0) if kind == "hinge" else (limit["pitch"], limit["yaw"])
    pitch = clamp(math.atan2(z, y), -most_pitch, most_pitch)
    yaw = clamp(math.asin(clamp(x, -1, 1)), -most_yaw, most_yaw)
    return (math.sin(yaw), math.cos(yaw) * math.cos(pitch), math.cos(yaw) * math.sin(pitch))


class Joint:
    def __init__(self, avatar, node, child, entry, center, colliders):
        self.avatar, self.node, self.child, self.center, self.colliders = avatar, node, child, center, colliders
        self.bind = avatar.nodes[node].get("rotation", IDENTITY)
        self.axis = unit(avatar.nodes[node if child is None else child].get("translation", ZERO))
        self.stiffness = entry.get("stiffness", 1)
        self.drag = entry.get("dragForce", 0.5)
        self.gravity = entry.get("gravityPower", 0)
        self.gravity_direction = entry.get("gravityDir", (0, -1, 0))
        self.radius = entry.get("hitRadius", 0)
        self.limit = entry.get("extensions", {}).get("VRMC_springBone_limit", {}).get("limit", {})

    def shown_tail(self):
        if self.child is None:
            return self.avatar.world(self.node).point(times(self.axis, 0.07))
        return self.avatar.world(self.child).origin

    def space(self):
        return Frame() if self.center is None else self.avatar.world(self.center)

    def straighten(self):
        self.avatar.turn(self.node, self.bind)

    def rest(self):
        self.current = self.previous = self.space().local(self.shown_tail())

    def limited(self, tail, head, rest, length):
        for kind, limit in self.limit.items():
            onto_link = (1, 0, 0, 0) if self.axis[1] <= -1 else from_to((0, 1, 0), self.axis)
            frame = compose(rest, compose(onto_link, limit.get("rotation", IDENTITY)))
            direction = within(kind, limit, rotate(inverse(frame), unit(sub(tail, head))))
            tail = add(head, times(rotate(frame, direction), length))
        return tail

    def step(self, dt, force):
        avatar, space = self.avatar, self.space()
        own, parent = avatar.world(self.node), avatar.world(avatar.parents.get(self.node))
        head = own.origin
        rest = compose(parent.rotation, self.bind)
        length = math.dist(head, self.shown_tail())
        current, previous = space.point(self.current), space.point(self.previous)

        inertia = times(sub(current, previous), 1 - self.drag)
        stiffness = times(rotate(rest, self.axis), self.stiffness * dt)
        gravity = times(self.gravity_direction, self.gravity * dt)
        forces = add(add(stiffness, gravity), times(force, dt))
        tail = add(add(current, inertia), times(forces, own.scale() if avatar.settings["scale_forces"] else 1))
        tail = add(head, times(unit(sub(tail, head)), length))  # After the forces.
        tail = self.limited(tail, head, rest, length)  # Before the colliders.

        hit_radius = self.radius * (own.scale() if avatar.settings["scale_radii"] else 1)
        for collider in self.colliders:
            direction, depth = collider.overlap(avatar, tail, hit_radius)
            if depth > 0:
                tail = add(tail, times(direction, depth))
                tail = add(head, times(unit(sub(tail, head)), length))  # After a push.
                tail = self.limited(tail, head, rest, length)  # After each collider.

        self.previous, self.current = self.current, space.local(tail)
        aim = unit(rotate(inverse(rest), sub(tail, head)))
        avatar.turn(self.node, compose(self.bind, from_to(self.axis, aim)))


def pick(items, indices):
    return [items[index] for index in indices if 0 <= index < len(items)]


class Avatar:
    def __init__(self, request):
        with open(request["file"], "rb") as file:
            glb = file.read()
        gltf = json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])
        self.nodes, self.settings, self.joints = gltf["nodes"], request["settings"], []
        self.parents = {child: index for index, node in enumerate(self.nodes) for child in node.get("children", [])}
        self.root, self.frames = {}, {}
        if "VRM" in gltf["extensions"]:
            self.read_0x(gltf["extensions"]["VRM"]["secondaryAnimation"])
        else:
            self.read_1(gltf["extensions"]["VRMC_springBone"])
        self.joints.sort(key=lambda joint: self.depth(joint.node))

    def read_1(self, springs):
        colliders = []
        for entry in springs.get("colliders", []):
            shape = entry.get("extensions", {}).get("VRMC_springBone_extended_collider", entry)["shape"]
            colliders.append(Collider(entry["node"], shape))
        groups = [pick(colliders, group["colliders"]) for group in springs.get("colliderGroups", [])]
        for spring in springs["springs"]:
            listed = pick(groups, spring.get("colliderGroups", []))
            met = [collider for group in listed for collider in group if collider.node >= 0]
            entries = spring["joints"]
            for entry, after in pairwise(entries):
                self.joints.append(Joint(self, entry["node"], after["node"], entry, spring.get("center"), met))

    def read_0x(self, springs):
        def sphere(node, entry):
            offset = entry["offset"]
            return Collider(node, {"sphere": entry | {"offset": (offset["x"], offset["y"], -offset["z"])}})

        def subtree(node):
            children = self.nodes[node].get("children", [])
            self.joints.append(Joint(self, node, children[0] if children else None, settings, center, met))
            for child in children:
                subtree(child)

        groups = [[sphere(group["node"], it) for it in group["colliders"]] for group in springs["colliderGroups"]]
        for bones in springs["boneGroups"]:
            down = bones["gravityDir"]
            settings = bones | {"stiffness": bones["stiffiness"], "gravityDir": (down["x"], down["y"], down["z"])}
            center = bones["center"] if bones.get("center", -1) >= 0 else None
            met = [collider for group in pick(groups, bones["colliderGroups"]) for collider in group]
            for root in bones["bones"]:
                if root >= 0:
                    subtree(root)

    def depth(self, node):
        return 1 + self.depth(self.parents[node]) if node in self.parents else 0

    def world(self, node):
        if node not in self.frames:
            above = Frame() if node is None else self.world(self.parents.get(node))
            self.frames[node] = above.child(self.root if node is None else self.nodes[node])
        return self.frames[node]

    def forget(self, node):
        if self.frames.pop(node, None):
            for child in self.nodes[node].get("children", []):
                self.forget(child)

    def turn(self, node, rotation):
        self.nodes[node]["rotation"] = rotation
        self.forget(node)

    def pose(self, request):
        self.root, self.frames = request["root"], {}
        for change in request["nodes"]:
            self.nodes[change["node"]].update(change)
        for change in request.get("joints", []):
            for joint in self.joints:
                if joint.node == change["node"]:
                    vars(joint).update(change)

    def step(self, request):
        held = [joint.space().local(joint.shown_tail()) for joint in self.joints if request.get("paused")]
        self.pose(request)
        if request["reset"]:
            for joint in self.joints:
                joint.straighten()
            for joint in self.joints:
                joint.rest()
        elif request.get("paused"):
            for joint, before in zip(self.joints, held, strict=True):
                shift = sub(joint.space().local(joint.shown_tail()), before)
                joint.current, joint.previous = add(joint.current, shift), add(joint.previous, shift)
        elif request["dt"] > 0:
            for joint in self.joints:
                joint.step(request["dt"], request.get("force", ZERO))


def main():
    print(json.dumps({"protocol": 1, "name": "test solver", "supports": FEATURES.split()}), flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        answer = {"id": request["id"]}
        if request["op"] == "load":
            avatar, report = Avatar(request), request["report"]
        else:
            avatar.step(request)
            answer["positions"] = [avatar.world(node).origin for node in report]
            answer["rotations"] = [avatar.nodes[node].get("rotation", IDENTITY) for node in report]
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
