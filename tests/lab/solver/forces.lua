-- The external force, and joint settings that are functions of time.
local lab = require("springlab")
local check = lab.check

local strand = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 2, length = 0.1 } } }

local function gust(t)
  return math.sin(8 * t)
end

local function blown(options)
  options.avatar, options.frames = options.avatar or strand, options.frames or 30
  options.force = options.force or function(t)
    return { gust(t), 0, 0 }
  end
  return lab.simulate(options)
end

lab.scenario("a force is a gravity that changes with time", function()
  local events = { { at = 0, joints = { gravity = gust, gravity_direction = { 1, 0, 0 } } } }
  for _, model in ipairs { "vrm", "three-vrm", "univrm", "univrm-classic" } do
    local run = blown { model = model }
    check.lag(run, { min_degrees = 10 })
    check.agrees(
      run,
      { with = lab.simulate { avatar = strand, frames = 30, model = model, events = events }, tolerance = 1e-5 }
    )
  end
end)

lab.scenario("a force follows the symmetries", function()
  local run = blown { scale_forces = true }
  check.same_when_moved(run)
  check.same_at_scale(run)
  check.same_when_delayed(run)
end)

lab.scenario("a function starts with its event, and a constant beside it can be changed later", function()
  local function on(frame)
    return { frame = frame, joints = { gravity = gust(frame / 60) } }
  end
  local side, up = { 1, 0, 0 }, { frame = 4, joints = { gravity_direction = { 0, 0, 1 } } }
  local timed = { { frame = 3, joints = { gravity = gust, gravity_direction = side } }, up }
  local listed = { { frame = 3, joints = { gravity_direction = side } }, up, on(3), on(4), on(5) }
  local run = lab.simulate { avatar = strand, frames = 5, events = timed }
  check.lag(run, { min_degrees = 1 })
  check.that("the same bits", run.digest == lab.simulate { avatar = strand, frames = 5, events = listed }.digest)
end)

lab.scenario("the particle model says that it ignores a force", function()
  local run = blown { model = "particle", frames = 2 }
  check.that("it warns", table.concat(run.warnings):find("force") ~= nil)
end)
