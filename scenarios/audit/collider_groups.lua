-- VRMMetalKit's bug 7, `collider-group-wraps`: groups were bits of a 32-bit mask, so group 32 acted as group 0.
-- Upstream's fix, `collider-group-clamped`, passes its own test and fails those for groups 31, 32 and 200.
local lab = require("springlab")
local check = lab.check

---A link whose chain lists one of 201 groups. All are far away but `near`, whose sphere overlaps the tip.
---@param model springlab.Model
---@param listed integer
---@param near integer
---@return springlab.Run
local function among_groups(model, listed, near)
  local groups = {}
  for group = 0, 200 do
    local center = group == near and { 0.1, 1, 0 } or { 100, 100, 100 }
    groups[group + 1] = { colliders = { lab.sphere { name = "group" .. group, center = center, radius = 0.3 } } }
  end
  local link = { name = "link", direction = { 0, 1, 0 }, links = 1, length = 1, stiffness = 0, drag = 0, radius = 0.1 }
  link.groups = { listed }
  return lab.simulate { avatar = lab.rig { chains = { link }, groups = groups }, model = model, frames = 1 }
end

for _, model in ipairs { "particle", "vrm" } do
  -- When the sphere acts, the tip moves 0.534 m under `particle` and 0.29 m under `vrm`.
  for _, listed in ipairs { 0, 31 } do
    lab.scenario("group 32 leaves a chain of group " .. listed .. " alone: " .. model, function()
      local run = among_groups(model, listed, 32)
      check.group_filtering(run)
      check.stays_at_rest(run, { max = 0.05 })
    end)
  end

  for _, group in ipairs { 31, 32, 200 } do
    lab.scenario("group " .. group .. " moves its own chain: " .. model, function()
      check.peak(among_groups(model, group, group), { y = "lag_distance", min = 0.05 })
    end)
  end
end
