-- VRMMetalKit's bug 1, `write-back-desync`. A joint whose node is missing owned a particle slot that write-back did not count,
-- so every later joint aimed with the slot before its own.
local lab = require("springlab")
local check = lab.check

lab.scenario("a missing node leaves later joints in their places", function()
  local broken = { name = "broken", offsets = { { 1, 1, 0 }, { 1, 0, 0 } }, missing = { 1 }, stiffness = 0, drag = 0 }
  local bent = { name = "bent", at = { 0, 0, 1 }, offsets = { { 1, 0, 0 }, { 0, 1, 0 } }, stiffness = 0, drag = 0 }
  local function at_rest(chains)
    return lab.simulate { avatar = lab.rig { chains = chains }, model = "particle", frames = 1 }
  end
  local both, alone = at_rest { broken, bent }, at_rest { bent }

  -- Sound: no turn. Faulty: 145 degrees.
  check.peak(both, { y = "turn", max = math.deg(0.2) })
  check.agrees(alone, { with = both })
  check.rms_distance(alone, { with = both, max = 1e-6 })
end)
