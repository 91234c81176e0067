-- The mouth stays open when the microphone is muted (uezo/ChatdollKit PR #494).
local lab = require("springlab")
local humanoid = require("../devices/humanoid")
local check = lab.check

lab.scenario("F31 the mouth closes on zeros, and on no audio at all", function()
  for label, muted in pairs { zeros = { silence = 1 }, ["no buffers"] = { gap = 1 } } do
    local audio = lab.audio { { vowel = "aa", seconds = 0.5 }, muted }
    local run = humanoid.simulate { speech = audio, seconds = 1.5, label = label }

    check.says(run, { viseme = "aa", seconds = { 0.1, 0.5 } })
    check.returns_to_neutral(run, { after = 0.5, within = 0.3, max = 0.01 })
  end
end)
