-- Several links, several chains, and how they hang from each other.
local harness = require("harness")
local rig, chain, with, sway = harness.rig, harness.chain, harness.with, harness.sway

local STRAND = { links = 3, stiffness = 0.7, gravity = 0.5 }

---A swaying strand of three links.
local function strand(changes, setup)
  return with({ hair = with(STRAND, changes), root = sway, frames = 8 }, setup)
end

rig {
  "chain",
  "joints run from root to tip, and each sees its parent as this step has left it",
  after = "moving head",
  setup = function(on)
    return { hair = STRAND, root = on and harness.jump { 0, 0.05, 0 } or nil, frames = 6 }
  end,
}

rig {
  "link lengths",
  "each link has its own length",
  after = "chain",
  setup = function(on)
    return strand { length = on and { 0.05, 0.2, 0.1 } or 0.1 }
  end,
}

-- In a plane, no way of turning a link can twist it.
rig {
  "link directions",
  "each link has its own bind direction",
  after = "chain",
  setup = function(on)
    local offsets = { { 0.1, 0, 0 }, on and { 0.06, -0.08, 0 } or { 0.1, 0, 0 }, { 0.08, 0.06, 0 } }
    return { hair = { offsets = offsets, stiffness = 0.7, gravity = 0.5 }, frames = 8 }
  end,
}

rig {
  "twist",
  "a joint takes the shortest turn from its bind rotation, so it hands no twist to the links below",
  after = "link directions",
  setup = function(on)
    local function circling(t)
      return { position = { 0, 0.08 * math.sin(20 * t), on and 0.08 * (1 - math.cos(20 * t)) or 0 } }
    end
    local hair =
      { offsets = { { 0.1, 0, 0 }, { 0, -0.1, 0 } }, stiffness = { 1, 1 }, drag = 0.6, rotation = harness.TURN }
    return { hair = hair, root = circling, frames = 16 }
  end,
}

rig {
  "bind rotations",
  "each joint of a chain has its own bind rotation",
  after = "twist",
  setup = function(on)
    local others = {
      { name = "a", parent = "body", rotation = harness.TURN },
      { name = "b", parent = "a", at = { 0, 0.1, 0 }, rotation = on and harness.OTHER_TURN or nil },
      { name = "c", parent = "b", at = { 0, 0.1, 0 }, rotation = { roll = 120 } },
    }
    return { others = others, hair = { joints = { "a", "b", "c" }, stiffness = 0.7 }, root = sway, frames = 8 }
  end,
}

-- The fourth value is the last joint's, which is only a tail.
for _, setting in ipairs {
  { "stiffness", "stiffness", { 0.9, 0.2, 0.6, 0.05 } },
  { "drag", "drag", { 0.8, 0.1, 0.5, 0.95 } },
  { "gravity", "gravity power", { 0.2, 1.5, 0.6, 3 } },
  { "gravity_direction", "gravity direction", { { 0, -1, 0 }, { 0, 0, 1 }, { 0, 0.6, -0.8 }, { 0, 1, 0 } } },
} do
  rig {
    setting[2] .. " along a chain",
    "each link takes its " .. setting[2] .. " from the joint at its head",
    after = "chain",
    setup = function(on)
      return strand(on and { [setting[1]] = setting[3] } or {})
    end,
  }
end

rig {
  "short link",
  "a link of 4 mm swings like any other",
  after = { "link lengths", "stiffness along a chain", "gravity power along a chain" },
  setup = function(on)
    local hair = { links = 2, length = { 0.004, 0.1 }, stiffness = { 0.02, 1 }, gravity = { on and 0.05 or 0, 0 } }
    return { hair = hair, frames = 6 }
  end,
}

rig {
  "long chain",
  "every link of a chain of 34 swings",
  after = "chain",
  setup = function(on)
    return { hair = { links = 34, length = 0.03, stiffness = 0.1, gravity = on and 0.5 or 0 }, frames = 2 }
  end,
}

