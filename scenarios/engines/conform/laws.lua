-- What any spring solver must do, whatever its algorithm. No figure of a model is among the limits.
local lab = require("springlab")
local harness = require("harness")
local rig, with, check = harness.rig, harness.with, lab.check

local STRAND = { links = 3, direction = { 0, -1, 0 }, stiffness = 1, radius = 0.02 }
---Where that strand's tip hangs, from its head.
local TIP = lab.vector(0, -0.3, 0)

local function nudge(t)
  return { position = { 0.1 * lab.smoothstep(0, 0.2, t), 0, 0.05 * lab.smoothstep(0, 0.3, t) } }
end

---A hanging strand, nudged for a third of a second.
local function hanging(hair, setup)
  return with({ hair = with(STRAND, hair), root = nudge, frames = 20 }, setup)
end

local function still_unless(on)
  return { root = not on and {} or nil }
end

local function swings(run)
  check.peak(run, { name = "the tip swings", y = "lag_distance", bones = "hair_3$", min = 0.005 })
end

local function at_rest(run, frames)
  check.stays(run, { name = "at rest", y = "lag_distance", frames = frames, max = harness.TOLERANCE })
end

local function holds_together(run)
  check.finite(run)
  check.link_length(run, { tolerance = harness.TOLERANCE })
  check.unit_rotations(run, { tolerance = 0.001 })
end

rig {
  "swing",
  "hair lags behind a root that moves, and its first node does not",
  after = "chain",
  setup = function(on)
    return hanging({}, still_unless(on))
  end,
  law = function(run)
    swings(run)
    check.stays(run, { name = "the first node follows", y = "lag_distance", bones = "hair_0", max = harness.TOLERANCE })
  end,
}

rig {
  "rigid links",
  "in a rough motion, links keep their lengths and rotations stay of unit length",
  after = "swing",
  setup = function(on)
    local function rough(t)
      return { position = { 0.3 * math.sin(25 * t), 0.2 * math.sin(31 * t), 0 }, yaw = 500 * t }
    end
    return hanging({ drag = 0.1, gravity = 1 }, { root = on and rough or nil })
  end,
  law = holds_together,
}

rig {
  "settling",
  "once the root is still, hair with stiffness and drag comes back to its bind pose",
  after = "swing",
  setup = function(on)
    return hanging({ stiffness = on and 1 or 0 }, { fps = 60, frames = 150 })
  end,
  law = function(run)
    check.stays(run, { name = "back at rest", y = "lag_distance", frames = { 140, 151 }, max = 0.005 })
  end,
}

rig {
  "falling",
  "gravity bends a level link toward the ground, however the avatar is rolled",
  after = "gravity frame",
  setup = function(on)
    return { hair = { stiffness = 0.5, gravity = on and 1 or 0 }, root = { rotation = { pitch = 70 } }, frames = 20 }
  end,
  law = function(run)
    check.stays(run, { name = "it falls", y = "lag_y", bones = "hair_1", frames = { 20, 21 }, max = -0.002 })
    check.stays(run, { name = "not sideways", y = "lag_z", near = 0, tolerance = harness.TOLERANCE })
  end,
}

for _, symmetry in ipairs {
  { "anywhere", "the motion is the same elsewhere in the world, facing another way", "same_when_moved" },
  { "any time", "the motion is the same when it starts later, from a reset", "same_when_delayed", { delay = 0.5 } },
  { "repeatable", "a second load of the avatar gives the same motion", "repeatable" },
} do
  rig {
    symmetry[1],
    symmetry[2],
    after = "swing",
    setup = function(on)
      return hanging({ gravity = 0.3 }, still_unless(on))
    end,
    law = function(run)
      check[symmetry[3]](run, symmetry[4])
    end,
  }
end

rig {
  "clean reset",
  "a reset after a jump leaves no swing and no velocity",
  after = "reset elsewhere",
  setup = function(on)
    return hanging({}, { events = { { frame = 20, teleport = { 0.5, 0, 0 }, reset = on } }, frames = 26 })
  end,
  law = function(run)
    at_rest(run, { 20, 27 })
  end,
}

rig {
  "time stands still",
  "nothing moves in a step of no length",
  after = "no time",
  setup = function(on)
    local function dt(frame)
      return on and frame > 6 and 0 or 1 / 60
    end
    return hanging({}, { dt = dt, frames = 9 })
  end,
  law = function(run)
    check.stays(run, { name = "nothing moves", y = "step", frames = { 7, 10 }, max = harness.TOLERANCE })
  end,
}

rig {
  "center hides travel",
  "a chain stays at rest while its center travels",
  after = "center",
  setup = function(on)
    return hanging { center = on and "body" or nil }
  end,
  law = at_rest,
}

rig {
  "center hides turns",
  "a chain stays at rest while its center turns",
  after = "turning center",
  setup = function(on)
    local function turning(t)
      return { rotation = { yaw = 200 * t, roll = 40 * t } }
    end
    return hanging({ center = on and "body" or nil }, { root = turning })
  end,
  law = at_rest,
}

---A strand whose collider, of this shape, comes `by` so far along -X in a third of a second.
local function pressed(shape, keys, by)
  local function path(t)
    return { position = harness.HEAD + TIP + { -by * lab.smoothstep(0, 1 / 3, t), 0, 0 } }
  end
  local setup = hanging({}, { root = {}, nodes = { holder = path }, frames = 30 })
  return harness.meeting({ (harness.holder("holder", TIP)) }, { lab[shape](with({ node = "holder" }, keys)) }, setup)
