-- The same avatar moves differently after conversion from 0.x to 1.0 (vrm-c/UniVRM PR #996, PR #1460, PR #880).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

---A forked strand beside a sphere. A 1.0 file spells out the 0.07 m ends that a 0.x file implies.
local function nudged(version)
  local tail = version == "1.0" and { 0, -0.07, 0 } or nil
  local ball = lab.sphere { name = "ball", node = "head", center = { 0.03, -0.3, 0.02 }, radius = 0.03 }
  local rig = lab.rig {
    nodes = { { name = "head", at = { 0, 1.5, 0 } } },
    chains = {
      field.chain { parent = "head", at = { 0, 0, 0 }, groups = 0, tail = tail },
      field.chain { name = "side", parent = "hair_1", at = { -0.05, 0, 0 }, links = 2, groups = 0, tail = tail },
    },
    groups = { { colliders = ball } },
  }
  local avatar = lab.avatar { from = rig, version = version }
  return lab.simulate { avatar = avatar, root = field.nudge, seconds = 2, label = version }
end

lab.scenario("F19 a 0.x avatar moves as its 1.0 twin does", function()
  local old, new = nudged("0.x"), nudged("1.0")

  -- The lab turns a 0.x avatar to face +Z, so there is no half turn left to make.
  check.agrees(new, { with = old, tolerance = 0.0001 })
  check.same_across_versions(new, { tolerance = 0.0001 })
  for _, leaf in ipairs { "hair_4", "side_2" } do
    check.peak(old, { name = leaf .. " turns", y = "turn", bones = leaf .. "$", min = 0.1 })
  end
  check.that(
    "spheres apart",
    old:collider("ball").center:distance(new:collider("ball").center),
    { max = 1e-6, unit = "m" }
  )
end)
