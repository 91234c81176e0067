-- What the rigs of `springlab engine conform` share. They are declared only under that command, which sets `conform`
-- to a model's name.
--
-- A rig is run three times: "model" and "engine" with its mechanism, and "control" on the lab's own solver without it.
-- The control must differ from the model, or the rig would show nothing.
local lab = require("springlab")
local check = lab.check

local harness = {}

local MODEL = lab.param("conform")
---How far the engine may be from where it should be, in metres.
harness.TOLERANCE = MODEL and lab.param("tolerance", 0.0002)
---Where the node `body` is, and with it the head of the chain `hair`. It is away from every axis.
harness.HEAD = lab.vector(0.1, 1.5, 0.2)
---Two turns that do not commute, and that share no axis with a link.
harness.TURN = lab.rotation { axis = { 1, 2, 3 }, degrees = 50 }
harness.OTHER_TURN = lab.rotation { axis = { -2, 1, 1 }, degrees = 70 }

---A table with the entries of `base`, and those of `changes` over them.
---@param base table
---@param changes? table
---@return table
function harness.with(base, changes)
  local merged = {}
  for _, entries in ipairs { base, changes } do
    for key, value in pairs(entries) do
      merged[key] = value
    end
  end
  return merged
end

---An entry of `chains`: by default one limp link of 0.1 m from `body`, along +X.
---@param changes? table
---@return table
function harness.chain(changes)
  local chain = { name = "hair", stiffness = 0 }
  if not (changes and changes.joints) then
    chain.parent = "body"
    if not (changes and changes.offsets) then
      chain.links, chain.length, chain.direction = 1, 0.1, { 1, 0, 0 }
    end
  end
  return harness.with(chain, changes)
end

---The motion that is `before` on frame 0, and `after` from the first step on.
---@param before springlab.Placement
---@param after springlab.Placement
---@return springlab.Motion
function harness.change(before, after)
  return function(_, frame)
    return frame == 0 and before or after
  end
end

---The root's motion that jumps in the first step: by default, across a link along +X.
---@param by? number[]
---@return springlab.Motion
function harness.jump(by)
  return harness.change({ position = { 0, 0, 0 } }, { position = by or { 0.01, 0.05, -0.03 } })
end

---A root's motion of a few centimetres along every axis.
---@param t number
---@return springlab.Placement
function harness.sway(t)
  return { position = { 0.03 * math.sin(9 * t), 0.05 * math.sin(12 * t), 0.05 * (1 - math.cos(10 * t)) } }
end

---The table of spring settings in a document of either version.
---@param file table
---@return table
function harness.springs(file)
  return file.extensions.VRMC_springBone or file.extensions.VRM.secondaryAnimation
end

---Options of `lab.simulate`, one step by default, with these keys in place of `avatar`.
---@class conform.Setup: springlab.SimulateOptions
---@field body? table Changes to the node `body`.
---@field others? table[] Further nodes.
---@field hair? table|false Changes to the chain `hair`, or `false` for none.
---@field chains? table[] Further chains.
---@field groups? table[] Collider groups.
---@field version? springlab.Version The format in which the engine gets it.
---@field patch? fun(file: table) An edit of that file.

---@param setup conform.Setup
---@param model string
---@return springlab.SimulateOptions
local function options_of(setup, model)
  local body = harness.with({ name = "body", at = harness.HEAD }, setup.body)
  local chains = { table.unpack(setup.chains or {}) }
  if setup.hair ~= false then
    table.insert(chains, 1, harness.chain(setup.hair))
  end
  local avatar = lab.rig { nodes = { body, table.unpack(setup.others or {}) }, chains = chains, groups = setup.groups }
  if setup.version or setup.patch then
    avatar = lab.avatar { from = avatar, version = setup.version or "1.0", patch = setup.patch }
  end
  local options = harness.with({ avatar = avatar, frames = 1, model = model }, setup)
  for _, key in ipairs { "body", "others", "hair", "chains", "groups", "version", "patch" } do
    options[key] = nil
  end
  -- The specification's default, where the lab's own is three-vrm's.
  options.default_drag = model == "vrm" and 0.5 or nil
  return options
end

