-- Every symmetry on one rig that has a fork, gravity and a collider. Each line runs the plan again, changed in one way.
local lab = require("springlab")
local check = lab.check

for _, model in ipairs { "particle", "vrm" } do
  lab.scenario("a forked strand keeps its symmetries: " .. model, function()
    local function chain(keys)
      keys.length, keys.gravity, keys.radius, keys.groups = 0.1, 0.2, 0.02, "head"
      return keys
    end
    local rig = lab.rig {
      chains = {
        chain { name = "hair", at = { 0, 1.5, 0 }, links = 4 },
        chain { name = "side", parent = "hair_2", at = { 0.03, 0, 0 }, links = 2 },
      },
      groups = { { name = "head", colliders = lab.sphere { center = { -0.08, 1.2, 0.03 }, radius = 0.04 } } },
    }
    local run = lab.simulate {
      avatar = rig,
      model = model,
      -- The dead zone is a hard step of 2 mm on these links, which rounding alone can tip.
      particle = { dead_zone = false },
      scale_forces = true,
      scale_radii = true,
      seconds = 1.5,
      root = function(t)
        return { position = { 0.2 * lab.smoothstep(0, 0.5, t), 0, 0 } }
      end,
    }

    check.same_at_scale(run, { factor = 2 })
    check.same_when_moved(run)
    check.same_when_delayed(run, { delay = 1 })
    check.same_when_reordered(run)
    check.same_across_versions(run)
    check.repeatable(run)
  end)
end
