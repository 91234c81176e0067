-- Two mistakes in recording that make lag read zero everywhere, so that every upper limit passes: `physics-off` and
-- `rigid-from-simulated-parent`. Only a lower limit catches them.
local lab = require("springlab")
local check = lab.check

for _, model in ipairs { "particle", "vrm" } do
  lab.scenario("a sidestep is recorded with lag: " .. model, function()
    local run = lab.simulate {
      avatar = lab.rig { chains = { { name = "hair", links = 4, length = 0.1 } } },
      model = model,
      seconds = 1,
      root = function(t)
        return { position = { 0.3 * lab.smoothstep(0, 0.3, t), 0, 0 } }
      end,
    }

    check.lag(run, { bones = "hair_1", min_degrees = 5 })
    -- A third mistake, `positions-not-updated`, leaves the bones behind and so gives plenty of lag.
    check.moves_with_animation(run)
    check.near_parent(run)
    check.stable(run, { max_link = 0.15 })
    -- The rigid-follow tip goes with the root alone, whatever the links above it do.
    local rigid = run:rigid("hair_4", 9)
    check.that("rigid-follow error", rigid:distance { 0.15, -0.4, 0 }, { max = 1e-5, unit = "m", run = run })
  end)
end
