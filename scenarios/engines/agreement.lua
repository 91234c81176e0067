-- An engine against one of the lab's models: springlab run builtin:engines/agreement.lua --engine three-vrm
local lab = require("springlab")

lab.scenario("the engine moves an avatar as the lab's model does", function()
  local function walking(engine)
    return lab.simulate {
      avatar = lab.param("avatar", "builtin:mannequin"),
      clip = lab.param("clip", "builtin:walk"),
      model = lab.param("model", "vrm"),
      seconds = lab.param("seconds", 1),
      engine = engine,
    }
  end
  lab.check.agrees(walking(), { with = walking("springlab"), tolerance = lab.param("tolerance", 0.0001) })
end)
