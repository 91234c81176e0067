-- A whole avatar under a clip. `--set avatar=FILE` and `--set clip=FILE` put your own in their place.
local lab = require("springlab")
local check = lab.check

for _, model in ipairs { "vrm", "three-vrm", "particle" } do
  lab.scenario("an avatar's springs swing and stay sound: " .. model, function()
    local run = lab.simulate {
      avatar = lab.param("avatar", "builtin:mannequin"),
      clip = lab.param("clip", "builtin:run"),
      root = function(t)
        return { position = { 0, 0, t }, yaw = 30 * math.sin(2 * t) }
      end,
      velocity = model == "particle" and "root" or nil,
      model = model,
      seconds = lab.param("seconds", 2),
    }

    check.stable(run)
    check.lag(run, { min_degrees = 5 })
  end)
end
