-- Each shape, where it is placed, and which colliders act. Most rigs take one step, which a tail begins in a collider.
local lab = require("springlab")
local harness = require("harness")
local rig, holder, meeting, ball = harness.rig, harness.holder, harness.meeting, harness.ball
local NEAR, FROM, TO, ABOVE, UP = harness.NEAR, harness.FROM, harness.TO, harness.ABOVE, harness.UP

local AWAY = lab.vector(0.05, -0.2, 0.1)

rig {
  "sphere",
  "a sphere pushes a tail to its surface, straight away from its centre",
  after = "length",
  setup = function(on)
    return ball(NEAR, { radius = on and 0.05 or 0.01 })
  end,
}

rig {
  "near miss",
  "a sphere that does not reach a tail leaves it alone",
  after = "sphere",
  setup = function(on)
    return ball(NEAR, { radius = on and 0.033 or 0.05 })
  end,
}

rig {
  "deep hit",
  "a tail close to a sphere's centre is pushed all the way out",
  after = "sphere",
  setup = function(on)
    return ball({ 0.102, -0.004, 0.002 }, { radius = on and 0.09 or 0.001 })
  end,
}

rig {
  "large sphere",
  "a sphere acts however far away its centre is",
  after = "sphere",
  setup = function(on)
    return ball({ 0.7, -1.6, 0.9 }, { radius = on and 1.95 or 1.9 })
  end,
}

rig {
  "hit radius",
  "a joint's hit radius is added to a sphere's, both to find a hit and to push",
  after = "near miss",
  setup = function(on)
    return ball(NEAR, { radius = 0.03 }, { hair = { radius = on and 0.02 or 0 } })
  end,
}

rig {
  "colliders along a chain",
  "every link of a chain meets the colliders: the first, the last and those between",
  after = "hit radius",
  setup = function(on)
    local nodes, spheres = {}, {}
    for i, center in ipairs { NEAR, { 0.215, 0.04, -0.035 }, { 0.31, -0.02, 0.03 } } do
      nodes[i] = holder("holder" .. i, center)
      spheres[i] = lab.sphere { node = "holder" .. i, center = { 0, 0, 0 }, radius = (on or i < 3) and 0.05 or 0.001 }
    end
    return meeting(nodes, spheres, { hair = { links = 3 } })
  end,
}

rig {
  "hit radius along a chain",
  "each link takes its hit radius from the joint at its head",
  after = "colliders along a chain",
  setup = function(on)
    local hair = { links = 3, radius = on and { 0.005, 0.02, 0.01, 0.04 } or 0.005 }
    return ball(NEAR + { 0.1, 0, 0 }, { radius = 0.03 }, { hair = hair })
  end,
}

rig {
  "changed hit radius",
  "a new hit radius reaches the joint that is named, and no other",
  after = "colliders along a chain",
  setup = function(on)
    local events = { { frame = 1, joints = { bones = on and "hair_1" or "hair_0", radius = 0.06 } } }
    return ball({ 0.16, -0.04, 0.02 }, { radius = 0.03 }, { hair = { links = 2 }, events = events })
  end,
}

rig {
  "length before colliders",
  "colliders meet the tail after the forces have acted and its length has been restored",
  after = "sphere",
  setup = function(on)
    return ball(NEAR + { 0, -0.02, 0 }, { radius = on and 0.045 or 0.01 }, { hair = { stiffness = 1, gravity = 2 } })
  end,
}

-- On a link of 1 m this push is across the link, so restoring the length plays no part.
rig {
  "push remembered",
  "the pushed tail is stored, and the push becomes inertia in the next step",
  after = "length before colliders",
  setup = function(on)
    return ball({ 1, -0.03, 0.01 }, { radius = on and 0.045 or 0.01 }, { hair = { length = 1 }, frames = 3 })
  end,
}

rig {
  "length after a push",
  "a pushed tail is put back at the link's length",
  after = "push remembered",
  setup = function(on)
    return ball(NEAR, { radius = on and 0.07 or 0.01 }, { frames = 4 })
  end,
}

rig {
  "lasting contact",
  "a tail slides over a sphere, with no friction and no bounce, and is pushed in every step",
  after = "length after a push",
  setup = function(on)
    local hair = { stiffness = 0.5, gravity = 1, drag = 0.2 }
    return ball({ 0.11, -0.08, 0.004 }, { radius = on and 0.055 or 0.001 }, { hair = hair, frames = 12 })
  end,
}

rig {
  "collider offset",
  "a sphere's centre is at its offset from its node",
  after = "sphere",
  setup = function(on)
    local node, point = holder("holder", AWAY)
    return meeting({ node }, { lab.sphere { node = "holder", center = point(on and NEAR or AWAY), radius = 0.05 } })
  end,
}

