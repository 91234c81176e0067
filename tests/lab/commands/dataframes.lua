local lab = require("springlab")
local check = lab.check

local function same(name, column, expected)
  check.that(name, table.concat(column:values(), " ") == table.concat(expected, " "))
end

local function refused(name, words, work)
  local ok, cause = pcall(work)
  check.that(name, not ok and tostring(cause):find(words, 1, true) ~= nil)
end

local function sample()
  return lab.dataframe {
    bone = { "b", "a", "b", "a", "b" },
    time_s = { 0, 0, 0.5, 0.25, 1 },
    lag = { 1.5, 2, 4.5, 3, 0.5 },
  }
end

lab.scenario("select, filter, derive and sort keep their order", function()
  local data = sample()
  local lag = data:column("lag")
  same("filter", data:filter(lag:gt(1) & ~data:column("bone"):eq("a")):column("lag"), { 1.5, 4.5 })
  same("derive", data:derive({ twice = 1 + lag * 2 }):column("twice"), { 4.0, 5.0, 10.0, 7.0, 2.0 })
  same("sort", data:sort("bone"):column("lag"), { 2.0, 3.0, 1.5, 4.5, 0.5 })
  same("descending", data:sort("bone", { descending = true }):head(3):column("lag"), { 1.5, 4.5, 0.5 })
  check.that("select", table.concat(data:select({ "lag", "bone" }).columns, " ") == "lag bone")
  check.that("row", data:row(3).bone == "b" and #lag == 5)
  refused("a typo", "lag", function()
    return data:column("lga")
  end)
end)

lab.scenario("groups, joins and windows", function()
  local data = sample()
  local groups = data:group("bone", { most = { "max", "lag" }, rows = { "count", "bone" } })
  same("keys", groups:column("bone"), { "b", "a" })
  same("max", groups:column("most"), { 4.5, 3.0 })
  same("count", groups:column("rows"), { 3, 2 })
  same("join", data:join(groups, { on = "bone" }):column("most"), { 4.5, 3.0, 4.5, 3.0, 4.5 })
  check.that("inner", data:join(groups:head(1), { on = "bone" }).rows == 3)
  local left = data:join(groups:head(1), { on = "bone", how = "left" })
  same("left", left:column("most"):is_finite() * 1, { 1.0, 0.0, 1.0, 0.0, 1.0 })
  refused("repeated keys", "the same keys", function()
    return groups:join(data, { on = "bone" })
  end)
  same("rate", data:differences({ speed = "lag" }, { rate = true }):column("speed"), { 6.0, 4.0, -8.0 })
  same(
    "rolling",
    data:rolling({ sum = { "sum", "lag" } }, { seconds = 0.6 }):column("sum"),
    { 1.5, 2.0, 6.0, 5.0, 5.0 }
  )
  refused("mixed signals", "does not rise", function()
    return data:differences({ speed = "lag" }, { by = {} })
  end)
  check.that("split", data:split("bone")[2].rows == 2)
end)

lab.scenario("a long spectrum finds a sine's frequency and amplitude", function()
  local times, values = {}, {}
  for i = 1, 6000 do
    times[i], values[i] = i / 60, 3 + 0.25 * math.sin(2 * math.pi * 7 * i / 60)
  end
  local data = lab.dataframe { time_s = times, x = values }
  local top = data:spectrum("x"):sort("amplitude", { descending = true }):row(1)
  check.that("frequency", top.frequency_hz, { near = 7, tolerance = 1e-6 })
  check.that("amplitude", top.amplitude, { near = 0.25, tolerance = 1e-6 })
end)

lab.scenario("neither NaN nor an empty column passes", function()
  local data = lab.dataframe { x = { 1, 0 / 0, 2 } }
  local x = data:column("x")
  check.that("a column", not check.that("x", x, { max = 5, record = false }).passed)
  check.that("its max", not check.that("x", x:max(), { max = 5, record = false }).passed)
  check.that("no rows", not check.that("x", data:head(0):column("x"), { max = 5, record = false }).passed)
  check.that("the worst row", check.that("x", sample():column("lag"), { max = 4, record = false }).measured == 4.5)
  refused("a filter", "row 2 is NaN", function()
    return x:lt(5)
  end)
end)

lab.scenario("a run, a sweep and a file give dataframes, and each can be plotted", function()
  local strand = lab.rig { chains = { { name = "hair", links = 3, length = 0.1 } } }
  local function sway(t)
    return { position = { 0.1 * math.sin(6 * t), 0, 0.05 * math.sin(9 * t) } }
  end
  local run = lab.simulate { avatar = strand, root = sway, seconds = 2 }
  local data = run:dataframe({ "lag_distance", "lag_x" }, { bones = "_[23]$" })
  local measured = lab.measure(run, { y = "lag_distance", bones = "_[23]$" })
  check.that("as measured", data:column("lag_distance"):max(), { near = measured.max, tolerance = 0 })
  for _, kind in ipairs { "line", "scatter", "phase", "histogram", "spectrum" } do
    lab.plot(data, { kind = kind, y = "lag_x", title = kind })
  end
  lab.plot(data, { kind = "path", x = "wx", y = "wz", title = "path" })
  lab.plot { x = { 1, 2, 3 }, y = { 1, 4, 9 }, x_label = "<b>", y_unit = "m", title = "lists" }
  data:save("rows.csv")

  local sweep = lab.sweep {
    avatar = strand,
    root = sway,
    seconds = 0.5,
    vary = { drag = { 0.2, 0.4, 0.6 }, stiffness = { 1, 2 } },
    checks = { lag = { max_degrees = 170 } },
  }
  lab.plot(sweep:dataframe(), { kind = "heat", x = "drag", y = "stiffness", value = "lag", title = "heat" })
  check.that("worlds", sweep:dataframe().rows == 6)
end)
