-- Every device at once: a dance that arrives as VMC over a rough network, a hand that combs the hair, and speech.
local lab = require("springlab")
local check, vmc = lab.check, lab.vmc

local SECONDS, VOWELS = 3, { "aa", "ih", "ou", "ee", "oh" }

local function dance()
  local function root(t)
    return { position = { 0.03 * math.sin(2 * math.pi * t), 0, 0 }, yaw = 10 * math.sin(math.pi * t) }
  end
  local function smile(t)
    return lab.smoothstep(0, 1, t)
  end
  local dancer = lab.simulate {
    avatar = "builtin:mannequin",
    clip = "builtin:walk",
    root = root,
    expressions = { happy = smile },
    seconds = SECONDS,
    label = "the dancer",
  }
  return vmc
    .encode(dancer)
    :drop { share = 0.02, seconds = { 0.1, SECONDS } }
    :delay { jitter = 0.004, seconds = { 0.1, SECONDS } }
end

local function speech()
  local parts = {}
  for i, vowel in ipairs(VOWELS) do
    parts[i] = { vowel = vowel, seconds = 0.5 }
  end
  return lab.audio(parts)
end

-- In from the side, and down through the hair behind the left shoulder.
local function comb(t)
  local inward, down = lab.smoothstep(0.2, 1.2, t), lab.smoothstep(1.2, 2.4, t)
  local target = { 0.36 - 0.24 * inward, 1.52 - 0.12 * down, -0.16 }
  return { target = target, hint = { 1, -0.3, 0 }, curl = "relaxed" }
end

for _, model in ipairs { "vrm", "particle" } do
  lab.scenario("a VMC dance, a hand through the hair, and speech: " .. model, function()
    local run = lab.simulate {
      avatar = "builtin:mannequin",
      model = model,
      vmc = dance(),
      ik = { left = comb },
      speech = speech(),
      seconds = SECONDS,
    }

    check.stable(run)
    check.inputs_accounted(run)
    check.skeleton_lengths(run)
    check.reach(run)
    check.hold(run)
    check.continuity(run, { bones = "human:leftLowerArm" })

    local pushes = 0
    for _, contact in ipairs(run:contacts { bones = "^hair" }) do
      pushes = pushes + (contact.collider == "leftHand" and 1 or 0)
    end
    check.that("pushes of the hand on the hair", pushes, { min = 10, run = run })

    for i, vowel in ipairs(VOWELS) do
      check.says(run, { viseme = vowel, seconds = { 0.5 * i - 0.4, 0.5 * i } })
    end
    check.returns_to_neutral(run, { expressions = "^(aa|ih|ou|ee|oh)$", after = 2.5 })
    lab.plot_weights(run)
  end)
end