rig {
  "turned collider",
  "a collider's offset turns with its node, and with the nodes above that",
  after = "collider offset",
  setup = function(on)
    local _, point = holder("holder", AWAY, { rotation = harness.TURN * harness.OTHER_TURN })
    local arm = holder("arm", AWAY, { rotation = harness.TURN })
    local node = { name = "holder", parent = "arm", rotation = on and harness.OTHER_TURN or nil }
    return meeting({ arm, node }, { lab.sphere { node = "holder", center = point(NEAR), radius = 0.05 } })
  end,
}

rig {
  "collider under the root",
  "colliders stand and turn with the avatar's root",
  after = "turned collider",
  setup = function(on)
    local node, point = holder("holder", AWAY)
    local sphere = lab.sphere { node = "holder", center = point(NEAR), radius = on and 0.05 or 0.01 }
    return meeting({ node }, { sphere }, { root = { position = { 1, 0.2, -2 }, rotation = { yaw = 70, pitch = 20 } } })
  end,
}

rig {
  "moving collider",
  "a collider is where this frame's pose puts it",
  after = { "sphere", "lasting contact" },
  setup = function(on)
    local coming = harness.change({ position = harness.HEAD + AWAY }, { position = harness.HEAD + NEAR })
    return ball(AWAY, { radius = 0.05 }, { nodes = on and { holder = coming } or nil, frames = 2 })
  end,
}

rig {
  "collider above the chain",
  "a collider acts from the chain's own parent, and from node 0",
  after = "collider offset",
  setup = function(on)
    local radius, far = on and 0.05 or 0.01, harness.HEAD + NEAR + { 0, 0, 0.3 }
    local colliders = { lab.sphere { node = "body", center = NEAR, radius = radius } }
    local groups =
      { { colliders = colliders }, { colliders = lab.sphere { node = "root", center = far, radius = radius } } }
    return meeting(
      {},
      colliders,
      { groups = groups, chains = { harness.chain { at = { 0, 0, 0.3 }, name = "other", groups = 1 } } }
    )
  end,
}

---A setup with one capsule, whose node is at `at`.
local function capsule(at, from, to, changes, setup, turn)
  local node, point = holder("holder", at, turn)
  local keys = harness.with({ node = "holder", from = point(from), to = point(to), radius = 0.05 }, changes)
  return meeting({ node }, { lab.capsule(keys) }, setup)
end

rig {
  "capsule",
  "a capsule pushes a tail away from the point of its axis that is nearest to the tail",
  after = "near miss",
  setup = function(on)
    return capsule(FROM, FROM, TO, { radius = on and 0.05 or 0.01 })
  end,
}

rig {
  "capsule near miss",
  "a capsule that does not reach a tail leaves it alone",
  after = "capsule",
  setup = function(on)
    return capsule(FROM, FROM, TO, { radius = on and 0.03 or 0.05 })
  end,
}

local BEYOND = NEAR + { 0.2, -0.05, 0.15 }

rig {
  "capsule start",
  "a capsule ends in a half sphere at its offset",
  after = "capsule",
  setup = function(on)
    return capsule(NEAR, NEAR, BEYOND, { radius = on and 0.05 or 0.01 })
  end,
}

rig {
  "capsule end",
  "a capsule ends in a half sphere at its tail",
  after = "capsule",
  setup = function(on)
    return capsule(BEYOND, BEYOND, NEAR, { radius = on and 0.05 or 0.01 })
  end,
}

rig {
  "capsule of no length",
  "a capsule whose ends are at one point is a sphere",
  after = "capsule start",
  setup = function(on)
    return capsule(NEAR, NEAR, NEAR, { radius = on and 0.05 or 0.01 })
  end,
}

rig {
  "capsule hit radius",
  "a joint's hit radius is added to a capsule's",
  after = { "capsule", "hit radius" },
  setup = function(on)
    return capsule(FROM, FROM, TO, { radius = 0.03 }, { hair = { radius = on and 0.02 or 0 } })
  end,
}

rig {
  "capsule offset",
  "a capsule's offset and tail are both measured from its node",
  after = { "capsule", "collider offset" },
  setup = function(on)
    return capsule(AWAY, on and FROM or AWAY, TO)
  end,
}

rig {
  "turned capsule",
  "both ends of a capsule turn with its node",
  after = { "capsule offset", "turned collider" },
  setup = function(on)
    return capsule(AWAY, FROM, TO, { radius = on and 0.05 or 0.01 }, nil, { rotation = harness.TURN })
  end,
}

rig {
  "length after a capsule",
  "a tail that a capsule has pushed is put back at the link's length, and stored",
  after = "length after a push",
  setup = function(on)
    return capsule(FROM, FROM, TO, { radius = on and 0.07 or 0.01 }, { frames = 4 })
  end,
}