---The largest distance between two runs, frame for frame, whatever their clocks.
local function apart(one, other)
  local most = 0
  for _, bone in ipairs(other:bones()) do
    for frame = 0, other.frames do
      most = math.max(most, one:position(bone, frame):distance(other:position(bone, frame)))
    end
  end
  return most
end

---@class conform.Rig
---@field [1] string Its mechanism, in a word or two.
---@field [2] string What must hold.
---@field after? string|string[] The mechanisms on which it builds. If one is wrong, this rig is not blamed for failing too.
---@field setup fun(on: boolean): conform.Setup The run with its mechanism, or without.
---@field law? fun(run: springlab.Run) Checks that any solver must pass. Without them it must move as the model does.

---Declares a rig.
---@param rig conform.Rig
function harness.rig(rig)
  if not MODEL then
    return
  end
  local tags, after = { rig.law and "law" or "figure" }, rig.after
  for _, mechanism in ipairs(type(after) == "table" and after or { after }) do
    tags[#tags + 1] = "after " .. mechanism
  end
  lab.scenario(rig[1] .. ": " .. rig[2], { tags = tags }, function()
    local function simulate(options, label, engine)
      return lab.simulate(harness.with(options, { label = label, engine = engine }))
    end
    local name = rig.law and "vrm" or MODEL
    local options = options_of(rig.setup(true), name)
    local model = simulate(options, "model", "springlab")
    local control = simulate(options_of(rig.setup(false), name), "control", "springlab")
    local run = simulate(options, "engine")

    local least = math.max(0.002, 4 * harness.TOLERANCE)
    check.that("the mechanism acts", apart(model, control), { min = least, unit = "m" })
    if rig.law then
      rig.law(run)
    else
      check.agrees(run, { name = "moves as model " .. MODEL, with = model, tolerance = harness.TOLERANCE })
    end
  end)
end

---A node that carries colliders, and the functions that give a point and a direction in its frame.
---@param name string
---@param at springlab.Point From the head of `hair`, as every point here is.
---@param changes? { rotation?: springlab.Quaternion, scale?: number[] }
---@return table node
---@return fun(point: springlab.Point): number[] point
---@return fun(direction: springlab.Point): springlab.Vector direction
function harness.holder(name, at, changes)
  local node = harness.with({ name = name, at = harness.HEAD + at }, changes)
  local back, scale = (node.rotation or lab.rotation { yaw = 0 }):inverse(), node.scale or { 1, 1, 1 }
  local function point(given)
    local turned = back * (lab.vector(given) - at)
    return { turned.x / scale[1], turned.y / scale[2], turned.z / scale[3] }
  end
  return node, point, function(direction)
    return back * lab.vector(direction):normalized()
  end
end

---A point 35.4 mm from the tail of the usual link. It lies beyond the tail, so a sphere there misses the link itself.
harness.NEAR = lab.vector(0.12, -0.025, 0.015)
---A segment that passes 32 mm from that tail, at a slant, and 70 % of the way along.
harness.FROM, harness.TO = lab.vector(-0.01, -0.025, -0.18), lab.vector(0.17, -0.025, 0.06)
---A point of a plane that lies 14 mm over that tail, and its normal.
harness.ABOVE, harness.UP = lab.vector(0.1, 0.015, 0), lab.vector(-0.3, 1, 0.2):normalized()

---A setup in which `hair` lists one group, of these colliders.
---@param holders table[]
---@param colliders springlab.Collider[]
---@param setup? conform.Setup
---@return conform.Setup
function harness.meeting(holders, colliders, setup)
  setup = harness.with({ others = holders, groups = { { colliders = colliders } } }, setup)
  setup.hair = harness.with({ groups = 0 }, setup.hair)
  return setup
end

---A setup in which `hair` meets one sphere, which has a node to itself.
---@param center springlab.Point
---@param sphere table Its radius, and any other key of `lab.sphere`.
---@param setup? conform.Setup
---@return conform.Setup
function harness.ball(center, sphere, setup)
  local collider = lab.sphere(harness.with({ node = "holder", center = { 0, 0, 0 } }, sphere))
  return harness.meeting({ (harness.holder("holder", center)) }, { collider }, setup)
end

return harness
