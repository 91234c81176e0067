-- VRMMetalKit's bug 4, `stale-root-history`. A root's previous position was taken from the last substep, not the last frame.
-- With one substep to a frame the two are the same, so 120 fps cannot show it.
local lab = require("springlab")
local check = lab.check

for _, fps in ipairs { 30, 60 } do
  lab.scenario("a root's history is last frame's animated position at " .. fps .. " fps", function()
    local run = lab.simulate {
      avatar = lab.rig { chains = { { name = "link", links = 1, length = 1, stiffness = 0, drag = 0 } } },
      model = "particle",
      fps = fps,
      frames = 1,
      root = function(t)
        return { position = { t > 0 and 1 or 0, 0, 0 } }
      end,
    }

    -- Sound: 0. Faulty: 0.75 m at 30 fps, and 0.5 m at 60.
    check.root_history(run, { tolerance = 0.001 })
  end)
end
