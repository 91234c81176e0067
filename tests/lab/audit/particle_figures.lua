-- Figures from an independent numerical model of the `particle` solver, with each bug off and on.
local lab = require("springlab")
local check = lab.check

local function simulate(chains, keys)
  keys.avatar, keys.model = lab.rig { chains = chains }, "particle"
  return lab.simulate(keys)
end

local function near(name, value, expected, tolerance)
  check.that(name, value, { near = expected, tolerance = tolerance })
end

local function at(name, point, expected, tolerance)
  check.that(name, point:distance(expected), { max = tolerance })
end

local function limp(direction)
  return { name = "a", direction = direction, links = 1, length = 1, stiffness = 0, drag = 0, radius = 0.1 }
end

local function jump(t)
  return { position = { t > 0 and 1 or 0, 0, 0 } }
end

lab.scenario("bug 2", function()
  for _, case in ipairs { { {}, { 2, 0, 0 } }, { "collapse-wrong-axis", { 1, -1, 0 } } } do
    local run = simulate({ limp { 1, 0, 0 } }, { fps = 120, frames = 1, root = jump, faults = case[1] })
    at("the child", run:particle("a_1", 1), case[2], 1e-6)
  end
end)

lab.scenario("bug 3", function()
  for _, case in ipairs { { {}, { 0, 0, 0 } }, { "colliders-push-roots", { -0.2, 0, 0 } } } do
    local sphere = lab.sphere { center = { 0.1, 0, 0 }, radius = 0.2 }
    local run = simulate({ limp { 0, 1, 0 } }, { frames = 1, colliders = { sphere }, faults = case[1] })
    at("the root particle", run:particle("a_0", 1), case[2], 1e-6)
  end
end)

lab.scenario("bug 4", function()
  local function travel(fps, faults, interpolate)
    local keys = { fps = fps, frames = 1, root = jump, faults = faults, particle = { interpolate = interpolate } }
    local position, previous = simulate({ limp { 0, -1, 0 } }, keys):particle("a_0", 1)
    return position:distance(previous)
  end
  for _, row in ipairs { { 30, 0.25, 0 }, { 60, 0.5, 0 }, { 120, 1, 1 } } do
    near("right", travel(row[1], {}, true), 1, 1e-6)
    near("faulty", travel(row[1], "stale-root-history", true), row[2], 1e-6)
    near("faulty, with no interpolation", travel(row[1], "stale-root-history", false), row[3], 1e-6)
  end
end)

lab.scenario("bug 5", function()
  local broken = { name = "broken", direction = { 0, 1, 0 }, links = 1, length = 1, missing = { 1 } }
  local arm = { name = "arm", direction = { 1, 0, 0 }, links = 1, length = 0.1, gravity = 1 }
  for _, case in ipairs { { {}, 2.21 }, { "bind-directions-dropped", 90 } } do
    local run = simulate({ broken, arm }, { seconds = 10, faults = case[1] })
    near("sag", lab.measure(run, { y = "sag", bones = "arm_1" }).last, case[2], 0.005)
  end
end)

lab.scenario("bug 6", function()
  local function rising(speed, faults, fps, particle)
    local function lift(t)
      return { position = { 0, speed * t, 0 } }
    end
    local arm = { name = "arm", direction = { 1, 0, 0 }, links = 1, length = 0.1 }
    local run = simulate({ arm }, { fps = fps, seconds = 0.5, root = lift, faults = faults, particle = particle })
    return lab.measure(run, { y = "lag", bones = "arm_1" }), run
  end
  local rows = {
    { {}, 41.16, 34.14, { 0.082770, -0.056117, 0 } },
    { "stale-root-history", 22.03, 16.82, { 0.095720, -0.028943, 0 } },
    { "no-inertia-compensation", 11.31, 6.47, { 0.099364, -0.011261, 0 } },
  }
  for _, row in ipairs(rows) do
    for _, dead_zone in ipairs { true, false } do
      local lag, run = rising(1.2, row[1], 60, { dead_zone = dead_zone })
      near("peak lag", lag.max, row[2], 0.005)
      near("lag on frame 30", lag.last, row[3], 0.005)
      at("tip from root", run:position("arm_1", 30) - run:position("arm_0", 30), row[4], 3e-6)
    end
    local falling = rising(-1.2, row[1], 60)
    near("peak lag when falling", falling.max, 11.31, 0.005)
    near("last lag when falling", falling.last, 6.47, 0.005)
  end

  local _, run = rising(1.2, {}, 60)
  for frame, tip in ipairs { { 0.095004, -0.011212, 0 }, { 0.082533, -0.016465, 0 }, { 0.075292, -0.005812, 0 } } do
    at("first tips", run:position("arm_1", frame), tip, 3e-6)
  end
  near("a slow rise", rising(0.3, {}, 60).max, 3.24, 0.005)
  near("a slow rise, faulty", rising(0.3, "no-inertia-compensation", 60).max, 2.85, 0.005)
  for _, row in ipairs { { 30, 59.8, 20.3 }, { 60, 41.2, 22.0 }, { 120, 22.0, 22.0 } } do
    near("by frame rate", rising(1.2, {}, row[1]).max, row[2], 0.05)
    near("by frame rate, with bug 4", rising(1.2, "stale-root-history", row[1]).max, row[3], 0.05)
  end
end)

