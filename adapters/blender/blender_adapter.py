"""Runs springlab's plans in the VRM add-on for Blender, with no display. docs/engines.md describes the protocol."""

import json
import os
import struct
import sys
import traceback
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy  # type: ignore[import-not-found]
from mathutils import Matrix, Quaternion, Vector  # type: ignore[import-not-found]

Json = dict[str, Any]

SUPPORTS = ["colliders", "extended_colliders", "center", "scale", "set_joints", "limits"]
# Blender's world is Z-up, and glTF's is Y-up.
TO_BLENDER = Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))
TO_GLTF = TO_BLENDER.transposed()


def matrix_of(pose: Json) -> Any:
    x, y, z, w = pose["rotation"]
    return Matrix.LocRotScale(Vector(pose["translation"]), Quaternion((w, x, y, z)), Vector(pose["scale"]))


def bind_pose(node: Json) -> Json:
    if "matrix" not in node:
        return {"translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]} | node
    columns = [node["matrix"][start : start + 4] for start in range(0, 16, 4)]
    translation, (w, x, y, z), scale = Matrix(columns).transposed().decompose()
    return {"translation": translation, "rotation": [x, y, z, w], "scale": scale}


def skeleton_of(file: str) -> Json:
    """The file's nodes and VRM extensions, arranged so that each node becomes a bone named after its index.

    The add-on makes bones only of the tree that holds the hips, and stops at meshes. So the meshes go, and the scene
    gets a single root. Constraints go too, as the poses that arrive include their work, and so do the other humanoid
    bones, which play no part in the springs and take the add-on seconds to load.
    """
    with open(file.encode(), "rb") as stream:
        glb = stream.read()
    gltf = json.loads(glb[20 : 20 + int.from_bytes(glb[12:16], "little")])
    kept = ("children", "translation", "rotation", "scale", "matrix")
    nodes = [{key: node[key] for key in kept if key in node} for node in gltf["nodes"]]
    children = {child for node in nodes for child in node.get("children", [])}
    nodes.append({"children": [index for index in range(len(nodes)) if index not in children]})
    vrm = gltf["extensions"]["VRMC_vrm"]
    vrm["humanoid"] = {"humanBones": {"hips": vrm["humanoid"]["humanBones"]["hips"]}}
    return {
        "asset": gltf["asset"],
        "scene": 0,
        "scenes": [{"nodes": [len(nodes) - 1]}],
        "nodes": [node | {"name": str(index)} for index, node in enumerate(nodes)],
        "extensions": {name: it for name, it in gltf["extensions"].items() if name.startswith("VRMC_")},
    }


def import_armature(gltf: Json) -> Any:
    """Empties Blender, and imports `gltf` through the add-on."""
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.collections])
    bpy.data.batch_remove([*bpy.data.armatures, *bpy.data.actions, *bpy.data.meshes, *bpy.data.texts])
    text = json.dumps(gltf).encode()
    text += b" " * (-len(text) % 4)
    with TemporaryDirectory() as folder:
        file = Path(folder, "skeleton.vrm")
        file.write_bytes(struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text)
        bpy.ops.import_scene.vrm(filepath=str(file))
    armature = next((it for it in bpy.data.objects if it.type == "ARMATURE"), None)
    if armature is None:
        raise ValueError("the add-on made no armature of this file")
    bpy.context.view_layer.update()
    return armature


class Bone:
    """A node as a pose bone, which Blender gives other axes and a rest pose with no scale."""

    def __init__(self, armature: Any, node: Json, parent: "Bone | None") -> None:
        self.bone, self.pose = armature.pose.bones[node["name"]], bind_pose(node)
        self.bone.rotation_mode = "QUATERNION"
        self.bind_rotation = self.bone.rotation_quaternion.copy()
        self.bind_world: Any = (parent.bind_world if parent else TO_BLENDER) @ matrix_of(self.pose)
        # The bone's axes in the node's frame.
        self.axes: Any = (self.bind_world.inverted_safe() @ armature.matrix_world @ self.bone.matrix).to_3x3().to_4x4()
        rest = self.bone.bone.matrix_local
        # Where the bone rests, in the frame of its node's parent.
        self.rest = parent.axes @ parent.bone.bone.matrix_local.inverted() @ rest if parent else TO_GLTF @ rest

    def place(self, pose: Json) -> None:
        self.pose |= pose
        basis = self.rest.inverted_safe() @ matrix_of(self.pose) @ self.axes
        self.bone.location, rotation, self.bone.scale = basis.decompose()
        if "rotation" in pose:
            self.bone.rotation_quaternion = rotation

    def rotation(self) -> list[float]:
        local = self.rest @ self.bone.matrix_basis @ self.axes.inverted_safe()
        unscaled = local @ Matrix.Diagonal([*self.pose["scale"], 1]).inverted_safe()
        w, x, y, z = unscaled.to_quaternion()
        return [x, y, z, w]


