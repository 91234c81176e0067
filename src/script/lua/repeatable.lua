-- Replaces the parts of Lua's library whose results change from run to run, or through which a spent budget could
-- be swallowed.

---@type fun(problem: any): boolean Whether an error is a spent limit, which no script may catch.
local is_fatal = ...
---@type fun(t: table, known?: table): number?, string?, integer, boolean See `key_order.rs`.
local scan = select(2, ...)
---@type fun(instructions: integer) Counts work that was done outside Lua.
local spend = select(3, ...)

local error, getmetatable, rawget, rawset, select, type = error, getmetatable, rawget, rawset, select, type
local raw_next, raw_sort, raw_tostring, raw_format = next, table.sort, tostring, string.format
local raw_load, raw_pairs, raw_pcall, raw_xpcall, raw_setmetatable = load, pairs, pcall, xpcall, setmetatable
local raw_resume, raw_close, move, pack, unpack =
  coroutine.resume, coroutine.close, table.move, table.pack, table.unpack

---@param value any
---@param name string
---@return any
local function metafield(value, name)
  local metatable = getmetatable(value)
  return type(metatable) == "table" and rawget(metatable, name) or nil
end

-- Order of keys -------------------------------------------------------------------------------------------------------

---Numbers, then strings, then false and true, each rising.
---@param t table
---@return any[]
local function sorted_keys(t)
  local keys, names, object = {}, {}, nil
  for key in raw_next, t do
    local kind = type(key)
    if kind == "number" then
      keys[#keys + 1] = key
    elseif kind == "string" then
      names[#names + 1] = key
    elseif kind ~= "boolean" then
      if object ~= nil then
        error("keys that are tables, functions or objects have no repeatable order; keep them in a list", 0)
      end
      object = key
    end
  end
  raw_sort(keys)
  raw_sort(names)
  move(names, 1, #names, #keys + 1, keys)
  if rawget(t, false) ~= nil then
    keys[#keys + 1] = false
  end
  if rawget(t, true) ~= nil then
    keys[#keys + 1] = true
  end
  keys[#keys + 1] = object
  return keys
end

---@param t table
---@param keys any[]
---@param from integer
---@return integer? index, any key, any value
local function first_present(t, keys, from)
  for index = from, #keys do
    local value = rawget(t, keys[index])
    if value ~= nil then
      return index, keys[index], value
    end
  end
end

---@type table<table, { keys: any[], places: table<any, integer> }>
local walks = raw_setmetatable({}, { __mode = "k" })

---One pass finds the first key. The sorted keys of an earlier walk are kept unless a key has been added since.
---@param t table
---@return any key, any value
local function first_entry(t)
  local number, name, count, unchanged = scan(t, walks[t] and walks[t].places)
  spend(count)
  if not unchanged then
    walks[t] = nil
  end
  local key = number or name or sorted_keys(t)[1]
  return key, rawget(t, key)
end

---@param t table
---@param key any
---@return any key, any value
local function sorted_next(t, key)
  if key == nil then
    if raw_next(t) == nil then
      return nil
    end
    return first_entry(t)
  end
  local walk = walks[t]
  if not (walk and walk.places[key]) then
    local keys = sorted_keys(t)
    -- A walk may have cleared the key that it stands on, and begun another walk since.
    if rawget(t, key) == nil then
      rawset(t, key, true)
      keys = sorted_keys(t)
      rawset(t, key, nil)
    end
    walk = { keys = keys, places = {} }
    for index = 1, #keys do
      walk.places[keys[index]] = index
    end
    walks[t] = walk
  end
  local _, found, value = first_present(t, walk.keys, walk.places[key] + 1)
  return found, value
end

_G.next = sorted_next

function _G.pairs(t)
  if metafield(t, "__pairs") then
    return raw_pairs(t)
  elseif type(t) ~= "table" then
    error(raw_format("bad argument #1 to 'pairs' (table expected, got %s)", type(t)), 2)
  end
  local keys, place = sorted_keys(t), 0
  return function()
    local index, key, value = first_present(t, keys, place + 1)
    place = index or #keys
    return key, value
  end,
    t,
    nil
end

-- Sorting -------------------------------------------------------------------------------------------------------------

---@param list any[]
---@param spare any[]
---@param first integer
---@param last integer
---@param before fun(a: any, b: any): boolean
local function merge_sort(list, spare, first, last, before)
  if first >= last then
    return
  end
  local middle = (first + last) // 2
  merge_sort(list, spare, first, middle, before)
  merge_sort(list, spare, middle + 1, last, before)
  move(list, first, middle, first, spare)
  local left, right, to = first, middle + 1, first
  while left <= middle do
    if right <= last and before(list[right], spare[left]) then
      list[to], right = list[right], right + 1
    else
      list[to], left = spare[left], left + 1
    end
    to = to + 1
  end
end

rawset(table, "sort", function(list, before)
  merge_sort(list, {}, 1, #list, before or function(a, b)
    return a < b
  end)
end)

-- Addresses -----------------------------------------------------------------------------------------------------------

local has_address = { table = true, ["function"] = true, thread = true, userdata = true }
local numbers, numbered = raw_setmetatable({}, { __mode = "k" }), 0

---Numbers tables and functions in the order in which they are first shown.
---@param value any
---@return string
local function shown(value)
  local text = raw_tostring(value)
  if has_address[type(value)] and text:find(raw_format("%p", value), 1, true) then
    if not numbers[value] then
      numbered = numbered + 1
      numbers[value] = numbered
    end
    return raw_format("%s: #%d", type(value), numbers[value])
  end
  return value ~= value and "nan" or text
end

_G.tostring = shown

-- The sign of a NaN depends on the processor, and the C library prints it.
local unsigned_nan, raw_concat = math.abs(0 / 0), table.concat

rawset(table, "concat", function(list, separator, first, last)
  local text = raw_concat(list, separator, first, last)
  if not text:find("nan", 1, true) then
    return text
  end
  local items = {}
  first, last = first or 1, last or #list
  for index = first, last do
    local item = list[index]
    items[index] = item ~= item and "nan" or item
  end
  return raw_concat(items, separator, first, last)
end)

rawset(string, "format", function(format, ...)
  if type(format) == "string" and format:gsub("%%%%", ""):find("%%[-%d]*p") then
    error("`%p` shows an address, which changes from run to run", 2)
  end
  local values = pack(...)
  for index = 1, values.n do
    if has_address[type(values[index])] then
      values[index] = shown(values[index])
    elseif values[index] ~= values[index] then
      values[index] = unsigned_nan
    end
  end
  return raw_format(format, unpack(values, 1, values.n))
end)

-- Limits --------------------------------------------------------------------------------------------------------------

---@param ok boolean
---@param ... any
---@return boolean ok, any ...
local function unless_fatal(ok, ...)
  if not ok and is_fatal((...)) then
    error((...), 0)
  end
  return ok, ...
end

---The lab's own errors are objects; a script that catches one expects its text.
---@param ok boolean
---@param ... any
---@return boolean ok, any ...
local function caught(ok, ...)
  if not ok and type((...)) == "userdata" and not is_fatal((...)) then
    return false, (raw_tostring((...)):gsub("\nstack traceback:.*", ""))
  end
  return unless_fatal(ok, ...)
end

function _G.pcall(...)
  return caught(raw_pcall(...))
end

function _G.xpcall(body, handler, ...)
  -- Instructions are not counted in the handler of an error that the counter raised.
  return unless_fatal(raw_xpcall(body, function(problem)
    if is_fatal(problem) then
      return problem
    end
    return handler(select(2, caught(false, problem)))
  end, ...))
end

rawset(coroutine, "resume", function(...)
  return caught(raw_resume(...))
end)

rawset(coroutine, "close", function(...)
  return caught(raw_close(...))
end)

function _G.setmetatable(t, metatable)
  if type(metatable) == "table" and rawget(metatable, "__gc") ~= nil then
    error("`__gc` is not available: when it runs is not repeatable", 2)
  end
  return raw_setmetatable(t, metatable)
end

function _G.load(text, name, _, ...)
  if type(text) ~= "string" then
    error("`load` takes Lua source as a string", 2)
  end
  return raw_load(text, name, "t", ...)
end

rawset(string, "dump", nil)
