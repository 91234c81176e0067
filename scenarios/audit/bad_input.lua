-- Some checks watch for what a scenario does wrong, not a solver. Each is shown going red here, as a known failure.
local lab = require("springlab")
local check = lab.check

local function strand(stiffness)
  return lab.rig { chains = { { name = "hair", links = 4, length = 0.1, stiffness = stiffness } } }
end

lab.scenario("a jump that the solver takes for a teleport is counted", function()
  local jump = { at = 0.5, teleport = { 20, 0, 0 } }
  local run = lab.simulate { avatar = strand(1), model = "particle", seconds = 1, events = { jump } }

  check.no_guards(run, { known_failure = "the root jumps over ten link lengths" })
  check.no_guards(run, { allow_resets = true })
  check.stable(run, { known_failure = "the avatar ends 20 m out" })
end)

lab.scenario("time that a long frame drops is counted", function()
  local run = lab.simulate { avatar = strand(1), model = "particle", dt = { 1 / 60, 0.25, 1 / 60 } }

  check.substeps_add_up(run, { known_failure = "a quarter of a second needs more substeps than a frame may take" })
end)
