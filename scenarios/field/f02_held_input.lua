-- Hair shakes while the character walks at constant speed (vrm-c/UniVRM #2293, PR #430).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

lab.scenario("F02 a steady walk gives steady hair", function()
  local function walking(label, clock)
    local function root(t)
      return { position = { 0.5 * clock(t), 0, 0 } }
    end
    return lab.simulate { avatar = field.strand(), seconds = 5, root = root, label = label }
  end
  local fresh = walking("fresh on every frame", function(t)
    return t
  end)
  local held = walking("held on a 50 Hz tick", function(t)
    return math.floor(t * 50 + 1e-9) / 50
  end)

  check.steady(fresh, { bones = "hair_4", seconds = { 3, 5 }, max = 0.0005 })
  field.limit.steady(
    held,
    { bones = "hair_4", seconds = { 3, 5 }, max = 0.0005, known_failure = "the two clocks beat" }
  )

  local shake = lab.measure(held, { y = "root_x", bones = "hair_4", seconds = { 3, 5 } })
  field.figure.that("peak to peak", shake.range, { near = 0.0074, tolerance = 0.0001, unit = "m" })
  field.figure.that("frequency", shake.frequency, { near = 10, tolerance = 0.1, unit = "Hz" })
  lab.plot({ fresh, held }, { y = "root_x", bones = "hair_4" })
end)
