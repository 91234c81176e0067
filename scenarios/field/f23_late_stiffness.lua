-- Stiffness does nothing for the first seconds (arkavo-org/VRMMetalKit #240).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

local stiffnesses, refs = { 0.25, 0.5, 1, 2, 4 }, { 0.188, 0.165, 0.113, 0.061, 0.031 }

for _, model in ipairs { "vrm", "particle" } do
  lab.scenario("F23 stiffness acts as soon as the warm-up ends: " .. model, function()
    local runs, lags = {}, {}
    for i, stiffness in ipairs(stiffnesses) do
      runs[i] = lab.simulate {
        avatar = field.strand { stiffness = stiffness },
        model = model,
        particle = { settling = 30 },
        warm_up = 30,
        root = field.nudge,
        seconds = 2,
        label = "stiffness " .. stiffness,
      }
      lags[i] = lab.measure(runs[i], { y = "lag_distance" }).max
      if model == "vrm" then
        field.figure.that("peak lag at " .. runs[i].label, lags[i], { near = refs[i], tolerance = 0.001, unit = "m" })
      end
    end

    check.monotonic("peak lag falls as stiffness rises", { x = stiffnesses, y = lags, direction = "falling" })
    check.same_when_delayed(runs[3], { delay = 5, tolerance = 0.0001 })
    lab.plot(runs, { y = "lag_distance", bones = "hair_4" })
  end)
end
