-- Each term of one joint's step. A single step from rest has no inertia, so those rigs come first.
local lab = require("springlab")
local harness = require("harness")
local rig, jump, TURN, OTHER_TURN = harness.rig, harness.jump, harness.TURN, harness.OTHER_TURN

rig {
  "rest",
  "a link with no force on it stays in its bind pose",
  setup = function(on)
    return { hair = { direction = { 1, -2, 3 }, stiffness = 1, gravity = on and 0 or 1 }, frames = 4 }
  end,
  law = function(run)
    lab.check.stays(run, { name = "stays in the bind pose", y = "lag_distance", max = harness.TOLERANCE })
  end,
}

rig {
  "aim",
  "when the root moves, the tail stays behind in the world and the node turns toward it",
  after = "rest",
  setup = function(on)
    return { root = on and jump() or nil }
  end,
}

rig {
  "link direction",
  "a link points toward the next joint, along whichever axis that lies",
  after = "aim",
  setup = function(on)
    return { hair = { direction = on and { -1, -2, 3 } or { 1, 0, 0 } }, root = jump() }
  end,
}

rig {
  "small swing",
  "a turn of a fifth of a degree is not dropped",
  after = "aim",
  setup = function(on)
    return { hair = { length = 1 }, root = on and jump { 0, 0.0035, 0 } or nil }
  end,
}

rig {
  "posed parent",
  "a link's head is where this frame's pose puts it",
  after = "link direction",
  setup = function(on)
    local moved = harness.change({ position = harness.HEAD }, { position = harness.HEAD + { 0, 0.05, 0.02 } })
    return { nodes = on and { body = moved } or nil }
  end,
}

rig {
  "turned parent",
  "a joint's rotation is local to its parent's",
  after = "posed parent",
  setup = function(on)
    return { body = { rotation = on and TURN or nil }, hair = { at = { 0.02, 0.03, 0 } }, root = jump() }
  end,
}

rig {
  "bind rotation",
  "a joint swings from its own bind rotation",
  after = "turned parent",
  setup = function(on)
    return { hair = { rotation = on and TURN or nil }, root = jump() }
  end,
}

rig {
  "rotation order",
  "rotations compose as the root's, the parent's, the joint's bind rotation and then its swing",
  after = "bind rotation",
  setup = function(on)
    local root =
      { rotation = { yaw = 40 }, position = lab.keyframes { { 0, { 0, 0, 0 } }, { 1 / 60, { 0, 0.05, 0 } } } }
    return {
      body = { rotation = on and TURN or OTHER_TURN },
      hair = { rotation = on and OTHER_TURN or TURN },
      root = root,
    }
  end,
}

-- The lab places an implied tail by the rotation that the engine reports, where it takes a node's position as given.
rig {
  "reported rotation",
  "the rotation that the adapter reports is the joint's local one, as x, y, z, w",
  after = "rotation order",
  setup = function(on)
    local leaf = { name = "leaf", parent = "body", rotation = OTHER_TURN }
    local hair = { joints = { "leaf" }, tail = { 0.1, 0, 0 } }
    return { body = { rotation = TURN }, others = { leaf }, hair = hair, root = on and jump() or nil }
  end,
}

-- Drag is off until its own rig, so that a drag which also slows the forces is not taken for a wrong force.
rig {
  "gravity",
  "gravity moves the tail by gravityPower times the step's length",
  after = "rotation order",
  setup = function(on)
    return { hair = { drag = 0, gravity = on and 1.7 or 0 } }
  end,
}

rig {
  "gravity direction",
  "gravity acts along gravityDir",
  after = "gravity",
  setup = function(on)
    return { hair = { drag = 0, gravity = 1.7, gravity_direction = on and { 0.48, 0.6, -0.64 } or nil } }
  end,
}

rig {
  "gravity vector",
  "gravityDir is used as it is written, and not normalised",
  after = "gravity direction",
  setup = function(on)
    return { hair = { drag = 0, gravity = 1, gravity_direction = { 0, on and -2 or -1, 0 } } }
  end,
}

rig {
  "gravity frame",
  "gravity is in the world's axes, however the root, the parent and the joint are turned",
  after = "gravity",
  setup = function(on)
    local hair = { drag = 0, rotation = OTHER_TURN, gravity = on and 1.7 or 0 }
    return { body = { rotation = TURN }, hair = hair, root = { rotation = { pitch = 35 } } }
  end,
}

rig {
  "stiffness",
  "stiffness moves the tail along the bind direction, by stiffness times the step's length",
  after = "gravity frame",
  setup = function(on)
    return { hair = { drag = 0, stiffness = on and 0.8 or 0 }, root = jump { 0.03, 0.07, -0.03 } }
  end,
}

