-- Whole numbers in a vector silently zero it (arkavo-org/VRMMetalKit #236).
local lab = require("springlab")
local field = require("conventions")
local check = lab.check

local function with_ball(offset)
  local ball = lab.sphere { node = "head", center = offset, radius = 0.05 }
  return lab.rig {
    nodes = { { name = "head", at = { 0, 1.5, 0 } } },
    chains = { field.chain { parent = "head", at = { 0, 0, 0 }, groups = 0 } },
    groups = { { colliders = ball } },
  }
end

---A file in which the offset is written exactly as given: Lua's integers and floats stay apart in JSON.
local function written(offset)
  local function patch(file)
    file.extensions.VRMC_springBone.colliders[1].shape.sphere.offset = offset
  end
  return lab.avatar { from = with_ball { 0, 0, 0 }, patch = patch }
end

lab.scenario("F21 an offset with a whole number in it is read in full", function()
  local whole, float = { 0.03, -0.4, 0 }, { 0.03, -0.4, 0.0 }
  local reference = lab.simulate { avatar = written(float), seconds = 2 }
  for _, avatar in ipairs { written(whole), with_ball(whole), with_ball(float) } do
    check.agrees(lab.simulate { avatar = avatar, seconds = 2 }, { with = reference })
    check.that("loaded offset", avatar.colliders[1].center.y, { near = -0.4, tolerance = 0, unit = "m" })
  end

  local bare = lab.simulate { avatar = field.strand(), seconds = 2 }
  local last = { 120, 121 }
  check.drift(
    reference,
    { name = "the sphere moves the tip", from = bare, bones = "hair_4", frames = last, min = 0.02 }
  )
  field.figure.drift(reference, { from = bare, bones = "hair_4", frames = last, near = 0.0399, tolerance = 0.0001 })
  check.that("a vector of two is an error", not pcall(written, { 0.03, -0.4 }) and not pcall(with_ball, { 0.03, -0.4 }))
end)
