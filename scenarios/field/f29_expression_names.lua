-- Bones follow, expressions never do (ruyo/VRM4U #395). The thread gives no cause; unmatched names are one.
local lab = require("springlab")
local humanoid = require("../devices/humanoid")
local check, vmc = lab.check, lab.vmc

lab.scenario("F29 0.x expression names reach a 1.0 avatar, and the rest are reported", function()
  local sent = { vmc.value("Joy", 1), vmc.value("A", 0.5), vmc.value("Blink_L", 1), vmc.value("NoSuchShape", 1) }
  local run = humanoid.simulate { vmc = vmc.stream { { at = 0.1, vmc.bundle(sent), vmc.apply() } }, seconds = 0.5 }
  local meant = humanoid.simulate { expressions = { happy = 1, aa = 0.5, blinkLeft = 1 }, seconds = 0.5 }

  check.expressions_agree(run, { with = meant, seconds = { 0.1, 0.5 } })
  check.inputs_accounted(run, { unmatched_expression = 1 })
  check.that("NoSuchShape is listed once", run:vmc().names.unmatched_expression.NoSuchShape == 1)
end)
