-- Ears bounce more at lower frame rates (godotengine/godot #103229).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

local function nudged(fps, model, links)
  return lab.simulate {
    avatar = field.strand { drag = 0.1, links = links },
    root = field.nudge,
    seconds = 4,
    fps = fps,
    model = model,
    particle = { dead_zone = false },
    label = fps .. " fps",
  }
end

lab.scenario("F01 the swing is the same at any frame rate", function()
  local runs, rows = {}, {}
  for i, ref in ipairs { { 30, 0.110, 0.107 }, { 60, 0.083, 0.037 }, { 120, 0.057, 0.017 }, { 144, 0.051, 0.016 } } do
    runs[i] = nudged(ref[1], "vrm")
    local lag = field.figure.peak(runs[i], { y = "lag_distance", bones = "hair_4", near = ref[2], tolerance = 0.001 })
    local overshoot = field.figure.peak(runs[i], { y = "lag_x", bones = "hair_4", near = ref[3], tolerance = 0.001 })
    check.peak(runs[i], { name = "the tip swings", y = "lag_distance", bones = "hair_4", min = 0.005 })
    rows[i] = { ref[1], lag.measured or "none", overshoot.measured or "none" }
  end
  lab.table { title = "The tip at each rate", columns = { "fps", "peak lag (m)", "overshoot (m)" }, rows = rows }
  lab.plot(runs, { y = "lag_x", bones = "hair_4" })

  for _, fps in ipairs { 30, 120, 144 } do
    field.limit.same_at_rate(runs[2], { fps = fps, share = 0.1, known_failure = "drag is applied once a step" })
  end
end)

lab.scenario("F01 a fixed internal step is the same at any frame rate", function()
  check.same_at_rate(nudged(60, "particle", 1), { fps = 120, share = 0.1 })
  local stale = "a later link's rest direction is refreshed once a frame, not once a substep"
  field.limit.same_at_rate(nudged(60, "particle", 4), { fps = 120, share = 0.1, known_failure = stale })
end)
