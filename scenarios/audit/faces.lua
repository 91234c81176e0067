-- Blendshape transfer onto an awkward head: teeth just behind the lips, a seam, another unit and reversed winding.
local lab = require("springlab")
local check = lab.check

lab.scenario("a transferred jaw opens without tearing the lips", function()
  local face = lab.transfer { template = "builtin:face", target = "builtin:head" }

  check.tears(face)
  check.frozen(face)
  check.flipped(face)
  check.cracks(face)
  check.amplitude(face, { min_ratio = 0.9, max_ratio = 1.1 })
end)

lab.scenario("a transferred blink shuts an eye that is twice as tall as the template's", function()
  local face = lab.transfer { template = "builtin:blinking", target = "builtin:wide_eyed", shapes = "eyeBlinkLeft" }

  check.closes(face)
end)
