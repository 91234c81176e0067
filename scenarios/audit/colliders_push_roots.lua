-- VRMMetalKit's bug 3, `colliders-push-roots`. None of the three collision passes skipped root particles. Node positions cannot
-- show it, as write-back never moves a node.
local lab = require("springlab")
local check = lab.check

local shapes = {
  sphere = { center = { 0.1, 0, 0 }, radius = 0.2 },
  capsule = { from = { 0.1, 0, -1 }, to = { 0.1, 0, 1 }, radius = 0.2 },
  plane = { point = { 0, 0.1, 0 }, normal = { 0, 1, 0 } },
}

for kind, shape in pairs(shapes) do
  lab.scenario("a " .. kind .. " leaves a root where the animation puts it", function()
    local link =
      { name = "link", direction = { 0, 1, 0 }, links = 1, length = 1, stiffness = 0, drag = 0, radius = 0.1 }
    local run = lab.simulate {
      avatar = lab.rig { chains = { link } },
      colliders = { lab[kind](shape) },
      model = "particle",
      frames = 1,
    }

    -- Sound: 0. Faulty: 0.2 m.
    check.roots_follow_animation(run, { tolerance = 0.001 })
  end)
end
