-- VRMMetalKit's defects in driving a mouth from audio, each with the check that shows it.
local lab = require("springlab")
local humanoid = require("../devices/humanoid")
local check = lab.check

local AA = { vowel = "aa", seconds = 0.3 }

lab.scenario("the mouth closes when audio stops arriving", function()
  check.returns_to_neutral(humanoid.simulate { speech = lab.audio(AA) }, { after = 0.3 })
end)

lab.scenario("the mouth closes alike at every frame rate and sample rate", function()
  local function listen(fps, rate)
    return humanoid.simulate { speech = lab.audio(AA, { rate = rate }), fps = fps }
  end
  -- The vowel has left the window at both frame rates by 1/3 s, but one of them saw it go half way.
  local run = listen(60, 48000)
  check.expressions_agree(run, { with = listen(120, 48000), seconds = { 0.35, 1 }, tolerance = 0.1 })
  check.expressions_agree(run, { with = listen(60, 16000), tolerance = 0.02 })
end)

lab.scenario("a bad sample or a negative gain leaves the weights valid", function()
  local spiked = humanoid.simulate { speech = lab.audio { AA, { samples = { math.huge } }, AA } }
  check.valid_weights(spiked)
  check.says(spiked, { viseme = "aa", seconds = { 0.4, 0.6 } })
  check.valid_weights(humanoid.simulate { speech = { audio = lab.audio(AA), gain = -1 } })
end)
