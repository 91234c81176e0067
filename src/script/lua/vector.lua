-- Vectors and quaternions: plain lists of numbers that also answer to `.x`, `.y`, `.z` and `.w`.

local sqrt, atan, deg, abs, format = math.sqrt, math.atan, math.deg, math.abs, string.format

---@param methods table<string, function>
---@param axes table<string, integer>
---@return table metatable
local function list_with_axes(methods, axes)
  return {
    __index = function(list, key)
      return axes[key] and rawget(list, axes[key]) or methods[key]
    end,
    __newindex = function(list, key, value)
      rawset(list, axes[key] or key, value)
    end,
    __eq = function(a, b)
      return a[1] == b[1] and a[2] == b[2] and a[3] == b[3] and a[4] == b[4]
    end,
    __tostring = function(list)
      return format("{ " .. ("%.7g"):rep(#list, ", ") .. " }", table.unpack(list))
    end,
  }
end

local vector_methods, quaternion_methods = {}, {}
local Vector = list_with_axes(vector_methods, { x = 1, y = 2, z = 3 })
local Quaternion = list_with_axes(quaternion_methods, { x = 1, y = 2, z = 3, w = 4 })

---@param x number
---@param y number
---@param z number
---@return springlab.Vector
local function vector(x, y, z)
  return setmetatable({ x, y, z }, Vector)
end

---@param v any
---@return number x, number y, number z
local function parts(v)
  if type(v) ~= "table" or (#v ~= 3 and not (v.x and v.y and v.z)) then
    error("expected a vector of 3 numbers, found " .. tostring(v), 0)
  end
  return v[1] or v.x, v[2] or v.y, v[3] or v.z
end

function Vector.__add(a, b)
  local x, y, z = parts(a)
  local i, j, k = parts(b)
  return vector(x + i, y + j, z + k)
end

function Vector.__sub(a, b)
  local x, y, z = parts(a)
  local i, j, k = parts(b)
  return vector(x - i, y - j, z - k)
end

function Vector.__mul(a, b)
  if type(a) == "number" then
    a, b = b, a
  elseif type(b) ~= "number" then
    error("a vector is multiplied by a number; for two vectors use `dot` or `cross`", 0)
  end
  return vector(a[1] * b, a[2] * b, a[3] * b)
end

function Vector.__div(a, divisor)
  local x, y, z = parts(a)
  return vector(x / divisor, y / divisor, z / divisor)
end

function Vector.__unm(a)
  return vector(-a[1], -a[2], -a[3])
end

function vector_methods.dot(a, b)
  local x, y, z = parts(b)
  return a[1] * x + a[2] * y + a[3] * z
end

function vector_methods.cross(a, b)
  local x, y, z = parts(b)
  return vector(a[2] * z - a[3] * y, a[3] * x - a[1] * z, a[1] * y - a[2] * x)
end

function vector_methods.length(a)
  return sqrt(a:dot(a))
end

function vector_methods.distance(a, b)
  return (a - b):length()
end

function vector_methods.normalized(a)
  return a / a:length()
end

function vector_methods.angle(a, b)
  return deg(atan(a:cross(b):length(), a:dot(b)))
end

function Quaternion.__mul(q, other)
  local axis = vector(q[1], q[2], q[3])
  if #other == 4 then
    local turned = vector(other[1], other[2], other[3])
    local v = turned * q[4] + axis * other[4] + axis:cross(turned)
    return setmetatable({ v[1], v[2], v[3], q[4] * other[4] - axis:dot(turned) }, Quaternion)
  end
  local twice = axis:cross(other) * 2
  return twice * q[4] + other + axis:cross(twice)
end

function quaternion_methods.inverse(q)
  return setmetatable({ -q[1], -q[2], -q[3], q[4] }, Quaternion)
end

function quaternion_methods.length(q)
  return sqrt(q[1] * q[1] + q[2] * q[2] + q[3] * q[3] + q[4] * q[4])
end

function quaternion_methods.angle(q, other)
  local between = other and q:inverse() * other or q
  return deg(2 * atan(vector(between[1], between[2], between[3]):length(), abs(between[4])))
end

return Vector, Quaternion, vector_methods, quaternion_methods
