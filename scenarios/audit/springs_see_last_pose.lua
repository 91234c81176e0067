-- Springs must step after every stage that poses the avatar. If they step before one, they answer it a frame late.
local lab = require("springlab")

lab.scenario("hair lags on the very frame on which the head turns", function()
  local avatar = lab.rig {
    nodes = { { name = "head", at = { 0, 1.5, 0 } } },
    chains = { { name = "fringe", parent = "head", at = { 0, 0, 0.1 }, links = 1, length = 0.1 } },
  }
  local function glance(_, frame)
    return { yaw = frame < 10 and 0 or 20 }
  end
  local run = lab.simulate { avatar = avatar, nodes = { head = glance }, frames = 20 }
  lab.check.lag(run, { frames = { 10, 11 }, min_degrees = 8 })
end)
