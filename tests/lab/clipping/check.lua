local lab = require("springlab")
local check = lab.check

local mannequin = lab.avatar("builtin:mannequin")
local bare = mannequin:only { colliders = false }

local function running(avatar, root)
  return lab.simulate { avatar = avatar, clip = "builtin:run", seconds = 0.75, root = root }
end

local function measured(run, options)
  options = options or {}
  options.record, options.every = false, 3
  return check.clipping(run, options)
end

lab.scenario("chains and parts divide the area", function()
  local run = running(bare)
  local all = measured(run)
  local function area(options)
    return measured(run, options).figures.mean_cm2
  end
  check.that("with no colliders it fails", all.status == "fail" and all.extent:find("UpperLeg") ~= nil)
  local by_chain = area { chains = "skirt" } + area { chains = "hair|fringe" }
  check.that("by chain", by_chain, { near = all.figures.mean_cm2, tolerance = 1e-6 })
  check.that("hair in legs", area { chains = "hair", parts = "Leg" }, { max = 0 })
  check.that("skirt in legs", area { chains = "skirt", parts = "Leg" }, { min = 20 })
  check.that("flesh is body", measured(run, { flesh = "skirt", chains = "skirt" }).status == "not_exercised")
  check.that("depth", measured(run, { max_cm2 = 1e4, max_peak_cm2 = 1e4, max_depth = 0.01 }).unit == "m")
  check.that("peak", measured(run, { max_cm2 = 1e4 }).measured, { min = all.figures.peak_cm2 })
end)

lab.scenario("a mirrored avatar clips as much", function()
  local area = measured(running(bare)).figures.mean_cm2
  local mirrored = measured(running(bare, { scale = { -1, 1, 1 } })).figures.mean_cm2
  check.that("area", mirrored, { near = area, tolerance = 0.02 * area })
end)

lab.scenario("what cannot be seen is no pass", function()
  local function says(name, run, status, words)
    local verdict = measured(run)
    check.that(name, verdict.status == status and verdict.detail:find(words) ~= nil)
  end
  local strand = lab.rig { chains = { { name = "hair", links = 2, length = 0.1 } } }
  says("no mesh", lab.simulate { avatar = strand, frames = 5 }, "not_run", "no mesh")
  says("a stand-in", running(lab.avatar { from = bare, version = "1.0" }), "not_run", "no mesh")
  says("at rest", lab.simulate { avatar = mannequin, frames = 5 }, "not_exercised", "bind pose")
  local function keeping(first, last)
    return lab.avatar {
      from = "builtin:mannequin",
      patch = function(document)
        document.meshes[1].primitives = table.move(document.meshes[1].primitives, first, last, 1, {})
      end,
    }
  end
  says("no cloth", running(keeping(1, 2)), "not_run", "no drawn cloth")
  says("no body", running(keeping(3, 4)), "not_run", "encloses none")
end)
