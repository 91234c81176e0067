-- Each departure alone, against a closed form or against the rig that it makes of another.
local lab = require("springlab")
local check = lab.check

local function strand(changes, more)
  local chain = { name = "hair", at = { 0, 1.5, 0 }, links = 1, length = 0.1 }
  for key, value in pairs(changes or {}) do
    chain[key] = value
  end
  return lab.rig { chains = { chain, more } }
end

local function sway(t)
  return { position = { 0.2 * math.sin(9 * t), 0, 0.1 * t }, yaw = 90 * t }
end

local function near(name, value, wanted)
  check.that(name, value, { min = wanted - 2e-5, max = wanted + 2e-5 })
end

local function differs(one, other)
  check.that("it has an effect", check.agrees(one, { with = other, record = false }).measured, { min = 0.001 })
end

--- Declares a scenario whose body is given the run of `options` with the departure, and the run without.
local function departure(name, options, body)
  lab.scenario(name, function()
    local plain = options()
    plain.frames = plain.frames or 20
    local off = lab.simulate(plain)
    plain.departures = { [name] = true }
    body(lab.simulate(plain), off, plain)
  end)
end

--- The run of `options` with no departure, and with these changes.
local function instead(options, changes)
  options.departures = nil
  for key, value in pairs(changes) do
    options[key] = value
  end
  return lab.simulate(options)
end

local function reach(run, frame)
  return run:particle("hair_1", frame):distance(run:position("hair_0", frame))
end

local function patched(version, avatar, patch)
  return lab.avatar { from = avatar, version = version, patch = patch }
end

departure("stale_length", function()
  return { avatar = strand { links = 3 }, root = sway }
end, function(on, off, options)
  differs(on, off)
  check.that("it is three-vrm", on.digest == instead(options, { model = "three-vrm" }).digest)
end)

departure("limits_ignored", function()
  return { avatar = strand { limit = { cone = 5 } }, root = sway }
end, function(on, off, options)
  check.within_limits(off)
  check.within_limits(on, { known_failure = "the limit is ignored" })
  check.that("it has no limit", on.digest == instead(options, { avatar = strand() }).digest)
end)

departure("capsule_from_head", function()
  return { avatar = strand(), colliders = { lab.capsule { from = { 0.02, 1, 0 }, to = { 0.02, 2, 0 }, radius = 0.04 } } }
end, function(on, off)
  differs(on, off)
  check.stays_at_rest(on)
end)

departure("length_unrestored", function()
  return { avatar = strand(), colliders = { lab.plane { point = { 0, 1.44, 0 }, normal = { 0, 1, 0 } } } }
end, function(on, off)
  near("the tail stays on the plane", reach(on, 1), 0.06)
  near("the tail is put back", reach(off, 1), 0.1)
end)

local function ball(radius)
  return { lab.sphere { node = "root", center = { 0.02, 1.4, 0 }, radius = radius } }
end

departure("collider_radii_scaled", function()
  return { avatar = strand { radius = 0.01 }, root = { scale = 2 }, colliders = ball(0.03) }
end, function(on, off, options)
  differs(on, off)
  check.agrees(on, { with = instead(options, { colliders = ball(0.06) }), tolerance = 1e-6 })
end)

departure("hit_radius_scaled", function()
  return { avatar = strand { radius = 0.02 }, root = { scale = 2 }, colliders = ball(0.03) }
end, function(on, off, options)
  differs(on, off)
  check.agrees(on, { with = instead(options, { avatar = strand { radius = 0.04 } }), tolerance = 1e-6 })
end)

departure("length_fixed", function()
  local grows = { scale = lab.keyframes { { 0, 1 }, { 0.1, 2 } } }
  return { avatar = strand { at = { 0, 0, 0 } }, root = grows, events = { { frame = 15, reset = true } } }
end, function(on, off)
  near("the length stays", reach(on, 10), 0.1)
  near("the length grows", reach(off, 10), 0.2)
  near("a reset measures it again", reach(on, 20), 0.2)
end)

departure("skipped_nodes_unmeasured", function()
  local nodes = {
    { name = "hair_0" },
    { name = "skipped", parent = "hair_0", at = { 0, -0.2, 0 } },
    { name = "hair_1", parent = "skipped", at = { 0, -0.1, 0 } },
  }
  return { avatar = lab.rig { nodes = nodes, chains = { { joints = { "hair_0", "hair_1" } } } } }
end, function(on, off)
  near("the tail's own translation", reach(on, 5), 0.1)
  near("the whole link", reach(off, 5), 0.3)
end)

