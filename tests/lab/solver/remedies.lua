local lab = require("springlab")
local check = lab.check

local ALL = { "fixed-step", "link-collision", "swept-collision", "teleport-reset" }
local strand = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 4, length = 0.1, radius = 0.02 } } }

local function sway(t)
  return { position = { 0.1 * (1 - math.cos(6 * t)), 0, 0.05 * t * t }, yaw = 90 * t * t }
end

lab.scenario("a fixed step of a sixtieth is the authored motion", function()
  local plain = lab.simulate { avatar = strand, root = sway, seconds = 1, force = { 0.2, 0, 0 } }
  local fixed = lab.simulate {
    avatar = strand,
    root = sway,
    seconds = 1,
    force = { 0.2, 0, 0 },
    remedies = "fixed-step",
    step_rate = 60,
  }
  check.agrees(fixed, { with = plain, tolerance = 1e-5 })
end)

lab.scenario("a fixed step keeps the rest shape under forces, and the lag at a steady speed", function()
  local function walk(t)
    return { position = { 0, 0, 0.05 * t } }
  end
  local avatar = strand:with_joints { gravity = 0.3 }
  local plain = lab.simulate { avatar = avatar, root = walk, seconds = 4, force = { 0.1, 0, 0 } }
  local fixed =
    lab.simulate { avatar = avatar, root = walk, seconds = 4, force = { 0.1, 0, 0 }, remedies = "fixed-step" }
  check.agrees(fixed, { with = plain, seconds = { 3.5, 4 }, tolerance = 3e-4 })
end)

lab.scenario("a frame's contacts are counted over all its substeps", function()
  local ball = lab.sphere { center = { 0.04, 1.1, 0 }, radius = 0.03 }
  for _, fps in ipairs { 60, 144 } do
    local run = lab.simulate { avatar = strand, colliders = { ball }, seconds = 1, fps = fps, remedies = "fixed-step" }
    check.peak(
      run,
      { y = "contacts", bones = "hair_4", seconds = { 0.9, 1 }, near = math.ceil(240 / fps), tolerance = 0 }
    )
    check.substeps_add_up(run)
  end
end)

lab.scenario("a capsule is kept from links, and is swept", function()
  local function bar(speed, height)
    local function at(z)
      return function(t)
        return { -0.25 + speed * t, height, z }
      end
    end
    return { lab.capsule { from = at(-0.1), to = at(0.2), radius = 0.02 } }
  end
  local function hit(speed, height, remedies, fps)
    local colliders = bar(speed, height)
    return lab.simulate { avatar = strand, colliders = colliders, seconds = 0.5 / speed, remedies = remedies, fps = fps }
  end
  local slow = hit(0.3, 1.15, "link-collision")
  check.link_clearance(slow, { min = -0.002 })
  check.no_push_without_overlap(slow)
  check.link_clearance(hit(0.3, 1.15), { min = -0.002, known_failure = "no remedy" })
  check.no_tunnelling(hit(10, 1.1, "swept-collision"))
  check.no_tunnelling(hit(10, 1.1, ALL, 144))
  check.no_tunnelling(hit(10, 1.1), { known_failure = "no remedy" })
end)

lab.scenario("a reset sweeps nothing, and fast travel is no teleport", function()
  local mannequin = { avatar = "builtin:mannequin", seconds = 0.5, remedies = ALL }
  local still = lab.simulate(mannequin)
  mannequin.events = { { at = 0.25, teleport = { 3, 0, 0 } } }
  check.agrees(lab.simulate(mannequin), { with = still, offset = { 3, 0, 0 }, frames = { 15, 16 }, tolerance = 0.02 })

  local function drive(t)
    return { position = { 15 * t * t, 0, 0 } }
  end
  local plain = lab.simulate { avatar = strand, root = drive, seconds = 1.5 }
  check.agrees(
    lab.simulate { avatar = strand, root = drive, seconds = 1.5, remedies = "teleport-reset" },
    { with = plain }
  )
end)

lab.scenario("no root inertia is a center on the root", function()
  local centered =
    lab.simulate { avatar = strand:with_chains { center = "root" }, root = sway, seconds = 1, force = { 0.3, 0, 0 } }
  local unfelt = lab.simulate { avatar = strand, root = sway, seconds = 1, force = { 0.3, 0, 0 }, root_inertia = 0 }
  check.agrees(unfelt, { with = centered, tolerance = 1e-5 })
end)

lab.scenario("the hem lifts as the report's workaround has it", function()
  for share, lift in pairs { [1] = 0.303, [0.5] = 0.230, [0.02] = 0.019, [0] = 0.017 } do
    local run = lab.simulate {
      avatar = lab.avatar("builtin:mannequin"):only { chains = "^skirt" },
      clip = "builtin:run",
      root = function(t)
        return { position = { 0, 0, 4 * t } }
      end,
      root_inertia = share,
      seconds = 3,
    }
    local mean = lab.measure(run, { y = "lag_y", bones = "_5$", seconds = { 1.5, 3 } }).mean
    check.that("lift at " .. share, mean, { near = lift, tolerance = 0.001, unit = "m" })
  end
end)

lab.scenario("a gauge is measured against, and pushes nothing", function()
  local gauge = lab.sphere { center = { 0.01, 1.1, 0 }, radius = 0.05, gauge = true }
  local run = lab.simulate { avatar = strand, colliders = { gauge }, seconds = 0.2 }
  check.stays_at_rest(run, { max = 1e-6 })
  check.that("depth", check.clearance(run, { record = false }).measured, { near = -0.06, tolerance = 1e-5 })
end)

lab.scenario("a setting without its remedy is refused", function()
  local function refusal(options)
    options.avatar, options.frames = strand, 1
    return tostring(select(2, pcall(lab.simulate, options)))
  end
  check.that("step_rate", refusal({ step_rate = 120 }):find("not among the `remedies`") ~= nil)
  check.that("a typo", refusal({ remedies = { "fixed_step" } }):find("fixed-step", 1, true) ~= nil)
  check.that("root_inertia", refusal({ root_inertia = 2 }):find("from 0 to 1") ~= nil)
end)
