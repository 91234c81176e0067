-- Any avatar under any clip and model. A suite's matrix, or `--set`, chooses them.
local lab = require("springlab")
local check = lab.check

lab.scenario("an avatar stays sound through a clip", function()
  local run = lab.simulate {
    avatar = lab.param("avatar", "builtin:mannequin"),
    clip = lab.param("clip", "builtin:jump"),
    seconds = lab.param("seconds", 1.5),
  }

  check.stable(run)
  check.unit_rotations(run)
  if run.model == "particle" then
    check.roots_follow_animation(run)
  end
  check.substeps_add_up(run)
  check.peak(run, { y = "lag_distance", min = 0.001, name = "the springs move" })
end)
