-- The avatar faces backwards once tracking starts (Malcolmnixon/GodotXRVmcTracker #13).
local lab = require("springlab")
local humanoid = require("../devices/humanoid")
local check, vmc = lab.check, lab.vmc

for _, version in ipairs { "0.x", "1.0" } do
  lab.scenario("F28 tracking keeps the facing and handedness of a " .. version .. " avatar", function()
    local avatar = lab.avatar { from = humanoid.avatar(), version = version }
    local stream = vmc.stream {
      { at = 0.1, vmc.root {}, vmc.bone("Hips", { position = { 0, 0.92, 0 } }), vmc.bone("LeftUpperArm", {}) },
      { at = 0.5, vmc.root { position = { 1, 0, 2 } } },
    }
    local run = humanoid.simulate { avatar = avatar, vmc = stream }

    check.agrees(run, { with = humanoid.simulate { avatar = avatar }, seconds = { 0, 0.5 }, tolerance = 1e-6 })
    -- Fixed numbers: a round trip through an encoder would hide a mistake that is made twice.
    humanoid.ends_at(run, "hips", { -1, 0.92, 2 })
    humanoid.ends_at(run, "leftHand", { -0.31, 1.35, 2 })
    humanoid.ends_at(run, "leftToes", { -0.92, 0.02, 2.12 })
  end)
end