departure("tails_start_scaled_twice", function()
  return { avatar = strand(), root = { scale = 3 } }
end, function(on, off)
  near("scaled twice", reach(on, 0), 0.9)
  near("scaled once", reach(off, 0), 0.3)
end)

local function branch_first()
  local branch = { name = "branch", parent = "hair_1", at = { 0.05, 0, 0 }, links = 1, length = 0.1 }
  return lab.rig { chains = { branch, { name = "hair", links = 2, length = 0.1 } } }
end

departure("listed_order", function()
  return { avatar = branch_first(), root = sway }
end, function(on, off)
  differs(on, off)
  check.agrees(on, { with = off, bones = "^hair", tolerance = 1e-6 })
  check.attached(on)
end)

departure("pose_copied", function()
  return { avatar = strand(), force = { 1, 0, 0 } }
end, function(on, off)
  check.agrees(on, { with = off, tolerance = 1e-6 })
  local head, last = on:rotation("hair_0"), on:rotation("hair_1")
  check.that("the head turns", head:angle(), { min = 30 })
  check.that("the last node keeps its world rotation", (head * last):angle(), { max = 0.01 })
end)

departure("colliders_placed_once", function()
  -- The ball rides on the first link, and is in the way of the second only once the first has swung.
  local rider = lab.sphere { node = "hair_0", center = { -0.05, -0.2, 0 }, radius = 0.045 }
  return {
    avatar = strand { links = 2, stiffness = 0, gravity = { 2, 0 }, gravity_direction = { 1, 0, 0 } },
    colliders = { rider },
  }
end, function(on, off)
  check.that("it pushes at once", #off:contacts { bones = "hair_2", frames = { 1, 2 } }, { min = 1 })
  check.that("it is seen a frame late", #on:contacts { bones = "hair_2", frames = { 1, 2 } }, { max = 0 })
end)

departure("repeats_dropped", function()
  return { avatar = strand({}, { joints = { "hair_0", "hair_1" }, stiffness = 4 }), root = sway }
end, function(on, off, options)
  differs(on, off)
  check.agrees(on, { with = instead(options, { avatar = strand() }), tolerance = 1e-6 })
end)

departure("unversioned_colliders", function()
  local wall = lab.plane { point = { 0.02, 0, 0 }, normal = { 1, 0, 0 } }
  local chain = { name = "hair", links = 1, length = 0.1, groups = 0 }
  local avatar = patched("1.0", lab.rig { chains = { chain }, groups = { { colliders = { wall } } } }, function(file)
    local collider = file.extensions.VRMC_springBone.colliders[1]
    collider.extensions.VRMC_springBone_extended_collider.specVersion = nil
    collider.shape.sphere = { offset = { 9, 9, 9 }, radius = 0.1 }
  end)
  return { avatar = avatar }
end, function(on, off)
  check.stays_at_rest(off)
  check.that("the plane pushes", on:position("hair_1").x, { min = 0.019 })
end)

departure("v0_gravity_mirrored", function()
  return { avatar = patched("0.x", strand { gravity = 1, gravity_direction = { 0.6, 0, 0.8 } }) }
end, function(on, off, options)
  local plain, mirrored = off:position("hair_1"), on:position("hair_1")
  check.that("gravity acts", plain.x, { min = 0.01 })
  near("X is mirrored in an avatar that faces +Z", mirrored:distance { -plain.x, plain.y, plain.z }, 0)
  options.keep_facing = true
  near(
    "Z is mirrored in the file's axes",
    lab.simulate(options):position("hair_1"):distance { plain.x, plain.y, -plain.z },
    0
  )
end)

departure("v0_leaves_swing", function()
  local avatar = patched("0.x", strand(), function(file)
    local sphere = { offset = { x = 9, y = 0, z = 0 }, radius = 0.01 }
    file.extensions.VRM.secondaryAnimation.colliderGroups = { { node = 2, colliders = { sphere } } }
  end)
  return { avatar = avatar }
end, function(on, off)
  near("the leaf has a tail", on:position("hair_1.tail"):distance(on:position("hair_1")), 0.07)
  near("the leaf has none", off:position("hair_1.tail"):distance(off:position("hair_1")), 0)
end)

departure("v0_leaf_tail_from_parent", function()
  local function turn_the_leaf(file)
    file.nodes[3].rotation = { 0, 0, math.sqrt(0.5), math.sqrt(0.5) }
  end
  return { avatar = patched("0.x", strand(), turn_the_leaf) }
end, function(on, off)
  near("the tail goes on downward", on:position("hair_1.tail", 0).y, 1.33)
  near("the tail is turned with the leaf", off:position("hair_1.tail", 0).y, 1.4)
end)

departure("v0_branches_start_rigid", function()
  local branch = { name = "branch", parent = "hair_0", at = { 0.05, 0, 0 }, links = 1, length = 0.1 }
  return { avatar = patched("0.x", strand({}, branch)), root = sway }
end, function(on, off)
  check.that("the branch's first node is rigid", on:rotation("branch_0"):angle(), { max = 1e-4 })
  check.that("its child swings", on:rotation("branch_1"):angle(), { min = 1 })
  check.that("without the departure it swings too", off:rotation("branch_0"):angle(), { min = 1 })
end)

departure("steps_without_time", function()
  return { avatar = strand(), force = { 1, 0, 0 }, dt = { 1 / 60, 0 }, frames = 2 }
end, function(on, off)
  check.that("inertia runs on", on:position("hair_1", 2).x - on:position("hair_1", 1).x, { min = 0.005 })
  near("nothing moves", off:position("hair_1", 2):distance(off:position("hair_1", 1)), 0)
end)

departure("forces_in_center_units", function()
  local root = { scale = 0.5 }
  return { avatar = strand { center = "root", gravity = 0.5, gravity_direction = { 1, 0, 0 } }, root = root, frames = 5 }
end, function(on, off, options)
  differs(on, off)
  local halved = strand { center = "root", stiffness = 0.5, gravity = 0.25, gravity_direction = { 1, 0, 0 } }
  check.agrees(on, { with = instead(options, { avatar = halved }), tolerance = 1e-6 })
end)

departure("gravity_skewed_by_center", function()
  local tilted = { scale = 0.5, rotation = { math.sin(0.2), 0, 0, math.cos(0.2) } }
  return { avatar = strand { center = "root", gravity = 1 }, root = tilted }
end, function(on, off, options)
  differs(on, off)
  options.root.scale = 1
  local unscaled = lab.simulate(options)
  check.agrees(unscaled, { with = instead(options, {}), tolerance = 1e-6 })
end)

departure("gravity_direction_normalised", function()
  return { avatar = strand { gravity = 0.5, gravity_direction = { 3, 0, 0 } } }
end, function(on, off, options)
  differs(on, off)
  local unit = strand { gravity = 0.5, gravity_direction = { 1, 0, 0 } }
  check.agrees(on, { with = instead(options, { avatar = unit }), tolerance = 1e-6 })
end)

departure("extended_colliders_ignored", function()
  local cage = lab.sphere { center = { 0, 1.4, 0 }, radius = 0.02, inside = true }
  local caged = lab.rig {
    chains = { { name = "hair", at = { 0, 1.5, 0 }, links = 1, length = 0.1, groups = 0 } },
    groups = { { colliders = cage } },
  }
  local function give_it_a_base(file)
    file.extensions.VRMC_springBone.colliders[1].shape = { sphere = { offset = { 0.02, 1.4, 0 }, radius = 0.04 } }
  end
  return { avatar = patched("1.0", caged, give_it_a_base) }
end, function(on, off, options)
  differs(on, off)
  local base = lab.sphere { center = { 0.02, 1.4, 0 }, radius = 0.04 }
  check.agrees(on, { with = instead(options, { avatar = strand(), colliders = { base } }), tolerance = 1e-6 })
end)

departure("center_rotation_ignored", function()
  return { avatar = strand { center = "root", at = { 0.2, 1.5, 0 } }, root = sway }
end, function(on, off, options)
  check.stays_at_rest(off)
  local function turning(t)
    return { yaw = sway(t).yaw }
  end
  local uncentered = instead(options, { avatar = strand { at = { 0.2, 1.5, 0 } }, root = turning })
  local swing = on:position("hair_1") - off:position("hair_1")
  check.that("it swings", swing:length(), { min = 0.001 })
  near("as by the turn alone", on:position("hair_1"):distance(uncentered:position("hair_1") + sway(1 / 3).position), 0)
end)
