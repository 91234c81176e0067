-- Expression overrides, a hand's twist and changes of clip, each against a value worked out by hand.
local lab = require("springlab")
local check = lab.check
local mannequin = lab.avatar("builtin:mannequin"):only { chains = "^fringe1$" }

lab.scenario("an emotion overrides the mouth, and a binary blink is all or nothing", function()
  local avatar = lab.avatar {
    from = mannequin,
    patch = function(document)
      local presets = document.extensions.VRMC_vrm.expressions.preset
      presets.happy, presets.sad = { overrideMouth = "block" }, { overrideLookAt = "blend" }
      presets.blink = { isBinary = true }
    end,
  }
  local function early(first, second)
    return function(t)
      return t < 0.25 and first or second
    end
  end
  local run = lab.simulate {
    avatar = avatar,
    seconds = 0.5,
    expressions = { happy = early(1, 0), blink = early(0.3, 0.6), sad = 0.25, lookUp = 0.8 },
    speech = lab.audio { { vowel = "aa", seconds = 0.5 } },
  }
  check.that("aa while happy", run:expression("aa", 12), { max = 0 })
  check.that("aa afterwards", run:expression("aa", 25), { min = 0.5 })
  check.that("a blink of 0.3", run:expression("blink", 12), { max = 0 })
  check.that("a blink of 0.6", run:expression("blink", 25), { min = 1 })
  check.that("a look under a quarter of sadness", run:expression("lookUp", 12), { near = 0.6, tolerance = 1e-9 })
end)

lab.scenario("the forearm takes its share of the hand's twist", function()
  for _, share in ipairs { 0.25, 0.5 } do
    local hand = { rotation = { pitch = 120 }, twist = share }
    local run = lab.simulate { avatar = mannequin, frames = 2, ik = { left = hand } }
    for bone, degrees in pairs { leftLowerArm = 120 * share, leftHand = 120 * (1 - share), leftUpperArm = 0 } do
      check.stays(run, { y = "twist", bones = "^human:" .. bone .. "$", min = degrees - 0.01, max = degrees + 0.01 })
    end
  end
end)

lab.scenario("the hips keep their height over changes of clip", function()
  local function play(clip)
    return lab.simulate { avatar = mannequin, clip = clip, seconds = 3, humanoid = true }
  end
  local walk, sprint = play("builtin:walk"), play { file = "builtin:run", start = -1 }
  local run = play {
    "builtin:walk",
    { file = "builtin:run", at = 1, fade = 0.4 },
    { file = "builtin:walk", at = 2, fade = 0.3 },
  }
  check.agrees(run, { with = walk, bones = "^human:", seconds = { 0, 1 }, tolerance = 1e-5 })
  check.agrees(run, { with = sprint, bones = "^human:", seconds = { 1.4, 2 }, tolerance = 1e-5 })
  check.agrees(run, { with = walk, bones = "^human:", seconds = { 2.3, 3 }, tolerance = 1e-5 })
  local halfway = (walk:position("human:hips", 72) + sprint:position("human:hips", 72)) / 2
  check.that("halfway through the fade", (run:position("human:hips", 72) - halfway):length(), { max = 1e-6 })
  check.stays(run, { y = "y", bones = "^human:hips$", min = 0.89 })
end)
