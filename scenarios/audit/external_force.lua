-- A side force of 0.5 against a stiffness of 1 rests at atan(0.5), which is 26.57 degrees.
local lab = require("springlab")

local strand = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 1, length = 0.1 } } }

lab.scenario("an external force moves both versions of an avatar alike", function()
  for _, version in ipairs { "0.x", "1.0" } do
    local avatar = lab.avatar { from = strand, version = version }
    local run = lab.simulate { avatar = avatar, force = { 0.5, 0, 0 }, seconds = 1.5, label = version }
    lab.check.lag(run, { bones = "hair_1$", seconds = { 1.25, 1.5 }, min_degrees = 26.52, max_degrees = 26.62 })
  end
end)
