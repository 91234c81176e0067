-- The elbow jumps during a smooth reach (guillaumeblanc/ozz-animation #172, #187).
local lab = require("springlab")
local humanoid = require("../devices/humanoid")
local check = lab.check

local SHOULDER, FORWARD = lab.vector(0.16, 1.35, 0), { 0, 0, 1 }
local NEAR_THE_HINT = "the plane of the bend is undefined where the reach runs along the hint"

local function follow(label, offset, hint, known_failure)
  local function target(t)
    return SHOULDER + offset(t)
  end
  local run = humanoid.simulate { ik = { left = { target = target, hint = hint } }, seconds = 4, label = label }
  check.finite(run)
  check.reach(run, { max = 0.005 })
  check.continuity(run, { max_step = 0.02, known_failure = known_failure })
end

-- From straight up to straight down, passing `degrees` beside the front.
local function half_circle(degrees)
  return function(t)
    local angle, aside = math.pi * t / 4, math.rad(degrees)
    return lab.vector(math.sin(angle) * math.sin(aside), math.cos(angle), math.sin(angle) * math.cos(aside)) * 0.4
  end
end

lab.scenario("F30 the elbow jumps where the reach passes its hint", function()
  follow("2 degrees from the hint", half_circle(2), FORWARD, NEAR_THE_HINT)
  follow("through the hint", half_circle(0), FORWARD, NEAR_THE_HINT)
  follow("with a hint off the path", half_circle(0), { 1, 0, 0 })
end)

lab.scenario("F30 the elbow straightens smoothly as the target leaves its reach", function()
  follow("out to 0.6 m and back", function(t)
    return { 0.6 - 0.1 * math.abs(t - 2), 0, 0 }
  end, FORWARD)
end)
