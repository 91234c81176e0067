-- Scale stretches links and offsets. It changes neither forces nor radii, unless a setting asks for that.
local lab = require("springlab")
local harness = require("harness")
local rig, holder, meeting, ball = harness.rig, harness.holder, harness.meeting, harness.ball
local NEAR = harness.NEAR

local DOUBLE, AWAY = { scale = { 2, 2, 2 } }, lab.vector(0.05, -0.2, 0.1)

rig {
  "scaled link",
  "a link under a scaled root is longer by that scale, from the start and in every step",
  after = "moving head",
  setup = function(on)
    local function root(t)
      return { position = harness.sway(t).position, scale = on and 2.5 or 1 }
    end
    return { root = root, frames = 6 }
  end,
}

rig {
  "forces under scale",
  "neither gravity nor stiffness grows with the scale",
  after = "scaled link",
  setup = function(on)
    return { hair = { gravity = on and 1.5 or 0, stiffness = 1 }, root = { scale = 2.5 }, frames = 6 }
  end,
}

local SWINGING = { links = 2, gravity = 1, stiffness = 0.7 }

rig {
  "scaled parent",
  "a scale on a node above the chain counts too",
  after = "forces under scale",
  setup = function(on)
    return { body = { scale = on and 0.4 or 1, rotation = harness.TURN }, hair = SWINGING, frames = 6 }
  end,
}

rig {
  "scaled joint",
  "a joint's own scale lengthens its link, and that of its tail's node does not",
  after = "scaled parent",
  setup = function(on)
    local others = {
      { name = "a", parent = "body", scale = on and 1.8 or 1 },
      { name = "b", parent = "a", at = { 0.06, 0, 0 }, scale = on and 0.5 or 1 },
    }
    return { others = others, hair = { joints = { "a", "b" }, gravity = 1.5, stiffness = 0.7 }, frames = 6 }
  end,
}

rig {
  "changing scale",
  "a link's length follows a scale that changes in mid-run",
  after = "scaled parent",
  setup = function(on)
    local function growing(t)
      return { scale = 1 + 10 * t }
    end
    return { hair = { gravity = 1.5, stiffness = 0.7 }, nodes = on and { body = growing } or nil, frames = 8 }
  end,
}

rig {
  "collider radius under scale",
  "a collider's radius does not grow with its node's scale",
  after = "sphere",
  setup = function(on)
    local sphere = lab.sphere { node = "holder", center = { 0, 0, 0 }, radius = on and 0.045 or 0.09 }
    return meeting({ (holder("holder", NEAR, DOUBLE)) }, { sphere })
  end,
}

rig {
  "hit radius under scale",
  "a joint's hit radius does not grow with its scale",
  after = "scaled parent",
  setup = function(on)
    return ball(NEAR, { radius = 0.03 }, { body = DOUBLE, hair = { length = 0.05, radius = on and 0.02 or 0.04 } })
  end,
}

rig {
  "offset under scale",
  "a collider's offset is stretched by its node's scale, axis by axis",
  after = { "collider radius under scale", "turned collider" },
  setup = function(on)
    local node, point = holder("holder", AWAY, { scale = { 0.5, 1, 0.8 }, rotation = harness.TURN })
    return meeting({ node }, { lab.sphere { node = "holder", center = point(on and NEAR or AWAY), radius = 0.05 } })
  end,
}

rig {
  "capsule under scale",
  "a capsule's ends are stretched by its node's scale, and its radius is not",
  after = { "offset under scale", "turned collider", "turned capsule" },
  setup = function(on)
    local node, point = holder("holder", AWAY, DOUBLE)
    local from, to = point(harness.FROM), point(harness.TO)
    return meeting({ node }, { lab.capsule { node = "holder", from = from, to = to, radius = on and 0.05 or 0.01 } })
  end,
}

rig {
  "plane under scale",
  "a plane's normal is of unit length under a scale",
  after = { "turned plane", "plane hit radius", "offset under scale" },
  setup = function(on)
    local node, point = holder("holder", AWAY, DOUBLE)
    local plane = lab.plane { node = "holder", point = point(on and harness.ABOVE or AWAY), normal = harness.UP }
    return meeting({ node }, { plane }, { hair = { radius = 0.01 } })
  end,
}

rig {
  "scaled center",
  "forces and lengths are the world's, whatever the scale of the center",
  after = "scaled parent",
  setup = function(on)
    local hair = { center = "body", length = 0.4, gravity = on and 1 or 0, stiffness = 0.7 }
    return { body = { scale = 0.25 }, hair = hair, frames = 6 }
  end,
}

rig {
  "scaled and turned center",
  "gravity keeps its direction under a center that is both scaled and turned",
  after = "scaled center",
  setup = function(on)
    local hair = { center = "body", length = 0.4, gravity = on and 1 or 0, stiffness = 0.7 }
    return { body = { scale = 0.25, rotation = harness.OTHER_TURN }, hair = hair, frames = 6 }
  end,
}

rig {
  "scale_forces",
  "with this setting, gravity and stiffness grow with the joint's scale",
  after = "forces under scale",
  setup = function(on)
    return { hair = { gravity = 1, stiffness = 0.7 }, root = { scale = 2.5 }, scale_forces = on, frames = 6 }
  end,
}

rig {
  "scale_radii",
  "with this setting, collider radii and hit radii each grow with their own node's scale",
  after = "hit radius under scale",
  setup = function(on)
    local sphere = lab.sphere { node = "holder", center = { 0, 0, 0 }, radius = 0.01 }
    local setup = { body = DOUBLE, hair = { length = 0.05, radius = 0.01 }, scale_radii = on }
    return meeting({ (holder("holder", NEAR, { scale = { 3, 3, 3 } })) }, { sphere }, setup)
  end,
}

return harness
