-- Radii and the implied tail ignore scale (vrm-c/UniVRM #922, PR #935).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

local function beside_a_sphere(scale_at)
  local ball = lab.sphere { name = "ball", center = { 0.03, 1.1, 0 }, radius = 0.05 }
  local rig = lab.rig { chains = { field.chain { groups = 0 } }, groups = { { colliders = ball } } }
  local function about_the_anchor(t)
    return { position = { 0, 1.5 * (1 - scale_at(t)), 0 }, scale = scale_at(t) }
  end
  local avatar = lab.avatar { from = rig, version = "0.x" }
  return lab.simulate { avatar = avatar, root = about_the_anchor, seconds = 6, scale_forces = true, scale_radii = true }
end

for when, from in pairs { ["before the first step"] = -1, ["in mid-run"] = 1 } do
  lab.scenario("F05 a strand that is halved " .. when .. " rests in half the pose", function()
    local whole = beside_a_sphere(function()
      return 1
    end)
    local half = beside_a_sphere(function(t)
      return 1 - 0.5 * math.min(math.max(t - from, 0), 1)
    end)

    check.agrees(half, { with = whole, scale = 0.5, offset = { 0, 0.75, 0 }, seconds = { 5, 6 }, tolerance = 0.0005 })
    check.no_push_without_overlap(half)
    check.stays(half, { y = "link_length", bones = "tail", seconds = { 5, 6 }, near = 0.035, tolerance = 1e-5 })
    check.stays(half, { y = "hit_radius", bones = "hair_4$", seconds = { 5, 6 }, near = 0.01, tolerance = 1e-6 })
    check.that("collider radius", half:collider("ball").radius, { near = 0.025, tolerance = 1e-6, unit = "m" })
  end)
end
