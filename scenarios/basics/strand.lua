-- One strand of hair, against closed forms.
local lab = require("springlab")
local check = lab.check

lab.scenario("an arm sags to where stiffness and gravity balance", function()
  local gravity = lab.param("gravity", 0.5)
  local arm = lab.rig {
    chains = { { name = "arm", at = { 0, 1.5, 0 }, direction = { 1, 0, 0 }, links = 1, length = 0.1, gravity = gravity } },
  }
  local run = lab.simulate { avatar = arm, seconds = 5 }

  local sag = (run:position("arm_1") - run:position("arm_0")):angle { 1, 0, 0 }
  local expected = math.deg(math.atan(gravity))
  check.that("sag in degrees", sag, { min = expected - 0.1, max = expected + 0.1 })
end)
