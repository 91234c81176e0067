-- Real files contain broken references (pixiv/three-vrm PR #1549, #1840, #1852; vrm-c/UniVRM #2324, PR #2220).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

---Sets `key` in the first entry of `list`. The sound strand uses the second spring, group and collider.
local function defect(name, version, list, key, value)
  lab.scenario("F20 " .. name .. " stays local", function()
    local function ball(z)
      return { colliders = lab.sphere { center = { 0.03, 1.1, z }, radius = 0.05 } }
    end
    local other = field.chain { name = "other", at = { 0, 1.5, 1 }, groups = 0 }
    local rig = lab.rig { chains = { other, field.chain { groups = 1 } }, groups = { ball(1), ball(0) } }
    local function damage(file)
      (file.extensions.VRMC_springBone or file.extensions.VRM.secondaryAnimation)[list][1][key] = value
    end
    local function nudged(patch, strict)
      local avatar = lab.avatar { from = rig, version = version, patch = patch, strict = strict }
      return lab.simulate { avatar = avatar, root = field.nudge, seconds = 1 }
    end
    local broken = nudged(damage)

    check.agrees(broken, { with = nudged(nil, true), bones = "hair" })
    check.that("a warning names the entry", table.concat(broken.warnings):find(list .. "[0]", 1, true) ~= nil)
    check.that("strict loading refuses it", not pcall(nudged, damage, true))
  end)
end

defect("a collider on node -1", "1.0", "colliders", "node", -1)
defect("collider group -1", "1.0", "springs", "colliderGroups", { -1 })
defect("a root bone of -1", "0.x", "boneGroups", "bones", { -1 })
defect("a spring with no joints", "1.0", "springs", "joints", nil)
defect("a group with no colliders", "1.0", "colliderGroups", "colliders", {})
