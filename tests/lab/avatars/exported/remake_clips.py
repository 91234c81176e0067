"""Makes run.glb and run.fbx: the built-in run on a skinned armature with Mixamo's names, as Blender exports it.

With Blender's Python module (`pip install bpy`), from this folder:

    springlab export builtin:run --out /tmp/run.vrma
    python remake_clips.py /tmp/run.vrma run
"""

import sys

import bpy

FPS = 20
TRUNK = {"hips": "Hips", "spine": "Spine", "chest": "Spine1", "upperChest": "Spine2", "neck": "Neck", "head": "Head"}
LEG = {"UpperLeg": "UpLeg", "LowerLeg": "Leg", "Foot": "Foot", "Toes": "ToeBase"}
ARM = {"Shoulder": "Shoulder", "UpperArm": "Arm", "LowerArm": "ForeArm", "Hand": "Hand"}
LIMBS = [
    {side.lower() + bone: side + name for bone, name in limb.items()}
    for side in ("Left", "Right")
    for limb in (LEG, ARM)
]
NAMES = {bone: "mixamorig:" + name for chain in [TRUNK, *LIMBS] for bone, name in chain.items()}

source, stem = sys.argv[1:]
bpy.ops.wm.read_factory_settings(use_empty=True)
scene = bpy.context.scene
scene.render.fps = FPS
bpy.ops.import_scene.gltf(filepath=source)
nodes = dict(bpy.data.objects.items())
scene.frame_start, scene.frame_end = 0, round(max(action.frame_range[1] for action in bpy.data.actions))

# The clip's nodes rest with no rotation, so their offsets add up to the T-pose.
armature = bpy.data.objects.new("Armature", bpy.data.armatures.new("Armature"))
scene.collection.objects.link(armature)
bpy.context.view_layer.objects.active = armature
bpy.ops.object.mode_set(mode="EDIT")
bones = armature.data.edit_bones
for chain in [TRUNK, *LIMBS]:
    for bone in chain:
        new, parent = bones.new(NAMES[bone]), nodes[bone].parent
        new.parent = bones[NAMES[parent.name]] if parent else None
        new.head = new.parent.head + nodes[bone].location if parent else (0, 0, 1)
        new.tail = new.head + (nodes[bone].location if parent else nodes["spine"].location)
    for bone, following in zip(chain, list(chain)[1:], strict=False):
        bones[NAMES[bone]].tail = bones[NAMES[following]].head
bpy.ops.object.mode_set(mode="OBJECT")

for frame in range(scene.frame_end + 1):
    scene.frame_set(frame)
    for bone, name in NAMES.items():
        posed, rest = armature.pose.bones[name], armature.data.bones[name].matrix_local.to_quaternion()
        posed.rotation_quaternion = rest.inverted() @ nodes[bone].rotation_quaternion @ rest
        posed.keyframe_insert("rotation_quaternion")
        if not posed.parent:
            posed.location = rest.inverted() @ (nodes[bone].location - posed.bone.head_local)
            posed.keyframe_insert("location")
for node in nodes.values():
    bpy.data.objects.remove(node)

# An FBX file has a bind pose only if it has a skin.
skin = bpy.data.objects.new("Skin", bpy.data.meshes.new("Skin"))
skin.data.from_pydata([(0, 0, 1), (0.1, 0, 1), (0, 0, 1.1)], [], [(0, 1, 2)])
scene.collection.objects.link(skin)
skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = armature
skin.vertex_groups.new(name=NAMES["hips"]).add([0, 1, 2], 1, "REPLACE")

bpy.ops.export_scene.gltf(filepath=stem + ".glb", export_animation_mode="ACTIVE_ACTIONS")
bpy.ops.export_scene.fbx(filepath=stem + ".fbx", bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False)