lab.scenario("bug 7", function()
  local groups = {}
  for group = 0, 32 do
    groups[group + 1] =
      { colliders = lab.sphere { center = group == 32 and { 0.1, 1, 0 } or { 100, 100, 100 }, radius = 0.3 } }
  end
  local wraps, clamped = "collider-group-wraps", "collider-group-clamped"
  local rows = { { {}, 0, 0 }, { {}, 31, 0 }, { {}, 32, 0.534 }, { wraps, 0, 0.534 } }
  table.move({ { clamped, 0, 0 }, { clamped, 31, 0.534 }, { clamped, 32, 0 } }, 1, 3, 5, rows)
  for _, row in ipairs(rows) do
    local link = limp { 0, 1, 0 }
    link.groups = { row[2] }
    local avatar = lab.rig { chains = { link }, groups = groups }
    local run = lab.simulate { avatar = avatar, model = "particle", frames = 1, faults = row[1] }
    near("the tip's move", run:particle("a_1", 1):distance { 0, 1, 0 }, row[3], 0.0005)
  end
end)

lab.scenario("bug 11", function()
  local function drift(links, stiffness, on, particle, faults)
    local function moving_at(speed)
      local chain = { name = "a", links = links, length = 0.1, stiffness = stiffness, gravity = 1 }
      return simulate(
        { chain },
        { fps = 30, frames = 149, velocity = { speed, 0, 0 }, particle = particle, faults = faults }
      )
    end
    local keys = { from = moving_at(0), bones = "a_" .. links, frames = { 60, 150 }, along = { 1, 0, 0 }, on = on }
    keys.max, keys.record = 1, false
    return 1000 * check.drift(moving_at(5), keys).measured
  end
  near("one link", drift(1, 0, "nodes"), -24.72, 0.01)
  near("one link, faulty", drift(1, 0, "nodes", {}, "velocity-ignored"), 0, 0)
  near("four links", drift(4, 0, "nodes"), -98.87, 0.01)
  near("the particle at stiffness 0.5", drift(1, 0.5, "particles"), -1.98, 0.005)
  near("the particle at stiffness 1", drift(1, 1, "particles"), -0.95, 0.005)
  near("nodes in the dead zone", drift(7, 1, "nodes"), 0, 0)
  near("with no dead zone", drift(4, 1, "nodes", { dead_zone = false }), -9.12, 0.01)
  near("under the later force law", drift(1, 0, "nodes", { later_force_law = true }), -92.85, 0.01)
end)

lab.scenario("flutter", function()
  local function flutter(stiffness, drag, faults)
    local function sidestep(t)
      return { position = { 0.3 * lab.smoothstep(0, 0.3, t), 0, 0 } }
    end
    local chain = { name = "a", links = 4, length = 0.1, stiffness = stiffness, drag = drag, gravity = 1 }
    local run = simulate({ chain }, { seconds = 5, root = sidestep, faults = faults })
    return check.no_flutter(run, { bones = "a_4", frames = { 120, 300 }, record = false }).figures
  end
  near("RMS when limp", flutter(0, 0.4).rms, 0.0019, 0.00005)
  near("ratio when limp", flutter(0, 0.4).ratio, 0.22, 0.005)
  near("ratio with bug 6", flutter(0, 0.4, "no-inertia-compensation").ratio, 0.22, 0.005)
  check.that("RMS when stiff", math.max(flutter(0.5, 0.4).rms, flutter(1, 0.4).rms), { max = 1e-6 })
  check.that("RMS with no drag", flutter(0, 0).rms, { min = 0.1 })
end)
