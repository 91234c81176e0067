-- What an engine's loader must make of a file: the defaults of VRM 1.0, and the conventions of 0.x.
local lab = require("springlab")
local harness = require("harness")
local rig, with, springs, sway = harness.rig, harness.with, harness.springs, harness.sway
local NEAR = harness.NEAR

---The patch that leaves `key` out of every joint.
local function without(key)
  return function(file)
    for _, joint in ipairs(springs(file).springs[1].joints) do
      joint[key] = nil
    end
  end
end

for _, default in ipairs {
  { "stiffness", "stiffness", "1", 0.3 },
  { "dragForce", "drag", "0.5", 0.1 },
  { "gravityPower", "gravity", "0", 1 },
  { "gravityDir", "gravity_direction", "(0, -1, 0)", { 0, 1, 0 } },
} do
  local key, setting, value, other = table.unpack(default)
  rig {
    "default " .. key,
    "a joint that gives no " .. key .. " has " .. value,
    after = "moving head",
    setup = function(on)
      local hair = with({ stiffness = 0.6, gravity = 0.5 }, { [setting] = other })
      return { hair = hair, patch = on and without(key) or nil, root = sway, frames = 8 }
    end,
  }
end

rig {
  "default hitRadius",
  "a joint that gives no hitRadius has 0",
  after = "hit radius",
  setup = function(on)
    return harness.ball(
      NEAR,
      { radius = 0.05 },
      { hair = { radius = 0.02 }, patch = on and without("hitRadius") or nil }
    )
  end,
}

rig {
  "default offset",
  "a sphere that gives no offset is at its node",
  after = "collider offset",
  setup = function(on)
    local function patch(file)
      springs(file).colliders[1].shape.sphere.offset = nil
    end
    return harness.ball(NEAR, { radius = 0.05, center = { 0.2, 0, 0 } }, { patch = on and patch or nil })
  end,
}

rig {
  "default normal",
  "a plane that gives no normal faces +Z",
  after = "extended shape",
  setup = function(on)
    local function patch(file)
      springs(file).colliders[1].extensions.VRMC_springBone_extended_collider.shape.plane.normal = nil
    end
    local plane = lab.plane { node = "holder", point = { 0, 0, 0 }, normal = { 0, 1, 0 } }
    return harness.meeting(
      { (harness.holder("holder", { 0, -0.1, 0.02 })) },
      { plane },
      { patch = on and patch or nil }
    )
  end,
}

rig {
  "whole numbers",
  "a number may be written with no decimal point",
  after = "collider offset",
  setup = function(on)
    local function patch(file)
      local joint = springs(file).springs[1].joints[1]
      joint.gravityPower, joint.gravityDir, joint.stiffness = 1, { 0, 0, 1 }, 0
      springs(file).colliders[1].shape.sphere.offset = { 0, 1, 0.0 }
    end
    return harness.ball(NEAR - { 0, 1, 0 }, { radius = 0.05 }, { patch = on and patch or nil })
  end,
}

rig {
  "unused collider",
  "a collider that is in no group acts on nothing, and keeps its number",
  after = "group choice",
  setup = function(on)
    local function patch(file)
      springs(file).colliderGroups[1].colliders = { 1 }
    end
    local function sphere(center)
      return lab.sphere { node = "body", center = center, radius = 0.05 }
    end
    return harness.meeting({}, { sphere(NEAR), sphere { 0.115, 0.025, 0.02 } }, { patch = on and patch or nil })
  end,
}

---A 0.x avatar with a swaying chain of one link and its leaf.
local function old(hair, setup)
  return with({ version = "0.x", hair = with({ stiffness = 1 }, hair), root = sway, frames = 8 }, setup)
end

---A 0.x avatar whose bone group is one node.
local function leaf(changes, setup)
  local node = with({ name = "leaf", parent = "body", at = { 0.05, 0, 0 } }, changes)
  return old({ joints = { "leaf" }, tail = { 0.07, 0, 0 } }, with({ others = { node } }, setup))
end

rig {
  "0.x leaf",
  "a node with no child swings about a tail that is 7 cm further along its own translation",
  after = { "reported rotation", "moving head" },
  setup = function(on)
    local function no_center(file)
      springs(file).boneGroups[1].center = nil
    end
    return leaf({}, { root = on and sway or {}, patch = no_center })
  end,
}

