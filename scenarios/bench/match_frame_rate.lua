-- Settings with which hair moves at 30 fps as it was authored to at 60. Try `--set avatar=godette.vrm`.
local lab = require("springlab")

lab.scenario("settings that make 30 fps look like 60", function()
  local avatar, clip = lab.param("avatar", "builtin:mannequin"), lab.param("clip", "builtin:walk")
  local wanted = lab.simulate { avatar = avatar, clip = clip, seconds = 2, fps = 60, label = "60 fps" }
  local plain = lab.simulate { avatar = avatar, clip = clip, seconds = 2, fps = 30, label = "30 fps" }

  local best = lab.optimise {
    avatar = avatar,
    clip = clip,
    seconds = 2,
    fps = 30,
    target = wanted,
    vary = {
      stiffness = { from = 0.25, to = 4, scale = true, log = true },
      drag = { from = 0.5, to = 2, scale = true, log = true },
    },
    rounds = 10,
  }

  lab.plot({ wanted, plain, best.run }, { y = "lag_distance" })
  lab.check.rms_distance(best.run, { with = wanted, max = 0.7 * best.start })
end)
