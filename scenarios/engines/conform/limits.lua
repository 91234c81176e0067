-- VRMC_springBone_limit. A link along +Y has the limit's own axes, so the first rigs use one.
local harness = require("harness")
local rig, with, jump = harness.rig, harness.with, harness.jump

---A link along +Y, which one step leaves with a pitch of 37 degrees and a yaw of 39.
local function thrown(limit, hair, setup)
  local limited = with({ direction = { 0, 1, 0 }, limit = limit }, hair)
  return with({ hair = limited, root = jump { -0.08, 0.02, -0.06 } }, setup)
end

local BACKWARD = { root = jump { 0.08, 0.02, 0.06 } }
local SLANT = { direction = { 2, 1, -2 } }

---Declares a rig whose control has no limit.
local function limited(mechanism, claim, after, limit, hair, setup)
  rig {
    mechanism,
    claim,
    after = after,
    setup = function(on)
      return thrown(on and limit, hair, setup)
    end,
  }
end

limited("cone", "a cone cuts a link's tilt to its angle, which is in radians", "length", { cone = 25 })

rig {
  "within a cone",
  "a link that is within its cone is left alone",
  after = "cone",
  setup = function(on)
    return thrown { cone = on and 55 or 25 }
  end,
}

limited("wide cone", "a cone may be wider than a right angle", "cone", { cone = 110 }, nil, {
  root = jump { -0.04, 0.18, -0.02 },
})
limited("closed cone", "a cone of angle 0 holds a link still", "cone", { cone = 0 })
limited("hinge", "a hinge keeps a link in its YZ plane, even within its angle", "cone", { hinge = 70 })
limited("hinge angle", "a hinge cuts the turn about X to its angle", "hinge", { hinge = 20 })
limited("hinge backward", "a hinge's range is the same on the other side", "hinge angle", { hinge = 20 }, nil, BACKWARD)
limited("pitch", "a spherical limit cuts the turn about X, and keeps the yaw", "cone", { pitch = 20, yaw = 60 })
limited("yaw", "a spherical limit cuts the tilt toward X, and keeps the pitch", "pitch", { pitch = 60, yaw = 20 })
limited("pitch and yaw", "both are cut at once, on either side", "yaw", { pitch = 15, yaw = 25 }, nil, BACKWARD)
limited("limit axis", "a limit's +Y is the link's bind direction", "cone", { cone = 15 }, SLANT)
limited(
  "limit frame",
  "limit space comes from the shortest turn of +Y onto the link",
  { "hinge angle", "limit axis" },
  { hinge = 10 },
  SLANT
)
limited(
  "limit rotation",
  "a limit's rotation turns its range",
  "cone",
  { cone = 20, rotation = { roll = 15, pitch = -10 } }
)
limited("limit rotation order", "that rotation is within the link's own frame", { "limit frame", "limit rotation" }, {
  hinge = 10,
  rotation = harness.TURN,
}, SLANT)
limited(
  "hanging limit",
  "for a link along -Y that turn is about X",
  "limit rotation order",
  { hinge = 10, rotation = { yaw = 30 } },
  {
    direction = { 0, -1, 0 },
  }
)
limited("turned limit", "a limit turns with the parent and the joint's bind rotation", "limit frame", { hinge = 10 }, {
  rotation = harness.OTHER_TURN,
}, { body = { rotation = harness.TURN } })
limited(
  "limit remembered",
  "the limited tail is stored, and the range does not follow the link",
  "cone",
  { cone = 25 },
  {
    stiffness = 1,
  },
  { frames = 5 }
)

rig {
  "limit under a turning parent",
  "a limit turns with its parent on this frame",
  after = "turned limit",
  setup = function(on)
    local turning = harness.change({ rotation = { yaw = 0 } }, { rotation = harness.OTHER_TURN })
    return thrown(on and { cone = 20 }, nil, { root = {}, nodes = { body = turning } })
  end,
}

rig {
  "limit along a chain",
  "a limit governs the link from its own joint, and no other",
  after = "limit under a turning parent",
  setup = function(on)
    return thrown({ { cone = 30 }, false, on and { cone = 5 } }, { links = 3 })
  end,
}

rig {
  "limit under a center",
  "a limit is unchanged by the chain's center",
  after = "turned limit",
  setup = function(on)
    local hair = { center = "body", gravity = 4, gravity_direction = { 1, 0, 0 } }
    return thrown(on and { cone = 10 }, hair, { body = { rotation = harness.OTHER_TURN }, root = {} })
  end,
}

rig {
  "limit after a push",
  "a limit is applied again after a collider has pushed the tail",
  after = { "limit axis", "length after a push" },
  setup = function(on)
    return harness.ball(harness.NEAR, { radius = 0.07 }, { hair = { limit = on and { cone = 8 } } })
  end,
}

rig {
  "limit before colliders",
  "colliders meet the tail once it is within its limit",
  after = "limit after a push",
  setup = function(on)
    local hair = { limit = { cone = 20 }, gravity = 8 }
    return harness.ball({ 0.1, -0.045, 0.015 }, { radius = on and 0.03 or 0.001 }, { hair = hair })
  end,
}

return harness