-- Two spheres that both hold the tail, and one that does not.
local function spheres()
  local function sphere(name, center)
    return lab.sphere { name = name, node = name, center = { 0, 0, 0 }, radius = 0.05 }, holder(name, center)
  end
  local first, below = sphere("first", NEAR)
  local second, above = sphere("second", { 0.115, 0.025, 0.02 })
  local idle, away = sphere("idle", AWAY)
  return { below, above, away }, first, second, idle
end

rig {
  "later collider",
  "every collider of a group acts, after one that misses",
  after = "near miss",
  setup = function(on)
    local nodes, first, _, idle = spheres()
    return meeting(nodes, { idle, on and first or nil })
  end,
}

rig {
  "several hits",
  "colliders act one after another in listed order, each on the tail as the last one left it, at its length",
  after = "later collider",
  setup = function(on)
    local nodes, first, second = spheres()
    return meeting(nodes, on and { first, second } or { second, first })
  end,
}

rig {
  "knock-on hit",
  "a collider meets a tail that another has just pushed into it",
  after = "several hits",
  setup = function(on)
    local nodes, first = spheres()
    local late = lab.sphere { node = "late", center = { 0, 0, 0 }, radius = 0.04 }
    table.insert(nodes, (holder("late", { 0.105, 0.025, -0.035 })))
    return meeting(nodes, { first, on and late or nil })
  end,
}

rig {
  "mixed shapes",
  "a capsule that is listed before a sphere acts before it",
  after = "several hits",
  setup = function(on)
    local nodes, _, sphere = spheres()
    local rod = lab.capsule { node = "first", from = { 0, 0, 0 }, to = BEYOND - NEAR, radius = 0.05 }
    return meeting(nodes, on and { rod, sphere } or { sphere, rod })
  end,
}

rig {
  "group choice",
  "a chain meets the colliders of the groups that it lists, and no others",
  after = "later collider",
  setup = function(on)
    local nodes, first, second, idle = spheres()
    local groups = { { colliders = { first, idle } }, { colliders = { second } } }
    return { others = nodes, groups = groups, hair = { groups = on and 1 or { 0, 1 } } }
  end,
}

rig {
  "no group",
  "a chain that lists no group meets no collider, whatever the chain before it lists",
  after = "group choice",
  setup = function(on)
    local other = harness.chain { name = "other", groups = not on and 0 or nil }
    return ball(NEAR, { radius = 0.05 }, { chains = { other } })
  end,
}

rig {
  "several groups",
  "every group that a chain lists acts, even after a hit in an earlier one",
  after = { "several hits", "group choice" },
  setup = function(on)
    local nodes, first, second = spheres()
    local groups = { { colliders = first }, { colliders = second } }
    return { others = nodes, groups = groups, hair = { groups = on and { 0, 1 } or 0 } }
  end,
}

rig {
  "group order",
  "groups act in the order in which the chain lists them",
  after = "several groups",
  setup = function(on)
    local nodes, first, second = spheres()
    local groups = { { colliders = first }, { colliders = second } }
    return { others = nodes, groups = groups, hair = { groups = on and { 1, 0 } or { 0, 1 } } }
  end,
}

rig {
  "shared collider",
  "one collider may be in two groups, and one group may act on two chains",
  after = "several groups",
  setup = function(on)
    local nodes, first, _, idle = spheres()
    local chains = { harness.chain { name = "b", groups = 1 }, harness.chain { name = "c", groups = 1 } }
    local groups = { { colliders = first }, { colliders = { idle, on and first or nil } } }
    return { others = nodes, groups = groups, hair = { groups = 0 }, chains = chains }
  end,
}

local function idle_spheres(count)
  local list = {}
  for i = 1, count do
    list[i] = lab.sphere { name = "idle" .. i, node = "idle", center = { 0, 0, 0 }, radius = 0.01 }
  end
  return list
end

rig {
  "many colliders",
  "the 70th collider of a group acts",
  after = "later collider",
  setup = function(on)
    local nodes, first = spheres()
    local colliders = idle_spheres(69)
    colliders[70] = on and first or nil
    return meeting(nodes, colliders)
  end,
}

rig {
  "many groups",
  "group 64 is a group of its own, and not group 0 or 32 again",
  after = "group choice",
  setup = function(on)
    local nodes, first, second, idle = spheres()
    local groups = {}
    for number = 0, 64 do
      groups[number + 1] = { colliders = number == 64 and first or number % 32 == 0 and second or idle }
    end
    return { others = nodes, groups = groups, hair = { groups = on and 64 or 0 } }
  end,
}

