-- One strand of hair, against closed forms.
local lab = require("springlab")
local check = lab.check

local strand = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 4, length = 0.1, radius = 0.02 } } }

lab.scenario("an arm sags to where stiffness and gravity balance", function()
  local gravity = lab.param("gravity", 0.5)
  local chain =
    { name = "arm", at = { 0, 1.5, 0 }, direction = { 1, 0, 0 }, links = 1, length = 0.1, gravity = gravity }
  local run = lab.simulate { avatar = lab.rig { chains = { chain } }, seconds = 5 }

  local sag, expected = run:column("sag", "arm_1"), math.deg(math.atan(gravity))
  check.that("the last sag", sag[#sag], { min = expected - 0.1, max = expected + 0.1, unit = "deg", run = run })
  lab.plot(run, { y = "sag" })
end)

lab.scenario("a nudged strand swings, and settles under its root", function()
  local run = lab.simulate {
    avatar = strand,
    root = function(t)
      return { position = { 0.1 * lab.smoothstep(0, 0.5, t), 0, 0 } }
    end,
    seconds = 4,
  }

  check.stable(run, { max_link = 0.11 })
  check.lag(run, { bones = "hair_4", min_degrees = 5 })
  check.settles(run)
  check.that(
    "the tip's distance from rest",
    run:position("hair_4"):distance { 0.1, 1.1, 0 },
    { max = 1e-4, unit = "m" }
  )
end)

lab.scenario("a slow sphere pushes a strand aside, and stays out of it", function()
  local function center(t)
    return { -0.2 + 0.2 * t, 1.1, 0.005 }
  end
  local run =
    lab.simulate { avatar = strand, colliders = { lab.sphere { center = center, radius = 0.03 } }, seconds = 2 }

  check.clearance(run)
  check.no_tunnelling(run)
  check.that("frames in contact", #run:contacts { bones = "hair_4" }, { min = 10, run = run })
end)

lab.scenario("a reset after a teleport leaves no swing", function()
  local events = { { at = 1, teleport = { 10, 0, 0 }, reset = true } }
  local run = lab.simulate { avatar = strand, events = events, seconds = 2 }

  check.no_kick(run)
end)
