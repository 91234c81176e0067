-- A message with the wrong arguments crashes the receiver (Inochi2D/inochi-session #42).
local lab = require("springlab")
local check, vmc = lab.check, lab.vmc

local function receive(stream)
  return lab.simulate { avatar = "builtin:mannequin", vmc = stream, seconds = 0.5 }
end

lab.scenario("F25 bad messages are counted and change nothing", function()
  local clean = vmc.stream {
    { at = 0, vmc.bone("Head", { rotation = { yaw = 10 } }), vmc.value("Joy", 0.2), vmc.apply() },
    { at = 0.2, vmc.bone("Head", { rotation = { yaw = 20 } }), vmc.value("Joy", 0.8), vmc.apply() },
  }
  local bad = vmc.stream {
    { at = 0.1, vmc.message("/VMC/Ext/Blend/Custom", 1.0) },
    { at = 0.1, vmc.message("/VMC/Ext/Blend/Val", 1.0) },
    { at = 0.1, vmc.message("/VMC/Ext/Bone/Pos", 0.1, 0.2, 0.3) },
  }
  local run, reference = receive(clean:merge(bad)), receive(clean)

  check.inputs_accounted(run, { unknown_address = 1, malformed = 2 })
  check.agrees(run, { with = reference })
  check.expressions_agree(run, { with = reference, tolerance = 0 })
end)
