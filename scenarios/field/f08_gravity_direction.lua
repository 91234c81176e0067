-- Gravity turns with the center node, or points up by default (pixiv/three-vrm PR #1002).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

for _, roll in ipairs { 0, 90 } do
  lab.scenario("F08 a centered arm sags toward the ground under a roll of " .. roll, function()
    local avatar = lab.avatar {
      from = field.arm { gravity = 0.5, center = "root" },
      patch = function(file)
        for _, joint in ipairs(file.extensions.VRMC_springBone.springs[1].joints) do
          joint.gravityDir = nil
        end
      end,
    }
    local run =
      lab.simulate { avatar = avatar, root = { rotation = { axis = { 1, 0, 0 }, degrees = roll } }, seconds = 5 }

    -- atan(0.5 / 1) is 26.57 degrees.
    check.sag(run, { stiffness = 1, gravity = 0.5, tolerance = 0.1 })
    lab.plot(run, { y = "sag" })
  end)
end
