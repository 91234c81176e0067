-- Chains and colliders that depend on each other (pixiv/three-vrm PR #1462, PR #1556).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

lab.scenario("F18 two strands that carry each other's colliders", function()
  local function ball_on(name)
    return { name = name, colliders = lab.sphere { node = name .. "_2", center = { 0, 0, 0 }, radius = 0.02 } }
  end
  local avatar = lab.rig {
    chains = {
      field.chain { name = "a", groups = "b" },
      field.chain { name = "b", at = { 0.05, 1.5, 0 }, groups = "a" },
    },
    groups = { ball_on("a"), ball_on("b") },
  }
  local run = lab.simulate { avatar = avatar, root = field.nudge, seconds = 4 }

  local cycles = 0
  for _, warning in ipairs(run.warnings) do
    cycles = cycles + (warning:find("cycle") and 1 or 0)
  end
  check.that("warnings that name the cycle", cycles, { min = 1, max = 1 })
  check.finite(run)
  check.repeatable(run)
end)
