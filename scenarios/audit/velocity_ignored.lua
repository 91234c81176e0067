-- VRMMetalKit's bug 11, `velocity-ignored`. Nothing passed the character's velocity to the solver.
-- The link has no stiffness: with any, the drift stays inside write-back's dead zone and a sound solver shows none.
local lab = require("springlab")
local check = lab.check

lab.scenario("a hanging link trails a running character", function()
  local link = lab.rig { chains = { { name = "link", links = 1, length = 0.1, stiffness = 0, gravity = 1 } } }
  local function moving_at(speed)
    return lab.simulate { avatar = link, model = "particle", fps = 30, frames = 149, velocity = { speed, 0, 0 } }
  end

  -- Sound: a head wind of half the velocity against gravity, so -24.72 mm. Faulty: 0.
  local expected = -0.1 * 2.5 / math.sqrt(2.5 ^ 2 + 9.8 ^ 2)
  check.drift(moving_at(5), {
    from = moving_at(0),
    bones = "link_1",
    frames = { 60, 150 },
    along = { 1, 0, 0 },
    near = expected,
    tolerance = 0.0005,
  })
end)
