-- A fast hand passes through hair between two frames. How fast is too fast?
local lab = require("springlab")

local strand = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 4, length = 0.1, radius = 0.02 } } }

---At speed 1, the hand crosses the tip at 1 m/s.
local hand = lab.sphere {
  name = "hand",
  radius = 0.03,
  center = function(t)
    return { t - 0.5, 1.1, 0.005 }
  end,
}

lab.scenario("no slow hand tunnels, whatever the stiffness", function()
  lab.sweep {
    avatar = strand,
    colliders = { hand },
    seconds = 1,
    vary = { speed = { from = 1, to = 5, steps = 9 }, stiffness = { from = 0.25, to = 4, steps = 8, log = true } },
    checks = { stable = {}, no_tunnelling = {} },
  }
end)

lab.scenario("a hand first tunnels when it moves its own width in a frame", function()
  local found = lab.boundary {
    avatar = strand,
    colliders = { hand },
    seconds = 1,
    vary = { speed = { from = 1, to = 12, steps = 111 } },
    checks = { no_tunnelling = {} },
  }
  -- Hand and joint together are 0.1 m across, which is 6 m/s at 60 fps. The frames must also happen to miss it.
  lab.check.that("the least speed that tunnels", found.value or math.huge, { min = 5.9, max = 7.5, unit = "m/s" })
end)
