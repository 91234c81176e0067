-- What `springlab engine test` runs. It asks only that the adapter passes each thing on and reports what came of it, so
-- an engine with physics of its own passes too.
local lab = require("springlab")
local check = lab.check

local MICRON = 1e-6

local function strand(changes)
  local chain = { name = "hair", parent = "head", at = { 0, 0, -0.1 }, links = 3, length = 0.1, radius = 0.01 }
  for key, value in pairs(changes or {}) do
    chain[key] = value
  end
  return lab.rig { nodes = { { name = "head", at = { 0.1, 1.5, 0.2 } } }, chains = { chain } }
end

local function sway(t)
  return { position = { 0.2 * math.sin(5 * t), 0, 0.1 * t }, yaw = 60 * t }
end

local function simulate(options)
  options.avatar, options.seconds = options.avatar or strand(), options.seconds or 1
  return lab.simulate(options)
end

local function follows(run)
  check.stays(run, { name = "the chain's first node follows", y = "lag_distance", bones = "hair_0", max = 10 * MICRON })
end

local function differs(name, one, other)
  local apart = check.agrees(one, { with = other, record = false })
  check.that(name, apart.measured or 0, { min = 0.001, unit = "m", run = one })
end

lab.scenario("a reset reports the bind pose in glTF's axes, wherever the root stands", function()
  local avatar = strand { direction = { 1, -2, 3 }, gravity = 1 }
  local run = simulate { avatar = avatar, root = { position = { 3, 1, -2 }, yaw = 70 } }
  -- `stays` would call this idle on the lab's own solver, whose first frame is the bind pose by construction.
  local first = lab.measure(run, { y = "lag_distance", frames = { 0, 1 } })
  check.that("bind pose", first.max, { max = 10 * MICRON, unit = "m", run = run })
end)

lab.scenario("the root moves the avatar, and the springs swing", function()
  local run = simulate { root = sway }
  follows(run)
  check.peak(run, { name = "the tip swings", y = "lag_distance", bones = "hair_3", min = 0.005 })
  check.peak(run, { name = "the joints turn", y = "turn", bones = "hair_0", min = 0.1 })
  check.unit_rotations(run, { tolerance = 0.001 })
end)

lab.scenario("posed nodes move what hangs from them", function()
  local function nod(t)
    return { position = { 0.1, 1.5 - 0.2 * t, 0.2 }, rotation = { axis = { 1, 0, 1 }, degrees = 50 * t } }
  end
  follows(simulate { nodes = { head = nod } })
end)

lab.scenario("the step length reaches the engine, and a step of no length moves nothing", function()
  local arm = strand { direction = { 1, 0, 0 }, gravity = 1 }
  local slow = lab.simulate { avatar = arm, fps = 30, frames = 2 }
  local fast = lab.simulate { avatar = arm, fps = 120, frames = 2 }
  check.that("a longer step falls further", fast:position("hair_3", 2).y - slow:position("hair_3", 2).y, { min = 1e-4 })
  local held = lab.simulate { avatar = arm, dt = { 1 / 60, 1 / 60, 0 }, frames = 3 }
  check.that("moved in no time", held:position("hair_3", 3):distance(held:position("hair_3", 2)), { max = MICRON })
end)

lab.scenario("a reset in mid-run puts the springs at rest", function()
  local run = simulate { root = sway, events = { { frame = 30, reset = true } } }
  check.stays(run, { name = "at rest", y = "lag_distance", frames = { 30, 31 }, max = 10 * MICRON })
end)

lab.scenario("loading forgets the avatar before", function()
  local first = simulate { root = sway }
  simulate { avatar = strand { links = 5, stiffness = 4 }, root = { position = { 9, 9, 9 } }, seconds = 0.1 }
  check.agrees(simulate { root = sway }, { with = first, tolerance = 10 * MICRON })
end)

-- Each feature that the adapter declares must have an effect. One that it does not declare is not run.
local features = {
  { "colliders", { colliders = { lab.sphere { center = { 0.1, 1.2, 0.15 }, radius = 0.08 } } } },
  { "extended_colliders", { colliders = { lab.sphere { center = { 0, 1.4, 0 }, radius = 0.2, inside = true } } } },
  { "center", { avatar = strand { center = "head" } } },
  { "set_joints", { events = { { frame = 20, joints = { stiffness = 4 } } } } },
  { "limits", { avatar = strand { limit = { cone = 3 } } } },
  { "force", { force = { 0, 0, 1 } } },
  { "pause", { events = { { frame = 20, pause = 0.2 } } } },
}
for _, feature in ipairs(features) do
  lab.scenario("feature " .. feature[1], function()
    feature[2].root = sway
    differs("it has an effect", simulate(feature[2]), simulate { root = sway })
  end)
end

lab.scenario("feature vrm0", function()
  local run = simulate { avatar = lab.avatar { from = strand(), version = "0.x" }, root = sway }
  follows(run)
  check.peak(run, { name = "the implied tail swings", y = "lag_distance", bones = "tail", min = 0.005 })
end)

lab.scenario("feature scale", function()
  follows(simulate { root = { position = { 1, 0, 0 }, scale = 3 } })
end)

for _, setting in ipairs { "scale_radii", "scale_forces" } do
  lab.scenario("feature " .. setting, function()
    local function giant(on)
      local ball = lab.sphere { node = "head", center = { 0, -0.3, -0.06 }, radius = 0.05 }
      return simulate {
        root = { scale = 3 },
        avatar = strand { gravity = 1, direction = { 0, -5, 1 } },
        colliders = { ball },
        [setting] = on,
      }
    end
    differs("it has an effect", giant(true), giant(false))
  end)
end

lab.scenario("feature particle", function()
  local function moving_at(speed)
    return simulate { avatar = strand { stiffness = 0, gravity = 1 }, model = "particle", velocity = { speed, 0, 0 } }
  end
  differs("velocity has an effect", moving_at(5), moving_at(0))
end)

lab.scenario("which of the lab's models the engine moves like", function()
  local run, rows = simulate { root = sway }, {}
  for i, model in ipairs { "vrm", "three-vrm" } do
    local reference = simulate { root = sway, model = model, engine = "springlab", label = "model " .. model }
    local apart = check.agrees(run, { with = reference, tolerance = 20 * MICRON, record = false })
    rows[i] = { model, apart.measured or "not finite", apart.passed }
    print((apart.passed and "it moves like model " or "it differs from model ") .. model .. ": " .. apart.detail)
  end
  lab.table { title = "Largest distance from each model", columns = { "model", "distance (m)", "same" }, rows = rows }
  check.finite(run)
end)