rig {
  "0.x center of -1",
  "a center of -1 means that there is none",
  after = "0.x leaf",
  setup = function(on)
    return leaf({}, { root = on and sway or {} })
  end,
}

rig {
  "0.x turned leaf",
  "a leaf's tail is in the leaf's own frame",
  after = "0.x center of -1",
  setup = function(on)
    return leaf { rotation = on and harness.OTHER_TURN or nil }
  end,
}

rig {
  "0.x chain",
  "every node below a listed bone is a joint, and aims at its first child",
  after = { "0.x center of -1", "chain" },
  setup = function(on)
    return old({ links = 2 }, { root = on and sway or {} })
  end,
}

for _, setting in ipairs {
  { "stiffiness", { stiffness = 0.3 }, "0.x spells stiffness as `stiffiness`" },
  { "dragForce", { drag = 0.8 }, "a bone group's dragForce holds for all its joints" },
  { "gravityPower", { gravity = 1 }, "a bone group's gravityPower holds for all its joints" },
} do
  rig {
    "0.x " .. setting[1],
    setting[3],
    after = "0.x chain",
    setup = function(on)
      return old(on and setting[2] or {})
    end,
  }
end

rig {
  "0.x gravityDir",
  "a bone group's gravityDir is an object of x, y and z, and is in the world as it is written",
  after = "0.x gravityPower",
  setup = function(on)
    return old { gravity = 1, gravity_direction = on and { 0.48, 0.6, -0.64 } or nil }
  end,
}

rig {
  "0.x branch",
  "a node's later children swing too, each as a chain of its own",
  after = { "0.x chain", "twist", "branch" },
  setup = function(on)
    local side = { name = "side", parent = on and "hair_0" or "body", at = { 0.02, 0, 0.04 }, stiffness = 1 }
    return old({}, { chains = { harness.chain(with(side, { direction = { 0, 0, 1 } })) } })
  end,
}

local OTHER = { name = "other", at = { 0, 0, 0.2 }, stiffness = 1 }

rig {
  "0.x bone groups",
  "each bone group has its own settings",
  after = "0.x dragForce",
  setup = function(on)
    return old({}, { chains = { harness.chain(with(OTHER, { drag = on and 0.8 or 0.4 })) } })
  end,
}

rig {
  "0.x bones",
  "every bone that a group lists starts a chain",
  after = "0.x chain",
  setup = function(on)
    local function one_group(file)
      local groups = springs(file).boneGroups
      table.insert(groups[1].bones, table.remove(groups).bones[1])
    end
    return old({}, { chains = { harness.chain(OTHER) }, patch = one_group, root = on and sway or {} })
  end,
}

rig {
  "0.x center",
  "a bone group's center holds for all its joints",
  after = "0.x chain",
  setup = function(on)
    return old { center = on and "body" or nil }
  end,
}

rig {
  "0.x collider",
  "a collider group's spheres ride on the group's node, and hitRadius is added to their radii",
  after = { "0.x chain", "hit radius", "lasting contact" },
  setup = function(on)
    return harness.ball(
      NEAR,
      { radius = 0.03 },
      { version = "0.x", hair = { stiffness = 1, radius = on and 0.02 or 0 } }
    )
  end,
}

rig {
  "0.x collider offset",
  "a sphere's offset is in Unity's axes, so its Z is negated",
  after = "0.x collider",
  setup = function(on)
    local node, point = harness.holder("holder", { 0.09, -0.1, -0.02 })
    local spheres = {
      lab.sphere { node = "holder", center = { 0, -0.1, 0 }, radius = 0.01 },
      lab.sphere { node = "holder", center = on and point(NEAR) or { 0, 0, 0 }, radius = 0.05 },
    }
    return harness.meeting({ node }, spheres, { version = "0.x", hair = { stiffness = 1 } })
  end,
}

rig {
  "0.x collider groups",
  "a bone group meets the collider groups that it lists, and no others",
  after = "0.x collider",
  setup = function(on)
    local nodes, groups = {}, {}
    for i, center in ipairs { NEAR, { 0.115, 0.025, 0.02 } } do
      nodes[i] = harness.holder("holder" .. i, center)
      groups[i] = { colliders = lab.sphere { node = "holder" .. i, center = { 0, 0, 0 }, radius = 0.05 } }
    end
    return { version = "0.x", others = nodes, groups = groups, hair = { stiffness = 1, groups = on and 1 or 0 } }
  end,
}

return harness
