-- A chain's center: the node in whose space its tails are kept.
local harness = require("harness")
local rig, with, sway = harness.rig, harness.with, harness.sway

---`hair` hangs from `neck`, which is below its center `body`.
local function centered(hair, setup)
  local necked = with({ parent = "neck", center = "body", stiffness = 0.7 }, hair)
  return with({ others = { { name = "neck", parent = "body" } }, hair = necked, frames = 6 }, setup)
end

local function uncentered(setup)
  setup.hair.center = nil
  return setup
end

local function turning(t)
  return { rotation = { axis = { 1, 2, 3 }, degrees = 400 * t } }
end

rig {
  "center",
  "tails are kept in the center's space from the start, so its translation moves nothing",
  after = "moving head",
  setup = function(on)
    local setup = centered({}, { root = sway })
    return on and setup or uncentered(setup)
  end,
}

rig {
  "motion under a center",
  "motion between the center and the chain still gives inertia",
  after = "center",
  setup = function(on)
    return centered({}, { root = sway, nodes = on and { neck = sway } or nil })
  end,
}

rig {
  "turned center",
  "stiffness and the joint's rotation are right under a center that stands turned",
  after = "motion under a center",
  setup = function(on)
    return centered({}, { body = { rotation = harness.TURN }, nodes = on and { neck = sway } or nil })
  end,
}

rig {
  "gravity under a center",
  "gravity stays in the world's axes under a center that stands turned",
  after = "turned center",
  setup = function(on)
    return centered({ gravity = on and 1 or 0 }, { body = { rotation = harness.OTHER_TURN } })
  end,
}

rig {
  "force under a center",
  "the external force stays in the world's axes under a center that stands turned",
  after = "gravity under a center",
  setup = function(on)
    return centered({}, { body = { rotation = harness.OTHER_TURN }, force = on and { 0, -1, 0.5 } or nil })
  end,
}

rig {
  "turning center",
  "a center's rotation moves nothing either",
  after = "turned center",
  setup = function(on)
    local setup = centered({ at = { 0, 0.05, 0.03 } }, { nodes = { body = turning } })
    return on and setup or uncentered(setup)
  end,
}

rig {
  "velocity under a center",
  "a tail's velocity turns with its center",
  after = "turning center",
  setup = function(on)
    local nodes = { body = on and turning or nil, neck = sway }
    return centered({ drag = 0.1 }, { nodes = nodes, frames = 8 })
  end,
}

rig {
  "collider under a center",
  "tails meet colliders in the world, and go back into the center's space after the push",
  after = { "turned center", "lasting contact" },
  setup = function(on)
    local root = { position = { 1, 0.2, -2 }, rotation = { yaw = 70, pitch = 20 } }
    return harness.ball(
      harness.NEAR,
      { radius = on and 0.05 or 0.01 },
      { hair = { center = "body" }, root = root, frames = 3 }
    )
  end,
}

rig {
  "chain under a center",
  "every link of a chain has the center",
  after = "motion under a center",
  setup = function(on)
    local setup = centered({ links = 3, gravity = 0.5 }, { root = sway })
    return on and setup or uncentered(setup)
  end,
}

rig {
  "center of each chain",
  "each chain has its own center, or none",
  after = "motion under a center",
  setup = function(on)
    local free = harness.chain { name = "free", parent = "neck", center = not on and "body" or nil }
    local close = harness.chain { name = "close", parent = "neck", center = on and "neck" or "body" }
    return centered({}, { chains = { free, close }, root = sway, nodes = { neck = sway } })
  end,
}

rig {
  "center on node 0",
  "the file's first node can be a center",
  after = "center",
  setup = function(on)
    local setup = centered({ center = "root" }, { root = sway })
    return on and setup or uncentered(setup)
  end,
}

rig {
  "reset under a center",
  "a reset in mid-run stores the tails in the center's space",
  after = { "center", "reset" },
  setup = function(on)
    return centered({ gravity = 1 }, { root = sway, events = on and { { frame = 3, reset = true } } or nil })
  end,
}

return harness
