-- Hair whips after the avatar is repositioned (vrm-c/UniVRM #2348; M3-org/CharacterStudio PR #178).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

local function jumping(metres, reset, model)
  local jump = { at = 1, teleport = { metres, 0, 0 }, reset = reset }
  return lab.simulate { avatar = field.strand(), model = model, seconds = 2, events = { jump } }
end

for _, ref in ipairs { { jump = 10, lag = 0.573 }, { jump = 0.5, lag = 0.594 } } do
  for _, model in ipairs { "vrm", "particle" } do
    lab.scenario("F09 a reset after a jump of " .. ref.jump .. " m leaves no velocity: " .. model, function()
      local run = jumping(ref.jump, true, model)
      check.no_kick(run)
      check.stays_at_rest(run, { max = 0.00005 })
    end)
  end

  lab.scenario("F09 a jump of " .. ref.jump .. " m with no reset whips the hair and breaks nothing", function()
    local run = jumping(ref.jump, false, "vrm")
    check.finite(run)
    check.link_length(run)
    field.figure.peak(run, { y = "lag_distance", near = ref.lag, tolerance = 0.001 })
    field.limit.continuous_rotations(run, { known_failure = "the tails stay where the avatar was" })
  end)
end
