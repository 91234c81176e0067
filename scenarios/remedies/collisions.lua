-- `link-collision` mends field report F12, and `swept-collision` F11.
local lab = require("springlab")
local check = lab.check

local function strand(links, radius)
  return lab.rig {
    chains = { { name = "hair", at = { 0, 1.5, 0 }, links = links, length = 0.4 / links, radius = radius } },
  }
end

lab.scenario("link-collision: a sphere does not cross a link", function()
  local function path(t)
    return { -0.2 + 0.1 * t, 1.2, 0.005 }
  end
  local function crossed(remedies, label)
    local ball = lab.sphere { center = path, radius = 0.03 }
    return lab.simulate {
      avatar = strand(2, 0.01),
      colliders = { ball },
      seconds = 4,
      remedies = remedies,
      label = label,
    }
  end
  local plain, mended = crossed({}, "as authored"), crossed({ "link-collision" }, "link-collision")

  check.link_clearance(mended, { min = -0.002 })
  check.link_clearance(plain, { min = -0.002, known_failure = "there is no remedy" })
  lab.plot({ plain, mended }, { y = "link_clearance", bones = "hair_2" })
end)

local function swiped(speed, shift, remedies)
  local function path(t)
    return { -0.5 + shift + speed * t, 1.1, 0.005 }
  end
  local hand = lab.sphere { center = path, radius = 0.03 }
  return lab.simulate { avatar = strand(4, 0.02), colliders = { hand }, seconds = 1 / speed, remedies = remedies }
end

lab.scenario("swept-collision: a fast hand does not pass through hair", function()
  check.no_tunnelling(swiped(12, 0, { "swept-collision" }))
  check.no_tunnelling(swiped(12, 0, {}), { known_failure = "there is no remedy" })

  for _, speed in ipairs { 12, 20 } do
    local misses = 0
    for start = 0, 9 do
      local run = swiped(speed, speed / 600 * start, { "swept-collision" })
      misses = misses + (check.no_tunnelling(run, { record = false }).passed and 0 or 1)
    end
    check.that("misses of ten at " .. speed .. " m/s", misses, { max = 0 })
  end
end)
