-- Limits on their way through files, edits and sweeps, and what `within_limits` refuses to pass.
local lab = require("springlab")
local check = lab.check

local function strand(limit, direction)
  return lab.rig { chains = { { name = "hair", links = 2, length = 0.1, limit = limit, direction = direction } } }
end

local function blown(avatar, model)
  return lab.simulate { avatar = avatar, force = { 2, 0, 1 }, frames = 15, model = model }
end

local function says(texts, words)
  check.that(words, table.concat(texts, "\n"):find(words, 1, true) ~= nil)
end

local function status(name, verdict, wanted)
  check.that(name .. " is " .. wanted, verdict.status == wanted)
end

local turned = { pitch = 25, yaw = 10, rotation = { yaw = 40, pitch = 5 } }

lab.scenario("a file keeps its limits", function()
  local avatar = strand({ turned, { hinge = 15 } }, { 1, -2, 0.5 })
  local reloaded = lab.avatar { from = avatar, version = "1.0", strict = true }
  check.that("no warning", #reloaded.warnings, { max = 0 })
  check.that("the hinge", reloaded.chains[1].joints[2].limit.hinge, { min = 14.999999, max = 15.000001 })
  check.agrees(blown(reloaded), { with = blown(avatar), tolerance = 1e-6 })
  check.that("0.x cannot hold them", not pcall(lab.avatar, { from = avatar, version = "0.x" }))
end)

lab.scenario("a limit on a 0.x avatar is turned round with it", function()
  local old = lab.avatar({ from = strand(nil, { 1, -2, 0.5 }), version = "0.x" }):with_joints { limit = turned }
  check.within_limits(blown(old))
  check.agrees(blown(lab.avatar { from = old, version = "1.0" }), { with = blown(old), tolerance = 1e-5 })
end)

lab.scenario("vrm and univrm obey limits, and the other models say that they do not", function()
  local avatar = strand { cone = 10 }
  check.within_limits(blown(avatar, "vrm"))
  check.within_limits(blown(avatar, "univrm"))
  for _, model in ipairs { "three-vrm", "univrm-classic", "particle" } do
    local run = blown(avatar, model)
    says(run.warnings, "limits are ignored")
    check.that("the same bits as with none", run.digest == blown(avatar:with_joints { limit = false }, model).digest)
  end
end)

lab.scenario("a defect in a file's limit is named", function()
  local function loaded(joint, limit, version)
    local function patch(file)
      file.extensions.VRMC_springBone.springs[1].joints[joint].extensions =
        { VRMC_springBone_limit = { specVersion = version or "1.0", limit = limit } }
    end
    return lab.avatar({ from = strand(), version = "bare", patch = patch }).warnings
  end
  check.that("the draft is read", #loaded(1, { cone = { angle = 1 } }, "1.0-draft"), { max = 0 })
  says(loaded(1, { cone = { angle = 1 } }, "2.0"), "version is missing or unknown")
  says(loaded(1, { box = { angle = 1 } }), "no `cone`")
  says(loaded(1, { cone = { angle = 1 }, hinge = { angle = 1 } }), "more than one shape")
  says(loaded(1, { spherical = { pitch = 1 } }), "yaw: it is missing")
  says(loaded(1, { cone = { angle = -1 } }), "is negative")
  says(loaded(1, { cone = { angle = 30 } }), "counts as 3.1416")
  says(loaded(1, { cone = { angle = 1, rotation = { 0, 0, 0, 0 } } }), "no length")
  says(loaded(3, { cone = { angle = 1 } }), "only a tail")
  says(strand({ cone = 10, rotation = { pitch = 30 } }).warnings, "20.0 degrees outside")
  says(strand({ hinge = 10 }, { 0.03, -1, 0 }).warnings, "from -Y")
end)

lab.scenario("within_limits does not pass what it could not have failed", function()
  local function verdict(run)
    return check.within_limits(run, { record = false })
  end
  status("no limit", verdict(blown(strand())), "not_exercised")
  status("a wide limit", verdict(blown(strand { cone = 170 })), "not_exercised")
  for _, limit in ipairs { { cone = 0 }, { hinge = 30 } } do
    status("standing still", verdict(lab.simulate { avatar = strand(limit), frames = 5 }), "not_exercised")
  end
  status("a model that ignores limits", verdict(blown(strand { cone = 10 }, "three-vrm")), "fail")
  local outside = strand { cone = 10, rotation = { pitch = 30 } }
  local events = { { frame = 3, reset = true }, { frame = 4, pause = 0.03 } }
  status(
    "a reset to a bind pose outside",
    verdict(lab.simulate { avatar = outside, frames = 9, events = events }),
    "pass"
  )
end)

lab.scenario("a sweep varies a limit and a force", function()
  local function sweep(vary)
    local avatar = lab.rig { chains = { { name = "hair", links = 1, length = 0.1, limit = { cone = 40 } } } }
    local checks = { lag = { max_degrees = 90, frames = { 39, 41 } } }
    return lab.sweep { avatar = avatar, force = { 9, 0, 0 }, frames = 40, vary = vary, checks = checks }
  end
  local limits, forces = sweep { limit = { 10, 20, 30 } }, sweep { force = { 0.25, 0.5 } }
  for world = 1, 3 do
    local row = limits:row(world)
    check.that("the link rests on its limit", row.lag - row.limit, { min = -0.01, max = 0.01 })
  end
  for world = 1, 2 do
    local row = forces:row(world)
    check.that("the force sets the angle", row.lag - math.deg(math.atan(row.force)), { min = -0.1, max = 0.1 })
  end
end)

lab.scenario("univrm warns of its race and its NaN, and of nothing where there is neither", function()
  local function warnings(chains, model)
    return lab.simulate({ avatar = lab.rig { chains = chains }, frames = 1, model = model or "univrm" }).warnings
  end
  local arm = { name = "arm", links = 2, length = 0.1, direction = { 1, 0, 0 }, gravity = 1 }
  local branch = { name = "branch", parent = "arm_1", links = 1, length = 0.1, direction = { 0, 0, 1 }, gravity = 1 }
  check.that("a sound rig", #warnings { arm }, { max = 0 })
  check.that("another model", #warnings({ arm, branch }, "vrm"), { max = 0 })
  says(warnings { arm, branch }, "race")
  says(warnings { { links = 1, length = 0.117 } }, "exactly at rest")
  says(warnings { { links = 1, length = 0 } }, "NaN for a link of no length")
end)
