-- The rigs and the motion that the field reports share. "Ref" figures are those of the VRMC_springBone algorithm in
-- double precision.
--
-- A plain `check` is a law, which any solver must keep. `figure` and `limit` are checks of that one algorithm.
local lab = require("springlab")

local conventions = {}

---Whether a run must move as the lab's model does. Another engine need not, unless `--set figures=true` asks for it.
local EXACT = lab.param("figures", lab.engine() == nil)

---Every kind of check, with this difference unless `EXACT`: meeting it is a pass, and missing it a known failure.
---@param reason? string Why it may be missed, where the check gives no `known_failure` of its own.
---@return springlab.check
local function excusable(reason)
  local function of_kind(_, kind)
    return function(...)
      if EXACT then
        return lab.check[kind](...)
      end
      local given = table.pack(...)
      local options = given[given.n]
      local why = options.known_failure or reason
      options.known_failure, options.record = nil, false
      local missed = lab.check[kind](...).status == "fail"
      options.known_failure, options.record = missed and why or nil, nil
      return lab.check[kind](...)
    end
  end
  return setmetatable({}, { __index = of_kind })
end

---Checks of a figure that the algorithm gives, and another sound solver need not.
conventions.figure = excusable("a figure of the specification's algorithm, and no law")
---Checks that the algorithm fails, each with its `known_failure`. A better solver passes them.
conventions.limit = excusable()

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
