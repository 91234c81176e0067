-- VRMMetalKit's defects in pose layers and arm IK, each with the check that shows it.
local lab = require("springlab")
local humanoid = require("../devices/humanoid")
local check = lab.check

local TARGET = { 0.4, 1.15, 0.25 }
local RAISED = { bones = { leftUpperArm = { rotation = { roll = 40 } } } }

lab.scenario("a hand holds its target while the torso turns", function()
  local function twist(t)
    return { yaw = 20 * math.sin(6 * t) }
  end
  local run = humanoid.simulate {
    layers = { { bones = { spine = { rotation = twist } } } },
    ik = { left = { target = TARGET } },
  }
  check.reach(run)
  check.hold(run)
end)

lab.scenario("a hand reaches along its own rest direction, and on a larger avatar", function()
  check.reach(humanoid.simulate { ik = { left = { target = { 0.56, 1.35, 0.004 } } } })
  check.reach(humanoid.simulate { root = { scale = 1.2 }, ik = { left = { target = { 0.5, 1.4, 0.25 } } } })
end)

lab.scenario("a target fades in over the layer below without a jump", function()
  local function weight(t)
    return lab.smoothstep(0.1, 0.9, t)
  end
  check.continuity(humanoid.simulate { layers = { RAISED }, ik = { left = { target = TARGET, weight = weight } } })
end)

lab.scenario("a released arm and its fingers return to rest", function()
  local function left(t)
    return t < 0.5 and { target = TARGET, curl = "fist" } or nil
  end
  check.agrees(humanoid.simulate { ik = { left = left } }, { with = humanoid.simulate {}, seconds = { 0.5, 1 } })
end)

lab.scenario("the default elbow hint turns with the avatar, and stands in for a zero one", function()
  local ahead = humanoid.simulate { ik = { left = { target = TARGET } } }
  local behind = humanoid.simulate { root = { yaw = 180 }, ik = { left = { target = { -0.4, 1.15, -0.25 } } } }
  check.agrees(behind, { with = ahead, yaw = 180, tolerance = 1e-5 })
  check.agrees(humanoid.simulate { ik = { left = { target = TARGET, hint = { 0, 0, 0 } } } }, { with = ahead })
end)
