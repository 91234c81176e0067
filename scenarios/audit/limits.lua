-- Joint limits: each shape holds, after a collider too, and no tighter than it says.
local lab = require("springlab")
local check = lab.check

local function strand(limit)
  return lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 1, length = 0.1, limit = limit } } }
end

local function dash(direction)
  return function(t)
    return { position = lab.vector(direction) * (2 * t) }
  end
end

lab.scenario("a cone holds a fast move at its angle", function()
  local run = lab.simulate { avatar = strand { cone = 20 }, root = dash { 1, 0, 0 }, seconds = 0.5 }
  check.within_limits(run)
  check.lag(run, { min_degrees = 19.95, max_degrees = 20.05 })
end)

lab.scenario("a limit has the last word after a collider", function()
  local hand =
    lab.sphere { center = lab.keyframes { { 0, { -0.08, 1.41, 0 } }, { 0.3, { 0, 1.41, 0 } } }, radius = 0.05 }
  check.within_limits(lab.simulate { avatar = strand { cone = 15 }, colliders = { hand }, seconds = 0.25 })
end)

lab.scenario("a hinge keeps its link in one plane", function()
  check.within_limits(lab.simulate { avatar = strand { hinge = 30 }, root = dash { 1, 0, 1 }, seconds = 0.5 })
end)

lab.scenario("a turned limit allows one side only", function()
  local one_sided = strand { pitch = 20, yaw = 10, rotation = { axis = { 1, 0, 0 }, degrees = 20 } }
  for _, z in ipairs { 1, -1 } do
    check.within_limits(lab.simulate { avatar = one_sided, root = dash { 0, 0, z }, seconds = 0.5 })
  end
end)
