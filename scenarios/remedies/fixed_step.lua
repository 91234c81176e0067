-- `fixed-step` mends field reports F01 and F02.
local lab = require("springlab")
local check = lab.check

local strand = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 4, length = 0.1 } } }

local function nudge(t)
  return { position = { 0.1 * lab.smoothstep(0, 0.5, t), 0, 0 } }
end

local function nudged(remedies, label)
  return lab.simulate {
    avatar = strand:with_joints { drag = 0.1 },
    root = nudge,
    seconds = 2,
    remedies = remedies,
    label = label,
  }
end

lab.scenario("fixed-step: the swing is the same from 30 to 144 fps", function()
  local plain, mended = nudged({}, "as authored"), nudged({ "fixed-step" }, "fixed-step")
  for _, fps in ipairs { 30, 120, 144 } do
    check.same_at_rate(mended, { fps = fps, share = 0, tolerance = 0.005 })
    check.same_at_rate(plain, { fps = fps, share = 0, tolerance = 0.005, known_failure = "there is no remedy" })
  end
  check.agrees(mended, { name = "it looks as authored", with = plain, share = 0.25 })
  lab.plot({ plain, mended }, { y = "lag_x", bones = "hair_4" })
end)

lab.scenario("fixed-step: a root that moves on a 50 Hz tick gives steady hair", function()
  local function root(t)
    return { position = { 0.5 * math.floor(t * 50 + 1e-9) / 50, 0, 0 } }
  end
  local plain = lab.simulate { avatar = strand, seconds = 5, root = root, label = "as authored" }
  local mended = lab.simulate {
    avatar = strand,
    seconds = 5,
    root = root,
    remedies = { "fixed-step" },
    pose_rate = 50,
    label = "fixed-step",
  }

  check.steady(mended, { bones = "hair_4", seconds = { 3, 5 }, max = 0.0005 })
  check.steady(plain, { bones = "hair_4", seconds = { 3, 5 }, max = 0.0005, known_failure = "there is no remedy" })
  check.substeps_add_up(mended)
  lab.plot({ plain, mended }, { y = "root_x", bones = "hair_4" })
end)
