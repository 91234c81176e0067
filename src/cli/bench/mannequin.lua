-- The job on which `springlab bench` compares a whole run with three-vrm's spring update.
local lab = require("springlab")

lab.scenario("a minute's run", function()
  local run = lab.simulate { avatar = "builtin:mannequin", clip = "builtin:run", frames = lab.param("frames", 3600) }
  lab.check.stable(run)
  lab.check.lag(run, { min_degrees = 2 })
end)
