-- Gravity is 9.8 times too strong (arkavo-org/VRMMetalKit #324).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

-- A CPU and a GPU that share this mistake still agree, so it takes a closed form to find.
lab.scenario("F22 an arm falls and sags as the closed form says", function()
  local run = lab.simulate { avatar = field.arm { gravity = 0.5 }, seconds = 10 }

  -- Ref: 7.12 mm; 57.3 mm with the extra factor.
  local drop = 0.1 * math.sin(math.atan(0.5 / 60, 0.1 + 1 / 60))
  field.figure.stays(run, { y = "lag_y", bones = "arm_1", frames = { 1, 2 }, near = -drop, tolerance = 1e-5 })
  -- Ref: 26.57 degrees; 78.47 with the extra factor.
  check.sag(run, { stiffness = 1, gravity = 0.5 })
end)
