-- A collider slips between two joints (godotengine/godot-proposals #14581; vrm-c/UniVRM #22).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

lab.scenario("F12 a sphere does not cross a link", function()
  local function path(t)
    return { -0.2 + 0.1 * t, 1.2, 0.005 }
  end
  local run = lab.simulate {
    avatar = field.strand { links = 2, length = 0.2, radius = 0.01 },
    colliders = { lab.sphere { center = path, radius = 0.03 } },
    seconds = 4,
  }

  local links = field.limit.link_clearance(run, { known_failure = "only joints collide" })
  field.figure.that(
    "least link clearance",
    links.measured or math.huge,
    { near = -0.035, tolerance = 0.0001, unit = "m" }
  )

  -- Recorded, this one would fail the scenario: it had nothing to judge.
  local joints = check.clearance(run, { record = false })
  field.figure.that("the joint check says that it saw no contact", joints.status == "not_exercised", {})
end)
