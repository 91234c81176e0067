-- Bones twitch while resting on a collider (pafuhana1213/KawaiiPhysics #199; ruyo/VRM4U #374).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

lab.scenario("F14 a strand draped over a sphere comes to rest on it", function()
  local run = lab.simulate {
    avatar = field.strand { direction = { 1, 0, 0 }, stiffness = 0.5, gravity = 1 },
    colliders = { lab.sphere { center = { 0.2, 1.33, 0 }, radius = 0.1 } },
    seconds = 10,
  }

  check.rests_in_contact(run, { seconds = { 5, 10 }, max_step = 0.00001 })
  lab.plot(run, { y = "clearance" })
end)

-- A solver whose contact flickers lets that strand fall through the sphere. A floor keeps it there to be seen buzzing.
lab.scenario("F14 an arm that lies on a floor does not buzz", function()
  local floor = lab.plane { point = { 0, 1.46, 0 }, normal = { 0, 1, 0 } }
  local run = lab.simulate { avatar = field.arm { gravity = 1 }, colliders = { floor }, seconds = 2 }

  check.rests_in_contact(run, { max_step = 0.00001 })
  check.continuous_rotations(run, { seconds = { 1, 2 }, max_degrees = 0.1 })
end)