end

for _, shape in ipairs {
  { "a sphere", {}, "sphere", { center = { 0.075, 0, 0.005 }, radius = 0.05 } },
  {
    "a capsule",
    { "turned capsule", "capsule hit radius" },
    "capsule",
    { from = { 0.055, -0.1, -0.1 }, to = { 0.055, 0.1, 0.1 }, radius = 0.03 },
  },
  {
    "a plane",
    { "length after a plane", "plane hit radius" },
    "plane",
    { point = { 0.025, 0, 0 }, normal = { -1, 0, 0 } },
  },
  {
    "an inside sphere",
    { "inside hit radius" },
    "sphere",
    { center = { -0.5, 0.3, 0 }, radius = 0.606, inside = true },
  },
} do
  rig {
    "clear of " .. shape[1],
    shape[1] .. " that moves in slowly keeps each joint its hit radius away",
    after = { "lasting contact", "moving collider", "hit radius", table.unpack(shape[2]) },
    setup = function(on)
      local setup = pressed(shape[3], shape[4], on and 0.03 or 0)
      setup.hair.links, setup.hair.length = 1, 0.3
      return setup
    end,
    law = function(run)
      check.clearance(run)
    end,
  }
end

rig {
  "untouched",
  "a collider that stays 5 mm from the hair moves nothing",
  after = "hit radius",
  setup = function(on)
    return pressed("sphere", { center = { 0.105, 0, 0 }, radius = 0.05 }, on and 0.03 or 0.06)
  end,
  law = at_rest,
}

rig {
  "unlisted group",
  "a collider moves no chain that does not list its group",
  after = "no group",
  setup = function(on)
    local setup = pressed("sphere", { center = { 0.075, 0, 0.005 }, radius = 0.05 }, 0.03)
    setup.chains = { harness.chain(with(STRAND, { name = "other", groups = not on and 0 or nil })) }
    return setup
  end,
  law = function(run)
    check.stays(run, { name = "at rest", y = "lag_distance", chains = "other", max = harness.TOLERANCE })
  end,
}

rig {
  "attached",
  "a branch stays on its trunk, in whatever order they are listed",
  after = "branch order",
  setup = function(on)
    local side = harness.chain(with(STRAND, { name = "side", parent = "hair_2", at = { 0.03, 0, 0 } }))
    return hanging({}, with({ hair = false, chains = { side, harness.chain(STRAND) } }, still_unless(on)))
  end,
  law = function(run)
    check.attached(run, { tolerance = harness.TOLERANCE })
  end,
}

rig {
  "within limits",
  "no link leaves its limit, even when it is pushed",
  after = "limit after a push",
  setup = function(on)
    local setup = pressed("sphere", { center = { 0.075, 0, 0.005 }, radius = 0.05 }, 0.08)
    setup.hair.limit = on and { cone = 4 }
    return setup
  end,
  law = function(run)
    check.within_limits(run, { tolerance = 0.2 })
  end,
}

rig {
  "link of no length",
  "a link of no length gives no NaN, and the rest of the chain swings",
  after = "swing",
  setup = function(on)
    return hanging({ length = { 0.1, 0, 0.1 } }, still_unless(on))
  end,
  law = function(run)
    holds_together(run)
    swings(run)
  end,
}

rig {
  "hitch",
  "a step of ten seconds breaks nothing",
  after = "long step",
  setup = function(on)
    return hanging(
      { gravity = 1, direction = { 1, 0, 0 } },
      { dt = { 1 / 60, on and 10 or 1 / 60, 1 / 60 }, frames = 3 }
    )
  end,
  law = holds_together,
}

rig {
  "collider cycle",
  "two chains that carry each other's colliders still load and swing",
  after = "collider on another chain",
  setup = function(on)
    local function ball_on(name)
      return { name = name, colliders = lab.sphere { node = name .. "_2", center = { 0, 0, 0 }, radius = 0.02 } }
    end
    local other = harness.chain(with(STRAND, { name = "other", at = { 0.05, 0, 0 }, groups = "hair" }))
    local setup = { chains = { other }, groups = { ball_on("hair"), ball_on("other") } }
    return hanging({ groups = "other" }, with(setup, still_unless(on)))
  end,
  law = swings,
}

-- Exporters write -1 for a node or group that was deleted.
for _, defect in ipairs {
  { "collider on node -1", "1.0", "sphere", "colliders", "node", -1 },
  { "collider group -1", "1.0", "sphere", "springs", "colliderGroups", { -1 } },
  { "0.x bone -1", "0.x", "0.x chain", "boneGroups", "bones", { -1 } },
} do
  local version, list, key, value = defect[2], defect[4], defect[5], defect[6]
  rig {
    tostring(defect[1]),
    "the file loads, and its sound chain swings",
    after = tostring(defect[3]),
    setup = function(on)
      local function damage(file)
        harness.springs(file)[list][1][key] = value
      end
      local broken = harness.chain(with(STRAND, { name = "other", at = { 0, 0, 1 }, groups = 0 }))
      local groups = { { colliders = lab.sphere { node = "body", center = { 1, 0, 0 }, radius = 0.05 } } }
      local setup = { hair = false, chains = { broken, harness.chain(STRAND) }, groups = groups }
      return hanging({}, with(with(setup, { version = version, patch = damage }), still_unless(on)))
    end,
    law = swings,
  }
end

return harness
