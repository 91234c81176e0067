-- VRMMetalKit's bug 2, `collapse-wrong-axis`. A link of no length recovered along its own joint's bind direction, which for a
-- chain's last joint is straight down, instead of along its parent's.
local lab = require("springlab")
local check = lab.check

lab.scenario("a collapsed link recovers along its bind direction", function()
  -- Stiffness or gravity would part the two points before the distance pass meets them.
  local link = { name = "link", direction = { 1, 0, 0 }, links = 1, length = 1, stiffness = 0, drag = 0 }
  local run = lab.simulate {
    avatar = lab.rig { chains = { link } },
    model = "particle",
    fps = 120,
    frames = 1,
    -- In its one substep the root lands exactly on its child.
    root = function(t)
      return { position = { t > 0 and 1 or 0, 0, 0 } }
    end,
  }

  -- Sound: (1, 0, 0) from the root, so 0 degrees. Faulty: (0, -1, 0), so 90.
  check.lag(run, { bones = "link_1", max_degrees = 45 })
  check.no_guards(run)
end)
