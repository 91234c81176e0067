-- Setup, motion, expectation. Metres, seconds and degrees; +Y is up, and avatars face +Z.
local lab = require("springlab")
local check = lab.check

lab.scenario("a strand swings when its root is nudged, then comes to rest", function()
  local strand = lab.rig {
    chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 4, length = 0.1, drag = lab.param("drag", 0.4) } },
  }
  local run = lab.simulate {
    avatar = strand,
    root = function(t)
      return { position = { 0.1 * lab.smoothstep(0, 0.5, t), 0, 0 } }
    end,
    seconds = 4,
  }

  check.stable(run)
  check.lag(run, { bones = "hair_4", min_degrees = 5 })
  check.that("the tip ends under its root", run:position("hair_4").x, { min = 0.099, max = 0.101 })
end)

lab.scenario("an avatar's springs stay sound while it moves", function()
  -- Put the path of your own .vrm here, relative to this file, or list several in suite.yaml.
  local run = lab.simulate {
    avatar = lab.param("avatar", "builtin:mannequin"),
    clip = lab.param("clip", "builtin:walk"),
    seconds = 2,
  }

  check.stable(run)
  lab.plot(run, { y = "lag" })
end)
