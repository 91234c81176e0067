-- Springs settle in the bind pose, then snap to the clip's first frame (arkavo-org/VRMMetalKit #351).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

local function crouched(before_pose)
  return lab.simulate {
    avatar = field.strand(),
    nodes = { hair_0 = { position = { 0, 1.2, 0.2 } } },
    events = { { frame = 0, warm_up = 30, before_pose = before_pose } },
    seconds = 2,
  }
end

lab.scenario("F10 posing before the warm-up gives no start-up transient", function()
  local run = crouched(false)
  check.no_kick(run)
  check.stays(run, { y = "lag_distance", max = 0.00005 })
end)

lab.scenario("F10 warming up before posing gives a swing", function()
  local run = crouched(true)
  field.limit.no_kick(run, { known_failure = "the springs settled in the bind pose" })
  field.figure.peak(run, { y = "lag_distance", near = 0.396, tolerance = 0.001 })
end)
