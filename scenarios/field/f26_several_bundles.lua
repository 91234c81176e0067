-- One frame arrives as several bundles (sh-akira/VirtualMotionCapture PR #34).
local lab = require("springlab")
local humanoid = require("../devices/humanoid")
local check = lab.check

lab.scenario("F26 packing does not matter, and expressions change together on Apply", function()
  local names, weights = {}, {}
  for i = 1, 60 do
    names[i] = "shape" .. i
    weights[names[i]] = function(t)
      return i / 100 + t
    end
  end
  local stream =
    lab.vmc.encode(humanoid.simulate { clip = "builtin:walk", expressions = weights, seconds = 0.2, fps = 30 })
  local function receive(sent)
    return humanoid.simulate { vmc = { stream = sent, expressions = names }, seconds = 0.25 }
  end

  local whole = receive(stream:repack("whole"))
  for _, packing in ipairs { "single", 1200 } do
    local run = receive(stream:repack(packing))
    check.agrees(run, { with = whole })
    check.expressions_agree(run, { with = whole, tolerance = 0 })
  end

  local late = receive(stream:delay { matching = "Blend/Apply", by = 1 / 60 })
  check.atomic_commit(late)
  check.expressions_agree(late, { with = receive(stream:delay { by = 1 / 60 }), tolerance = 0 })
  check.inputs_accounted(late)
end)
