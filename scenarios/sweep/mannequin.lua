-- The benchmark's workload as a scenario. Try `--set worlds=100000` on a real GPU.
local lab = require("springlab")

lab.scenario("the running mannequin is stable and swings, whatever its stiffness and drag", { split = true }, function()
  lab.sweep {
    avatar = "builtin:mannequin",
    clip = "builtin:run",
    seconds = lab.param("seconds", 5),
    worlds = lab.param("worlds", 64),
    verify = lab.param("verify", 4),
    vary = { stiffness = { from = 0.25, to = 4 }, drag = { from = 0.1, to = 0.9 } },
    checks = {
      stable = {},
      lag = { min_degrees = 2 },
      -- The algorithm lets a pushed joint back in, so this is mapped and not judged.
      clearance = { record = false },
    },
  }
end)
