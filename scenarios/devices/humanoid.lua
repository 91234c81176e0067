-- The mannequin without its springs, for scenarios on devices alone. Its left shoulder joint is at (0.16, 1.35, 0), the
-- upper arm is 0.28 m long and the forearm 0.25 m.
local lab = require("springlab")

local humanoid = {}

---@param change? fun(document: table, bones: table) edits the glTF document, given its humanoid bones too
---@return springlab.Avatar
function humanoid.avatar(change)
  return lab.avatar {
    from = "builtin:mannequin",
    patch = function(document)
      document.extensions.VRMC_springBone = nil
      if change then
        change(document, document.extensions.VRMC_vrm.humanoid.humanBones)
      end
    end,
  }
end

---`lab.simulate`, by default with that avatar and for one second.
---@param options table
---@return springlab.Run
function humanoid.simulate(options)
  options.avatar = options.avatar or humanoid.avatar()
  options.seconds = options.seconds or 1
  options.humanoid = true
  return lab.simulate(options)
end

---Checks that a humanoid bone ends the run within 0.1 mm of `point`.
---@param run springlab.Run
---@param bone string
---@param point number[]
function humanoid.ends_at(run, bone, point)
  local name = ("%s ends at (%g, %g, %g)"):format(bone, point[1], point[2], point[3])
  lab.check.that(name, run:position("human:" .. bone):distance(point), { max = 1e-4, unit = "m", run = run })
end

return humanoid
