-- The job whose growth `springlab bench` measures: strands of ten joints sway against a ball.
local lab = require("springlab")

for number = 1, lab.param("scenarios", 1) do
  lab.scenario("sway " .. number, function()
    local chains = {}
    for strand = 1, lab.param("joints", 10) // 10 do
      local at = { 0.12 * math.cos(strand), 1.5, 0.12 * math.sin(strand) }
      chains[strand] = { name = "strand" .. strand, at = at, links = 10, length = 0.03, radius = 0.01 }
    end
    local run = lab.simulate {
      avatar = lab.rig { chains = chains },
      colliders = { lab.sphere { center = { 0, 1.25, 0 }, radius = 0.08 } },
      root = function(t)
        return { position = { 0.05 * math.sin(6 * t + number), 0, 0 } }
      end,
      frames = lab.param("frames", 60),
    }
    lab.check.stable(run)
    lab.check.lag(run, { bones = "_10$", min_degrees = 1 })
  end)
end
