-- Clipping: colliders that act as they should keep the drawn skirt out of the drawn legs.
local lab = require("springlab")

lab.scenario("a run leaves the skirt outside the legs", function()
  local run = lab.simulate { avatar = "builtin:mannequin", clip = "builtin:run", seconds = 1, fps = 30 }
  lab.check.clipping(run, { chains = "skirt", parts = "Leg", every = 3 })
end)
