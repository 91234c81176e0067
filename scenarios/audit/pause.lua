-- `pause-leaves-tails`: springs that stay behind while a paused avatar moves on whip across when it resumes.
local lab = require("springlab")
local check = lab.check

for _, model in ipairs { "particle", "vrm" } do
  lab.scenario("a strand that was carried while paused gets no kick: " .. model, function()
    local run = lab.simulate {
      avatar = lab.rig { chains = { { name = "hair", links = 4, length = 0.1 } } },
      model = model,
      seconds = 1.5,
      events = { { at = 0.25, pause = 0.75 } },
      root = function(t)
        return { position = { 0.3 * lab.smoothstep(0.4, 0.8, t), 0, 0 } }
      end,
    }

    check.no_kick(run)
  end)
end
