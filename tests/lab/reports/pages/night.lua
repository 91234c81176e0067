local lab = require("springlab")

local function hair(links)
  return lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = links, length = 0.1, radius = 0.01 } } }
end

local function sway(more)
  more.avatar, more.seconds = more.avatar or hair(4), more.seconds or 1
  more.root = more.root
    or function(t)
      return { position = { (0.3 + lab.param("nudge", 0)) * math.sin(4 * t), 0, 0 } }
    end
  return lab.simulate(more)
end

-- Too long for the player to keep every frame, and at its wildest late.
lab.scenario("a long sway", function()
  local function root(t)
    local nudge = lab.param("nudge", 0)
    return { position = { (0.01 + nudge + (0.3 + 5e4 * nudge) * math.exp(-(t - 71.3) ^ 2)) * math.sin(9 * t), 0, 0 } }
  end
  lab.check.finite(sway { avatar = hair(20), model = "particle", root = root, seconds = 80 })
end)

lab.scenario("a short sway", function()
  lab.check.stable(sway {})
end)

lab.scenario("a swing against a ball", function()
  local run = sway { colliders = { lab.sphere { name = "ball", center = { 0.25, 1.15, 0 }, radius = 0.08 } } }
  lab.check.stable(run)
  lab.check.lag(run, { bones = "hair_4", max_degrees = 0.5 })
  lab.check.clearance(run, { min = 0.01 })
end)

lab.scenario("another rate", function()
  lab.check.same_at_rate(sway {}, { fps = 120, share = 0.01, known_failure = "drag is applied once a step" })
end)

lab.scenario("elsewhere", function()
  lab.check.same_when_moved(sway {})
end)

-- Each worst point lies just by a limit, at either end and in the middle of its plot.
lab.scenario("crowded plots", function()
  for _, seconds in ipairs { 0.1, 0.4, 0.75, 1 } do
    local run = sway { seconds = seconds }
    local peak = lab.measure(run, { y = "lag" }).max
    lab.check.lag(run, { min_degrees = 0.97 * peak, max_degrees = 1.01 * peak })
    lab.check.link_length(run)
    lab.check.stays(run, { y = "lag_distance", min = -0.001, max = 1 })
  end
end)
