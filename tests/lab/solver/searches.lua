-- `lab.optimise`, and the parameters and figures that sweeps have beyond a kernel's gains.
local lab = require("springlab")
local check = lab.check

local strand = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 4, length = 0.1, radius = 0.01 } } }

local function nudged(more)
  more.avatar, more.seconds = more.avatar or strand, 1
  more.root = function(t)
    return { position = { 0.1 * lab.smoothstep(0, 0.4, t), 0, 0 } }
  end
  return more
end

local SETTINGS = { stiffness = { from = 0.25, to = 4, log = true }, drag = { from = 0.05, to = 0.9 } }

local function peak(run)
  return lab.measure(run, { y = "lag_distance" }).max
end

lab.scenario("the optimiser finds the settings that made its target, and the same ones again", function()
  local target = lab.simulate(nudged { avatar = strand:with_joints { stiffness = 2, drag = 0.25 } })
  local best = lab.optimise(nudged { target = target, vary = SETTINGS })
  local again = lab.optimise(nudged { target = target, vary = SETTINGS })
  assert(best.passed and best.figure == again.figure and best.values.drag == again.values.drag)
  check.that("stiffness", best.values.stiffness, { min = 1.98, max = 2.02 })
  check.that("drag", best.values.drag, { min = 0.245, max = 0.255 })
  check.that("what is left of the distance", best.figure / best.start, { max = 0.02 })
end)

lab.scenario("it stops at the edge of a constraint, whether its figure is a check's or a function's", function()
  for _, objective in ipairs { { y = "lag_distance" }, peak } do
    local best = lab.optimise(nudged {
      minimise = objective,
      vary = { stiffness = { from = 0.25, to = 40, log = true } },
      checks = { lag = { min_degrees = 5 } },
      worlds = 8,
      rounds = 15,
    })
    assert(best.passed and math.abs(best.figure - peak(best.run)) < 1e-5)
    check.lag(best.run, { min_degrees = 5, max_degrees = 5.1 })
  end
end)

lab.scenario("a sweep's frame rate, model and collider position are those of a run alone", function()
  local function ball(x)
    return { lab.sphere { center = { x, 1.15, 0 }, radius = 0.05 } }
  end
  local sweep = lab.sweep(nudged {
    colliders = ball(0.1),
    vary = { fps = { 30, 90 }, model = { "vrm", "three-vrm" }, collider_x = { 0, 0.03 } },
    checks = { stable = {} },
    figures = { furthest = peak },
  })
  assert(sweep.worlds == 8)
  for world = 1, sweep.worlds do
    local row = sweep:row(world)
    local alone = lab.simulate(nudged { colliders = ball(0.1 + row.collider_x), fps = row.fps, model = row.model })
    check.agrees(sweep:replay(world), { with = alone })
    assert(math.abs(row.furthest - peak(alone)) < 1e-6)
  end
end)
