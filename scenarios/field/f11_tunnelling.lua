-- A fast hand passes straight through hair (vrm-c/UniVRM #52; arkavo-org/VRMMetalKit #313).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

local function swiped(speed, shift)
  local function path(t)
    return { -0.5 + shift + speed * t, 1.1, 0.005 }
  end
  local hand = lab.sphere { center = path, radius = 0.03 }
  return lab.simulate { avatar = field.strand(), colliders = { hand }, seconds = 1 / speed, label = speed .. " m/s" }
end

lab.scenario("F11 a hand does not pass through hair", function()
  for _, ref in ipairs { { 0.5, 12 }, { 2, 4 }, { 6, 1 }, { 12, 0 } } do
    local run = swiped(ref[1], 0)
    if ref[2] == 0 then
      field.limit.no_tunnelling(run, { known_failure = "colliders are tested at frames only" })
    else
      check.no_tunnelling(run)
    end
    -- Most adapters report no contacts, and to ask for them would end the scenario.
    if lab.engine() == nil then
      check.that("contacts at " .. run.label, #run:contacts(), { near = ref[2], tolerance = 0, run = run })
    end
  end
end)

lab.scenario("F11 whether a fast hand misses depends on where it starts", function()
  local function misses(speed)
    local count = 0
    for start = 0, 9 do
      count = count + (check.no_tunnelling(swiped(speed, 0.02 * start), { record = false }).passed and 0 or 1)
    end
    return count
  end
  field.figure.that("misses of ten at 12 m/s", misses(12), { near = 5, tolerance = 0 })

  local slowest = 4
  while slowest < 12 and misses(slowest) == 0 do
    slowest = slowest + 1
  end
  -- A miss needs a step longer than the 0.1 m that the hand and the hit radius span.
  check.that("no slower hand misses", slowest, { min = 0.1 * 60, unit = "m/s" })
  field.figure.that("slowest speed that misses", slowest, { max = 8, unit = "m/s" })
end)
