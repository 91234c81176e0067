-- A capsule acts like a sphere at its first end (vrm-c/UniVRM #2205).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

lab.scenario("F13 a capsule pushes five strands aside equally, from either end", function()
  local chains = {}
  for i = 1, 5 do
    chains[i] = field.chain { name = "strand" .. i, at = { 0.1 * (i - 3), 1.5, 0 } }
  end
  local function against(x)
    local capsule = lab.capsule { from = { -x, 1.1, 0.03 }, to = { x, 1.1, 0.03 }, radius = 0.03 }
    return lab.simulate { avatar = lab.rig { chains = chains }, colliders = { capsule }, seconds = 2 }
  end
  local run = against(0.2)

  field.figure.stays(run, { y = "lag_distance", bones = "_4", frames = { 120, 121 }, near = 0.02, tolerance = 0.0001 })
  -- Ref: -0.07 mm.
  check.clearance(run, { seconds = { 1, 2 }, min = -0.0005 })
  check.link_clearance(run, { seconds = { 1, 2 }, min = -0.005 })
  check.agrees(run, { with = against(-0.2), tolerance = 1e-6 })
end)
