-- An engine against one of the lab's models, on a whole avatar:
-- springlab run builtin:engines/agreement.lua --engine three-vrm
local lab = require("springlab")

lab.scenario("the engine moves an avatar as the lab's model does", function()
  local avatar, given = lab.param("avatar", "builtin:mannequin"), lab.param("clip")
  local pushes = 0
  -- The mannequin's legs meet its skirt in the run, and its hair meets its head in the jump. In the walk nothing touches.
  for _, clip in ipairs(given and { given } or { "builtin:run", "builtin:jump" }) do
    local function moving(engine)
      local model, seconds = lab.param("model", "vrm"), lab.param("seconds", 0.5)
      return lab.simulate { avatar = avatar, clip = clip, model = model, seconds = seconds, engine = engine }
    end
    local run, own = moving(), moving("springlab")
    lab.check.agrees(run, { with = own, tolerance = lab.param("tolerance", 0.0001) })
    pushes = pushes + #own:contacts()
  end

  if avatar == "builtin:mannequin" and not given then
    lab.check.that("pushes from colliders", pushes, { min = 1 })
  elseif pushes == 0 then
    print("nothing touches a collider in this motion, so collisions were not compared")
  end
end)
