-- Defects of VMC receivers and senders, each with the check that shows it.
local lab = require("springlab")
local humanoid = require("../devices/humanoid")
local check, vmc = lab.check, lab.vmc

-- In Unity's axes, this brings what pointed left to the front.
local QUARTER_TURN = { rotation = { yaw = 90 } }

local function hear(datagrams, avatar)
  return humanoid.simulate { avatar = avatar, vmc = vmc.stream { { at = 0, table.unpack(datagrams) } }, seconds = 0.1 }
end

lab.scenario("VMC bones and the root arrive in the avatar's axes", function()
  local turned = hear { vmc.bone("LeftUpperArm", QUARTER_TURN), vmc.root { position = { 1, 0, 2 } } }
  humanoid.ends_at(turned, "leftHand", { -0.84, 1.35, 2.53 })
  check.skeleton_lengths(turned)
  humanoid.ends_at(hear { vmc.bone("LeftThumbProximal", QUARTER_TURN) }, "leftThumbProximal", { 0.68, 1.34, 0.045 })
end)

lab.scenario("VMC suits an avatar with an armature and no upper chest", function()
  local avatar = humanoid.avatar(function(document, bones)
    bones.upperChest = nil
    document.nodes[bones.hips.node + 1].translation = { 0, 0.42, 0 }
    table.insert(document.nodes, { name = "armature", translation = { 0, 0.5, 0 }, children = { bones.hips.node } })
    document.scenes[1].nodes = { #document.nodes - 1 }
  end)
  humanoid.ends_at(hear({ vmc.bone("Hips", { position = { 0.1, 0.95, 0.2 } }) }, avatar), "hips", { -0.1, 0.95, 0.2 })
  humanoid.ends_at(hear({ vmc.bone("UpperChest", QUARTER_TURN) }, avatar), "leftHand", { 0.03, 1.35, 0.66 })
end)

lab.scenario("VMC expressions show on Apply, and every Apply counts", function()
  local run = humanoid.simulate {
    vmc = vmc.stream {
      { at = 0, vmc.value("Joy", 0.75), vmc.apply(), vmc.value("A", 0.5), vmc.apply() },
      { at = 0.1, vmc.value("aa", 1) },
      { at = 0.2, vmc.value("happy", 0), vmc.apply() },
    },
  }
  check.inputs_accounted(run)
  check.atomic_commit(run)
  check.that("happy, from the first of two Applies", run:expression("happy", 0), { min = 0.75, max = 0.75, run = run })
end)

lab.scenario("damaged and non-finite VMC is counted and changes nothing", function()
  local bundle = vmc.bundle { vmc.bone("Spine", QUARTER_TURN), vmc.apply() }
  local run = hear { bundle:sub(1, -5), vmc.value("Joy", 0 / 0), vmc.value("sad", 1), vmc.apply() }
  check.inputs_accounted(run, { bad_datagrams = 1, non_finite = 1 })
  check.valid_weights(run)
  check.agrees(run, { with = hear { vmc.apply() } })
end)

lab.scenario("the VMC encoder sends all that a receiver needs, in small datagrams", function()
  local function smile(t)
    return t < 0.1 and 0.6 or 0
  end
  local sent = humanoid.simulate {
    clip = "builtin:walk",
    root = { position = { 1, 0, 2 }, yaw = 30 },
    expressions = { happy = smile },
    seconds = 0.2,
  }
  local stream = vmc.encode(sent)
  local heard = humanoid.simulate { vmc = { stream = stream, positions = "all" }, seconds = 0.2 }
  check.agrees(heard, { with = sent, tolerance = 1e-5 })
  check.expressions_agree(heard, { with = sent })

  local largest, joy = 0, false
  for _, datagram in ipairs(stream:datagrams()) do
    largest = math.max(largest, #datagram[1])
    joy = joy or datagram[1]:find("Joy", 1, true) ~= nil
  end
  check.that("bytes in the largest datagram", largest, { max = 1472 })
  check.that("happy is sent under its 0.x name", joy)
end)
