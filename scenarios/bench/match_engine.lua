-- Settings with which an avatar moves in UniVRM as it does in three-vrm, saved as a file in the report's folder.
local lab = require("springlab")

lab.scenario("settings that make UniVRM look like three-vrm", function()
  local avatar, clip = lab.param("avatar", "builtin:mannequin"), lab.param("clip", "builtin:run")
  local wanted = lab.simulate { avatar = avatar, clip = clip, seconds = 2, model = "three-vrm" }

  local best = lab.optimise {
    avatar = avatar,
    clip = clip,
    seconds = 2,
    model = "univrm",
    target = wanted,
    vary = {
      stiffness = { from = 0.25, to = 4, scale = true, log = true },
      drag = { from = 0.5, to = 2, scale = true, log = true },
      radius = { from = 0.25, to = 4, scale = true, log = true },
    },
    rounds = 10,
    save = "for_univrm.vrm",
  }

  lab.check.rms_distance(best.run, { with = wanted, max = 0.99 * best.start })
end)
