-- VRMMetalKit's bug 6, `no-inertia-compensation`. The step that holds a chain back as its parent rises was commented out.
-- It takes a level link and a fast rise to show: a hanging chain has no lag either way.
local lab = require("springlab")
local check = lab.check

lab.scenario("a level link lags behind a rising root", function()
  local arm = lab.rig { chains = { { name = "arm", direction = { 1, 0, 0 }, links = 1, length = 0.1 } } }
  local function moving_at(speed)
    local function lift(t)
      return { position = { 0, speed * t, 0 } }
    end
    return lab.simulate { avatar = arm, model = "particle", fps = 60, frames = 30, root = lift, label = speed .. " m/s" }
  end
  local rising, falling = moving_at(1.2), moving_at(-1.2)

  -- Sound: 41.16 degrees. With bug 4: 22.03. With this one: 11.31, as when falling.
  check.lag(rising, { bones = "arm_1", min_degrees = 30 })
  check.lag(falling, { bones = "arm_1", min_degrees = 5, max_degrees = 15 })
  lab.plot({ rising, falling }, { y = "lag" })
end)
