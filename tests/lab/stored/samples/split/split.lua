local lab = require("springlab")
lab.scenario("sway", { split = true }, function()
  local sweep = lab.sweep {
    avatar = lab.rig { chains = { { name = "hair", links = 2, length = 0.1 } } },
    root = function(t)
      return { position = { 0.1 * math.sin(6 * t), 0, 0 } }
    end,
    frames = 8,
    vary = { drag = { 0.2, 0.6 } },
    checks = { stable = {} },
  }
  lab.check.finite(sweep:replay(1))
end)
