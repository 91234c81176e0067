-- A kick on the first frame (vrm-c/UniVRM #2608).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

lab.scenario("F07 a centered strand that starts far from the origin stays at rest", function()
  local avatar = field.strand { center = "root" }
  local placed = lab.simulate { avatar = avatar, root = { position = { 3, 0, -2 }, yaw = 90 }, seconds = 1 }

  check.stays_at_rest(placed, { max = 0.00001 })
  check.same_when_moved(lab.simulate { avatar = avatar, seconds = 1 }, { tolerance = 0.00001 })
end)
