-- Step lengths, resets, and what an application changes while the springs run.
local harness = require("harness")
local rig, jump = harness.rig, harness.jump

local FALLING = { gravity = 1, stiffness = 0.5, drag = 0.2 }

rig {
  "step length",
  "gravity is multiplied by the length of the step that is taken",
  after = "gravity",
  setup = function(on)
    return { hair = { gravity = 1 }, fps = on and 25 or 60 }
  end,
}

rig {
  "stiffness step length",
  "stiffness is multiplied by the length of the step that is taken",
  after = "stiffness",
  setup = function(on)
    return { hair = { stiffness = 1 }, root = jump(), fps = on and 25 or 60 }
  end,
}

rig {
  "drag per step",
  "drag is applied once in each step, whatever its length",
  after = "drag",
  setup = function(on)
    return { hair = { length = 1, gravity = 0.2, drag = 0.3 }, fps = on and 30 or 60, frames = 4 }
  end,
}

rig {
  "short steps",
  "each step of 1/240 s is taken, with its own length",
  after = "drag per step",
  setup = function(on)
    return { hair = FALLING, fps = on and 240 or 60, frames = 6 }
  end,
}

rig {
  "long step",
  "a step of half a second is one step, and is not cut short",
  after = "step length",
  setup = function(on)
    return { hair = { gravity = 0.2 }, dt = on and 0.5 or 0.1 }
  end,
}

rig {
  "uneven steps",
  "each step uses its own length, and inertia is not rescaled when that changes",
  after = "short steps",
  setup = function(on)
    return { hair = FALLING, dt = on and { 1 / 60, 1 / 120, 1 / 70, 1 / 200 } or 1 / 60, frames = 6 }
  end,
}

rig {
  "no time",
  "a step of no length moves nothing, and the tail keeps its velocity",
  after = "spring back",
  setup = function(on)
    return { hair = FALLING, dt = { 1 / 60, 1 / 60, on and 0 or 1 / 60, 1 / 60, 1 / 60 }, frames = 5 }
  end,
}

rig {
  "reset",
  "a reset gives a joint its bind rotation",
  after = "spring back",
  setup = function(on)
    return { hair = FALLING, events = on and { { frame = 4, reset = true } } or nil, frames = 4 }
  end,
}

rig {
  "reset tails",
  "a reset puts both the tail and its previous position at rest in the bind pose",
  after = "reset",
  setup = function(on)
    return { hair = FALLING, events = on and { { frame = 4, reset = true } } or nil, frames = 7 }
  end,
}

rig {
  "reset elsewhere",
  "a reset takes the tails from the pose that comes with it",
  after = "reset tails",
  setup = function(on)
    local function root(_, frame)
      return frame < 3 and { position = { 0, 0, 0 }, yaw = 0 } or { position = { 0.3, 0, -0.2 }, yaw = 70 }
    end
    return { hair = FALLING, root = root, events = on and { { frame = 3, reset = true } } or nil, frames = 6 }
  end,
}

rig {
  "pause",
  "paused springs ride along with the root, and keep their velocity",
  after = "moving head",
  setup = function(on)
    local events = on and { { frame = 4, pause = 3 / 60 } } or nil
    return { hair = FALLING, root = harness.sway, events = events, frames = 9 }
  end,
}

rig {
  "changed settings",
  "a joint's new stiffness, drag and gravity act from the step that brings them",
  after = "spring back",
  setup = function(on)
    local joints = { stiffness = 0.9, drag = 0.7, gravity = 2, gravity_direction = { 0, 0.6, 0.8 } }
    return { hair = FALLING, events = on and { { frame = 3, joints = joints } } or nil, frames = 6 }
  end,
}

rig {
  "external force",
  "the external force moves the tail by its size times the step's length",
  after = "step length",
  setup = function(on)
    return { force = on and { 0.3, 0.5, -1.2 } or nil, fps = 50 }
  end,
}

rig {
  "external force frame",
  "the external force is in the world's axes, and is added to gravity",
  after = "external force",
  setup = function(on)
    local hair, root = { gravity = 0.5 }, { rotation = { pitch = 35, yaw = 60 } }
    return { body = { rotation = harness.TURN }, hair = hair, root = root, force = on and { 1.2, 0.5, -0.3 } or nil }
  end,
}

rig {
  "external force ends",
  "the external force acts only in the steps that bring it",
  after = "external force",
  setup = function(on)
    local function gust(_, frame)
      return { 0, 0, (frame < 3 or not on) and 1 or 0 }
    end
    return { force = gust, frames = 5 }
  end,
}

return harness