rig {
  "chain reset",
  "a reset straightens a whole chain, and takes each tail from the straightened pose",
  after = { "chain", "reset" },
  setup = function(on)
    return strand({}, { events = on and { { frame = 5, reset = true } } or nil })
  end,
}

rig {
  "two chains",
  "each chain has its own settings and its own state",
  after = "chain",
  setup = function(on)
    local other = { name = "other", at = { 0, 0, 0.2 }, links = 2, stiffness = 0.3, drag = 0.7, gravity = 1.2 }
    return strand({}, { chains = { chain(on and other or with(other, with(STRAND, { links = 2, drag = 0.4 }))) } })
  end,
}

rig {
  "many chains",
  "every one of 70 chains swings",
  after = "two chains",
  setup = function(on)
    local chains = {}
    for i = 1, 70 do
      chains[i] = chain { name = "strand" .. i, at = { 0, 0, 0.01 * i }, gravity = (on or i < 70) and 1 or 0 }
    end
    return { hair = false, chains = chains }
  end,
}

rig {
  "node order",
  "a node may come before its parent in the file",
  after = "chain",
  setup = function(on)
    local others = {
      { name = "c", parent = "b", at = { 0.1, 0, 0 } },
      { name = "b", parent = "a", at = { 0.1, 0, 0 } },
      { name = "a", parent = "neck" },
      { name = "neck", parent = "body" },
    }
    local hair = { joints = { "a", "b", "c" }, stiffness = 0.7 }
    return { others = others, hair = hair, root = on and sway or nil, frames = 6 }
  end,
}

rig {
  "other child",
  "a link aims at the next joint, which need not be its node's first child",
  after = "moving head",
  setup = function(on)
    local function ornament_first(file)
      for _, node in ipairs(file.nodes) do
        if node.name == "hair_0" then
          node.children = { node.children[2], node.children[1] }
        end
      end
    end
    local ornament = { name = "ornament", parent = "hair_0", at = { 0, 0.03, 0.04 } }
    local setup = { others = { ornament }, hair = { stiffness = 0.7 }, patch = ornament_first, frames = 4 }
    return with(setup, { root = on and sway or nil })
  end,
}

rig {
  "skipped node",
  "a link that skips a node reaches all the way to the next joint",
  after = { "chain", "other child", "link lengths" },
  setup = function(on)
    local others = {
      { name = "a", parent = "body" },
      { name = "between", parent = "a", at = { 0.1, 0, 0 } },
      { name = "b", parent = "between", at = { 0.05, 0, 0 } },
      { name = "c", parent = "b", at = { 0.1, 0, 0 } },
    }
    -- Engines differ on where such a tail starts, and three still steps put it at its length in any of them.
    local function late(t)
      return sway(math.max(t - 3 / 60, 0))
    end
    local hair = { joints = { "a", "b", "c" }, stiffness = 0.7 }
    return { others = others, hair = hair, root = on and late or nil, frames = 10 }
  end,
}

local function branch(parent)
  return chain { name = "side", parent = parent, at = { 0.02, 0, 0.04 }, direction = { 0, 0, 1 }, stiffness = 0.7 }
end

rig {
  "branch",
  "a chain that hangs from another sees it as this step has left it",
  after = "twist",
  setup = function(on)
    return strand({}, { chains = { branch(on and "hair_1" or "body") } })
  end,
}

rig {
  "branch order",
  "a branch runs after its trunk, even if it is listed first",
  after = "branch",
  setup = function(on)
    return strand({}, { hair = false, chains = { branch(on and "hair_1" or "body"), chain(STRAND) } })
  end,
}

rig {
  "last joint",
  "a chain's last node does not swing by itself, and turns with the link above it",
  after = "branch",
  setup = function(on)
    return strand({}, { chains = { branch(on and "hair_3" or "hair_2") } })
  end,
}

return harness