class Avatar:
    def __init__(self, file: str, report: list[int]) -> None:
        gltf = skeleton_of(file)
        self.armature, self.report = import_armature(gltf), report
        self.bind_matrix = self.armature.matrix_world.copy()
        self.bones: dict[int, Bone] = {}
        waiting: list[tuple[int, Bone | None]] = [(len(gltf["nodes"]) - 1, None)]
        for index, parent in waiting:
            self.bones[index] = Bone(self.armature, gltf["nodes"][index], parent)
            waiting += [(child, self.bones[index]) for child in gltf["nodes"][index].get("children", [])]
        extension = self.armature.data.vrm_addon_extension.spring_bone1
        extension.enable_animation = True
        self.springs = extension.springs

    def position(self, bone_name: str) -> Any:
        return self.armature.matrix_world @ self.armature.pose.bones[bone_name].head

    def set_joint(self, new: Json) -> None:
        for joint in (it for spring in self.springs for it in spring.joints if it.node.bone_name == str(new["node"])):
            joint.stiffness, joint.drag_force, joint.hit_radius = new["stiffness"], new["drag"], new["radius"]
            joint.gravity_power, joint.gravity_dir = new["gravity"], TO_BLENDER @ Vector(new["gravity_direction"])

    def reset(self) -> None:
        """The add-on's own reset leaves the bones bent, and takes the tails from the pose of the next step."""
        for spring in self.springs:
            for name in filter(None, (joint.node.bone_name for joint in spring.joints[:-1])):
                self.bones[int(name)].bone.rotation_quaternion = self.bones[int(name)].bind_rotation
        bpy.context.view_layer.update()
        for spring in self.springs:
            if spring.center.bone_name:
                spring.animation_state.previous_center_world_translation = self.position(spring.center.bone_name)
            for joint in (joint for joint in spring.joints if joint.node.bone_name):
                state = joint.animation_state
                state.previous_world_translation = state.current_world_translation = self.position(joint.node.bone_name)
                state.initialized_as_tail = True

    def step(self, request: Json) -> Json:
        self.armature.matrix_world = TO_BLENDER @ matrix_of(request["root"]) @ TO_GLTF @ self.bind_matrix
        for pose in request["nodes"]:
            self.bones[pose["node"]].place(pose)
        for joint in request.get("joints", []):
            self.set_joint(joint)
        if request["reset"]:
            self.reset()
        elif request["dt"] > 0:
            bpy.context.view_layer.update()
            bpy.ops.vrm.update_spring_bone1_animation(delta_time=request["dt"])
        bpy.context.view_layer.update()
        return {
            "positions": [list(TO_GLTF @ self.position(str(node))) for node in self.report],
            "rotations": [self.bones[node].rotation() for node in self.report],
            "substeps": int(not request["reset"] and request["dt"] > 0),
        }


def main() -> None:
    # Blender logs to stdout, so the protocol gets a copy of that descriptor, and the logs go to stderr.
    protocol = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.preferences.addon_enable(module="io_scene_vrm")
    name = f"Blender {version('bpy')} with the VRM add-on {version('bpy-vrm-format')}"
    print(json.dumps({"protocol": 1, "name": name, "supports": SUPPORTS}), file=protocol, flush=True)
    for line in sys.stdin.buffer:
        request = json.loads(line)
        answer = {"id": request["id"]}
        try:
            if request["op"] == "load":
                avatar = Avatar(request["file"], request["report"])
            else:
                answer |= avatar.step(request)
        except Exception as error:  # noqa: BLE001 (whatever the add-on raises is the engine's failure)
            traceback.print_exc()
            answer["error"] = repr(error)
        print(json.dumps(answer), file=protocol, flush=True)


if __name__ == "__main__":
    main()