rig {
  "collider on another chain",
  "a collider that rides on an earlier chain is where this step has left it",
  after = { "moving collider", "chain", "turned collider" },
  setup = function(on)
    local carrier = harness.chain { name = "carrier", at = { 0, 0.08, 0.015 }, length = 0.12, gravity = on and 4 or 0 }
    local neck = { name = "neck", parent = "body" }
    local hair = harness.chain { parent = "lower", groups = 0 }
    local sphere = lab.sphere { node = "carrier_0", center = { 0.13, 0, 0 }, radius = 0.05 }
    local others = { { name = "lower", parent = "neck" }, neck }
    return { others = others, hair = false, chains = { carrier, hair }, groups = { { colliders = sphere } } }
  end,
}

---A setup with one plane, whose node is at `at`.
local function plane(at, through, normal, setup, turn)
  local node, point, direction = holder("holder", at, turn)
  return meeting({ node }, { lab.plane { node = "holder", point = point(through), normal = direction(normal) } }, setup)
end

local BELOW = ABOVE + { 0, -0.018, 0 }

rig {
  "inside sphere",
  "an inside sphere pulls a tail that is outside it to its surface",
  after = "sphere",
  setup = function(on)
    return ball({ 0.03, 0.06, 0.02 }, { radius = on and 0.075 or 0.2, inside = true })
  end,
}

rig {
  "inside near miss",
  "an inside sphere leaves a tail that is within it alone",
  after = "inside sphere",
  setup = function(on)
    return ball({ 0.03, 0.06, 0.02 }, { radius = on and 0.097 or 0.075, inside = true })
  end,
}

rig {
  "inside hit radius",
  "a joint's hit radius is taken from the radius of an inside sphere",
  after = { "inside sphere", "hit radius" },
  setup = function(on)
    return ball({ 0.03, 0.06, 0.02 }, { radius = 0.1, inside = true }, { hair = { radius = on and 0.025 or 0 } })
  end,
}

rig {
  "inside capsule",
  "an inside capsule pulls a tail toward the nearest point of its axis, allowing for the hit radius",
  after = "inside hit radius",
  setup = function(on)
    return capsule(AWAY, FROM, TO, { radius = on and 0.025 or 0.2, inside = true }, { hair = { radius = 0.01 } })
  end,
}

rig {
  "inside capsule ends",
  "an inside capsule ends in half spheres",
  after = "inside capsule",
  setup = function(on)
    local keys, shift = { radius = on and 0.015 or 0.2, inside = true }, { 0, 0, 0.5 }
    local setup = capsule(AWAY, NEAR, BEYOND, keys)
    local reversed = capsule(AWAY, BEYOND + shift, NEAR + shift, keys)
    setup.groups[2], setup.chains = reversed.groups[1], { harness.chain { name = "other", at = shift, groups = 1 } }
    return setup
  end,
}

rig {
  "plane",
  "a plane pushes a tail that is behind it along its normal",
  after = "sphere",
  setup = function(on)
    return on and plane(ABOVE, ABOVE, UP) or plane(BELOW, BELOW, UP)
  end,
}

rig {
  "plane near miss",
  "a plane leaves a tail in front of it alone",
  after = "plane",
  setup = function(on)
    return on and plane(BELOW, BELOW, UP) or plane(ABOVE, ABOVE, UP)
  end,
}

rig {
  "plane hit radius",
  "a plane keeps a tail its hit radius away",
  after = { "plane", "hit radius" },
  setup = function(on)
    return plane(BELOW, BELOW, UP, { hair = { radius = on and 0.02 or 0 } })
  end,
}

rig {
  "plane offset",
  "a plane goes through its offset from its node, and has no edge",
  after = "plane",
  setup = function(on)
    return plane(AWAY, on and ABOVE + UP:cross { 2, 0, 2 } or AWAY, UP)
  end,
}

rig {
  "turned plane",
  "a plane's offset and normal turn with its node",
  after = "plane offset",
  setup = function(on)
    return plane(AWAY, on and ABOVE or BELOW, UP, nil, { rotation = harness.OTHER_TURN })
  end,
}

rig {
  "length after a plane",
  "a tail that a plane has pushed is put back at the link's length, and stored",
  after = "length after a push",
  setup = function(on)
    local through = { on and 0.05 or 0.2, 0, 0 }
    return plane(through, through, { -0.6, 0.8, 0 }, { frames = 4 })
  end,
}

rig {
  "length after an inside hit",
  "a tail that an inside sphere has pulled is put back at the link's length, and stored",
  after = "length after a push",
  setup = function(on)
    return ball({ 0.03, 0.06, 0.02 }, { radius = on and 0.05 or 0.2, inside = true }, { frames = 4 })
  end,
}

rig {
  "extended shape",
  "an extended shape takes the place of the collider's base shape",
  after = "plane",
  setup = function(on)
    local function base_in_the_way(file)
      harness.springs(file).colliders[1].shape = { sphere = { offset = { 0.01, 0, 0.02 }, radius = 0.05 } }
    end
    local through = on and ABOVE or BELOW
    return plane(through, through, UP, { patch = base_in_the_way })
  end,
}

return harness
