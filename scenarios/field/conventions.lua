-- The rigs and the motion that the field reports share. "Ref" figures are those of the VRMC_springBone algorithm in
-- double precision.
local lab = require("springlab")

local conventions = {}

---Four links of 0.1 m that hang from (0, 1.5, 0), as an entry of `chains`. The tip is `hair_4`.
---@param changes? table keys to set otherwise
---@return table
function conventions.chain(changes)
  local chain = { name = "hair", at = { 0, 1.5, 0 }, links = 4, length = 0.1, radius = 0.02 }
  for key, value in pairs(changes or {}) do
    chain[key] = value
  end
  return chain
end

---A rig of that one chain.
---@param changes? table keys to set otherwise
---@return springlab.Avatar
function conventions.strand(changes)
  return lab.rig { chains = { conventions.chain(changes) } }
end

---A rig of one such link along +X. The tip is `arm_1`.
---@param changes? table keys to set otherwise
---@return springlab.Avatar
function conventions.arm(changes)
  local chain = conventions.chain(changes)
  chain.name, chain.links, chain.direction = "arm", 1, { 1, 0, 0 }
  return lab.rig { chains = { chain } }
end

---The root moves 0.1 m along +X in half a second, then holds.
---@param t number
---@return { position: number[] }
function conventions.nudge(t)
  return { position = { 0.1 * lab.smoothstep(0, 0.5, t), 0, 0 } }
end

return conventions
