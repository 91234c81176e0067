-- A nearly zero-length bone makes hair vanish on some frames (not-elm/bevy_vrm1 PR #65).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

for _, model in ipairs { "vrm", "particle" } do
  for _, short in ipairs { 1.7e-7, 0 } do
    lab.scenario("F16 a link of " .. short .. " m stays finite: " .. model, function()
      -- In single precision 1.7e-7 m is one rounding step at 1.5 m, and is lost at 4.5 m.
      for _, height in ipairs { 1.5, 4.5, 100 } do
        local avatar = field.strand { at = { 0, height, 0 }, length = { 0.1, short, 0.1, 0.1 } }
        local run = lab.simulate { avatar = avatar, root = field.nudge, model = model, seconds = 1 }

        check.finite(run)
        check.unit_rotations(run, { tolerance = 1e-5 })
        check.link_length(run, { bones = "hair_[34]" })
        check.that("loading names the joint", table.concat(avatar.warnings):find("`hair_1`") ~= nil)
      end
    end)
  end
end
