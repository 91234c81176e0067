-- `teleport-reset` mends field report F09, and `root_inertia` a skirt that lifts on a run.
local lab = require("springlab")
local check = lab.check

local strand = lab.rig { chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 4, length = 0.1 } } }

for _, metres in ipairs { 0.5, 10 } do
  lab.scenario("teleport-reset: hair does not whip after a jump of " .. metres .. " m", function()
    local function jumped(remedies)
      local jump = { at = 0.5, teleport = { metres, 0, 0 } }
      return lab.simulate { avatar = strand, seconds = 1, events = { jump }, remedies = remedies }
    end
    check.stays_at_rest(jumped { "teleport-reset" }, { max = 0.00005 })
    check.stays_at_rest(jumped {}, { max = 0.00005, known_failure = "there is no remedy" })
  end)
end

lab.scenario("root_inertia: a skirt lifts less as it feels less of a run", function()
  local shares, lifts = { 0, 0.02, 0.5, 1 }, {}
  for i, share in ipairs(shares) do
    local run = lab.simulate {
      avatar = lab.avatar("builtin:mannequin"):only { chains = "^skirt" },
      clip = "builtin:run",
      root = function(t)
        return { position = { 0, 0, 4 * t } }
      end,
      root_inertia = share,
      seconds = 3,
      label = "feels " .. share,
    }
    lifts[i] = lab.measure(run, { y = "lag_y", bones = "_5$", seconds = { 1.5, 3 } }).mean
  end
  check.monotonic("hem lift", { x = shares, y = lifts, direction = "rising" })
  check.that("hem lift when it feels 2%", lifts[2], { max = 0.025, unit = "m" })
end)
