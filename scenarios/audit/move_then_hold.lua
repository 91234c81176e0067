-- The state of a sound solver, on the motion that flutter is meant for: move, then hold still.
-- Catches `drag-ignored`, `no-distance-pass` and `rotation-not-normalized`.
local lab = require("springlab")
local check = lab.check

for _, model in ipairs { "particle", "vrm" } do
  lab.scenario("a limp strand keeps its shape and comes to rest: " .. model, function()
    local run = lab.simulate {
      avatar = lab.rig { chains = { { name = "hair", links = 4, length = 0.1, stiffness = 0, gravity = 1 } } },
      model = model,
      seconds = 5,
      root = function(t)
        return { position = { 0.3 * lab.smoothstep(0, 0.3, t), 0, 0 } }
      end,
    }

    check.stable(run, { max_link = 0.11 })
    check.link_length(run)
    check.unit_rotations(run)
    check.substeps_add_up(run)
    if model == "particle" then
      check.no_guards(run)
    end
    -- Under `particle`, sound: 1.9 mm with a ratio of 0.22. With no drag: over 100 mm.
    check.no_flutter(run, { bones = "hair_4", frames = { 120, 300 }, max_rms = 0.005, max_ratio = 0.5 })
  end)
end
