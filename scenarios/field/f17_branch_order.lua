-- A side branch is left behind, depending on list order (ruyo/VRM4U #162; vrm-c/vrm-specification #472).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

-- The specification leaves the order open. The lab steps a chain after whatever carries it.
for _, model in ipairs { "vrm", "particle" } do
  lab.scenario("F17 a branch that is listed before its trunk stays attached: " .. model, function()
    local branch = field.chain { name = "side", parent = "hair_2", at = { 0.03, 0, 0 }, links = 2 }
    local avatar = lab.rig { chains = { branch, field.chain() } }
    local run = lab.simulate { avatar = avatar, root = field.nudge, model = model, seconds = 2 }

    check.attached(run, { tolerance = 0.00001 })
    check.same_when_reordered(run)
  end)
end
