-- Each layer may use those after it in its list, and none before.
local files = require("support.files")

local LUA = { "top", "ui", "review", "link", "launch", "session", "editor", "agents", "core" }
local RUST = { "lua", "config", "priming", "review", "workspace", "map", "brief", "index", "base" }

local function upward_uses(layers, pattern, layer_of, uses_of)
  local found, count = {}, 0
  for _, path in ipairs(vim.fn.glob(pattern, true, true)) do
    local own = vim.fn.index(layers, layer_of(path))
    for _, used in ipairs(own >= 0 and uses_of(files.read(path)) or {}) do
      count = count + 1
      local theirs = vim.fn.index(layers, used)
      assert(theirs >= 0, ("%s uses %s, which is in no layer"):format(path, used))
      found[#found + 1] = theirs < own and ("%s uses %s"):format(path, used) or nil
    end
  end
  assert(count > 50, "too few uses were found")
  return found
end

describe("no module depends upwards", function()
  it("in Lua", function()
    local function layer_of(path)
      return path:match("^lua/f1/(%w+)/") or "top"
    end
    local function uses_of(text)
      local layers = {}
      for name in text:gsub("lazy%(", "require("):gmatch("require[(, ]*[\"']f1%.?(%w*)") do
        table.insert(layers, vim.list_contains(LUA, name) and name or "top")
      end
      return layers
    end
    assert.same({}, upward_uses(LUA, "lua/f1/**/*.lua", layer_of, uses_of))
  end)

  it("in Rust, where only the boundary knows mlua", function()
    local function layer_of(path)
      return path:match("^src/(%w+)")
    end
    local function uses_of(text)
      local layers = vim.iter(text:gmatch("crate::(%l+)")):totable()
      for group in text:gmatch("crate::(%b{})") do
        vim.list_extend(layers, vim.iter((group:sub(2):gsub("%b{}", ""):gsub("::[%w_:]*", "")):gmatch("%l+")):totable())
      end
      layers[#layers + 1] = text:find("mlua::") and "lua" or nil
      return layers
    end
    assert.same({}, upward_uses(RUST, "src/**/*.rs", layer_of, uses_of))
  end)
end)
