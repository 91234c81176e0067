local lab = require("springlab")

lab.scenario("a hand at many speeds", function()
  lab.sweep {
    avatar = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 4, length = 0.1, radius = 0.02 } } },
    root = function(t)
      return { position = { 0.05 * math.sin(2 * t), 0, 0 } }
    end,
    seconds = 0.5,
    vary = { speed = { 1, 2, 3, 4, 6.6, 12 }, stiffness = { from = 0.25, to = 4, steps = 5, log = true } },
    checks = {
      finite = {},
      away = { check = "peak", y = "lag_distance", max = 0.04 },
      lag = { max_degrees = 1, record = false },
    },
  }
end)

lab.scenario("a log axis", function()
  lab.sweep {
    avatar = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 2, length = 0.1 } } },
    root = function(t)
      return { position = { 0.05 * math.sin(8 * t), 0, 0 } }
    end,
    seconds = 0.3,
    worlds = 96,
    vary = { stiffness = { from = 0.1, to = 10, log = true }, drag = { from = 0.1, to = 0.9 } },
    checks = { lag = { max_degrees = 90 } },
  }
end)
