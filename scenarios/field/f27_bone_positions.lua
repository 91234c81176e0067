-- Fingers collapse and feet shift (SlimeVR/SlimeVR-Server #1010).
local lab = require("springlab")
local humanoid = require("../devices/humanoid")
local check, vmc = lab.check, lab.vmc

lab.scenario("F27 wrong bone positions leave the skeleton's lengths alone", function()
  local frame = { at = 0, vmc.bone("Hips", { position = { 0, 0.9, 0.1 } }) }
  for _, side in ipairs { "Left", "Right" } do
    table.insert(frame, vmc.bone(side .. "Foot", { position = { 0, -0.4, 0.05 } }))
    for _, finger in ipairs { "Thumb", "Index", "Middle", "Ring", "Little" } do
      for _, joint in ipairs { "Proximal", "Intermediate", "Distal" } do
        table.insert(frame, vmc.bone(side .. finger .. joint, { position = { 0, 0, 0 }, rotation = { roll = 10 } }))
      end
    end
  end
  local stream = vmc.stream { frame }

  local run = humanoid.simulate { vmc = stream, seconds = 0.1 }
  check.skeleton_lengths(run, { max = 1e-5 })
  humanoid.ends_at(run, "hips", { 0, 0.9, 0.1 })

  local trusting = humanoid.simulate { vmc = { stream = stream, positions = "all" }, seconds = 0.1 }
  check.skeleton_lengths(trusting, { max = 1e-5, known_failure = "every bone takes the sender's position" })
end)