rig {
  "strong stiffness",
  "a stiffness above 1 is not cut",
  after = "stiffness",
  setup = function(on)
    return { hair = { drag = 0, stiffness = on and 8 or 1 }, root = jump() }
  end,
}

rig {
  "stiffness frame",
  "stiffness follows the parent's rotation and the joint's bind rotation",
  after = "stiffness",
  setup = function(on)
    local hair = { drag = 0, rotation = OTHER_TURN, stiffness = on and 1 or 0 }
    return { body = { rotation = TURN }, hair = hair, root = jump { 0.06, 0.03, 0.06 } }
  end,
}

rig {
  "turning parent",
  "stiffness follows the parent's rotation on this frame, not an older one",
  after = "stiffness frame",
  setup = function(on)
    local turning = harness.change({ rotation = { yaw = 0 } }, { rotation = OTHER_TURN })
    return { hair = { drag = 0, stiffness = 1 }, nodes = on and { body = turning } or nil }
  end,
}

-- On a link of 1 m the tail moves so nearly straight that restoring the length plays no part.
rig {
  "inertia",
  "with no drag, the tail moves again by as much as it did in the last step",
  after = "turning parent",
  setup = function(on)
    return { hair = { length = 1, gravity = 0.3, drag = on and 0 or 1 }, frames = 4 }
  end,
}

rig {
  "drag",
  "inertia is multiplied by 1 - dragForce",
  after = "inertia",
  setup = function(on)
    return { hair = { length = 1, gravity = 0.3, drag = on and 0.3 or 0 }, frames = 4 }
  end,
}

rig {
  "full drag",
  "a drag of 1 leaves no inertia at all",
  after = "drag",
  setup = function(on)
    return { hair = { length = 1, gravity = 2, drag = on and 1 or 0.9 }, frames = 3 }
  end,
}

rig {
  "wide swing",
  "a link turns by more than a right angle",
  after = "drag",
  setup = function(on)
    return { root = jump { on and 0.18 or 0, 0.04, -0.02 } }
  end,
}

rig {
  "half turn",
  "a link turns to exactly the opposite of its bind direction",
  after = "wide swing",
  setup = function(on)
    return { body = { at = { 0, 1.5, 0 } }, hair = { length = 0.125 }, root = on and jump { 0.25, 0, 0 } or nil }
  end,
}

rig {
  "length",
  "the tail is put back at the link's length after the forces, and that is the tail which is stored",
  after = "wide swing",
  setup = function(on)
    return { hair = { gravity = on and 3 or 0 }, frames = 6 }
  end,
}

rig {
  "spring back",
  "stiffness pulls a bent link toward its bind direction, not along its present one",
  after = "length",
  setup = function(on)
    return { hair = { gravity = 0.7, stiffness = on and 1 or 0 }, frames = 10 }
  end,
}

rig {
  "moving head",
  "inertia is the tail's own movement in the world, and the link keeps its length while its head moves",
  after = "spring back",
  setup = function(on)
    return { hair = { stiffness = 0.5 }, root = on and harness.sway or nil, frames = 10 }
  end,
}

rig {
  "turning root",
  "a link swings out behind a root that turns",
  after = "moving head",
  setup = function(on)
    local function turning(t)
      return { rotation = { yaw = 300 * t, roll = 10 * t } }
    end
    return { hair = { stiffness = 1 }, root = on and turning or nil, frames = 10 }
  end,
}

rig {
  "moved joint",
  "a joint whose own translation is animated takes its head along, and keeps its bind direction",
  after = "moving head",
  setup = function(on)
    return { hair = { stiffness = 1 }, nodes = on and { hair_0 = harness.sway } or nil, frames = 6 }
  end,
}

rig {
  "fast motion",
  "neither speed nor a jump of the root is cut short",
  after = "moving head",
  setup = function(on)
    local hair = { length = 0.5, stiffness = 1, drag = 0.1 }
    return { hair = hair, root = jump { 0, on and 2.5 or 0.1, on and 1 or 0 }, frames = 3 }
  end,
}

rig {
  "slow motion",
  "a tail that moves by hundredths of a millimetre is not put to sleep",
  after = "moving head",
  setup = function(on)
    return { hair = { gravity = on and 0.002 or 0, drag = 0.2 }, frames = 40 }
  end,
}

rig {
  "long run",
  "the motion is still right after three seconds",
  after = "moving head",
  setup = function(on)
    return { hair = { stiffness = 1, gravity = 0.3 }, root = on and harness.sway or nil, frames = 180 }
  end,
}

return harness
