-- GPU results change from run to run, or every substep sees the last one's input (arkavo-org/VRMMetalKit #283, #396).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

-- The second fault repeats perfectly and is still wrong. It is lockstep, under which every run is made by default, that
-- finds it and names the first frame, substep, stage and joint.
lab.scenario("F24 64 strands under a sweeping sphere give one result", function()
  local chains = {}
  for i = 0, 63 do
    chains[i + 1] = field.chain { name = "strand" .. i, at = { 0.05 * (i // 4), 1.5, 0.04 * (i % 4) } }
  end
  local function path(t)
    return { -0.2 + 2 * t, 1.15, 0.05 }
  end
  local run = lab.simulate {
    avatar = lab.rig { chains = chains },
    model = "particle",
    particle = { rate = 240 },
    root = field.nudge,
    colliders = { lab.sphere { center = path, radius = 0.08 } },
    seconds = 0.6,
  }

  check.peak(run, { name = "the sphere meets the strands", y = "contacts", min = 1 })
  for _ = 2, lab.param("runs", 20) do
    check.repeatable(run)
  end
end)
