-- Checks what `setup()` is given.
local notify = require("f1.core.notify")
local options = require("f1.core.options")

local M = {}

-- No agent may have one of these names. `command.lua` has what they do.
M.SUBCOMMANDS = { "new", "resume", "sessions", "prime", "stop", "map", "clean", "build", "send", "compose", "review" }

---@alias f1.Check { [1]: string, [2]: fun(value: any): any } what is expected, and the test for it

---@param kind string
---@return f1.Check
local function a(kind)
  return {
    "a " .. kind,
    function(value)
      return type(value) == kind
    end,
  }
end

---@param choices string[]
---@return f1.Check
local function one_of(choices)
  return {
    "one of " .. table.concat(choices, ", "),
    function(value)
      return vim.list_contains(choices, value)
    end,
  }
end

---@param least number
---@param most number
---@param whole? boolean
---@return f1.Check
local function between(least, most, whole)
  return {
    ("a %snumber from %s to %s"):format(whole and "whole " or "", least, most),
    function(value)
      return type(value) == "number" and value >= least and value <= most and not (whole and value % 1 ~= 0)
    end,
  }
end

---@param least integer
---@return f1.Check
local function strings(least)
  return {
    least > 0 and "a list of one or more strings" or "a list of strings",
    function(value)
      return vim.islist(value) and #value >= least and vim.iter(value):all(a("string")[2])
    end,
  }
end

---A table of checks describes a table; its key "*" stands for any name.
local SCHEMA = {
  mode = one_of(options.MODES),
  ignore_dirs = strings(0),
  map_tokens = between(options.MAP_TOKENS.least, options.MAP_TOKENS.most, true),
  graphify = a("boolean"),
  brief = a("boolean"),
  rules = a("string"),
  agent = a("string"),
  timeout = between(1, 3600),
  window = {
    side = one_of({ "right", "left", "top", "bottom", "float" }),
    size = between(0.05, 1000),
    keys = strings(0),
  },
  prompts = { ["*"] = a("string") },
  agents = {
    ["*"] = {
      cmd = strings(1),
      label = a("string"),
      env = { ["*"] = a("string") },
      install = a("string"),
      resume = strings(1),
      enter_gap = between(0, 5000, true),
    },
  },
}
M.SCHEMA = SCHEMA

---@param value any
---@param schema table
---@param path string
---@return any value without its bad parts, each of which gets a message
function M.check(value, schema, path)
  local expected, test = unpack(schema[1] and schema or a("table"))
  if not test(value) then
    return notify.error("%s must be %s, not %s.", path, expected, vim.inspect(value, { newline = " ", indent = "" }))
  elseif schema[1] then
    return value
  end
  local kept = {}
  for key, item in pairs(value) do
    local inner, name = type(key) == "string" and (schema[key] or schema["*"]), ("%s.%s"):format(path, key)
    if not inner then
      notify.error("%s is not an option.", name)
    elseif item == false and schema == SCHEMA.agents then
      kept[key] = false
    else
      kept[key] = M.check(item, inner, name)
    end
  end
  return kept
end

---@param given? table
function M.setup(given)
  local checked = M.check(given or {}, SCHEMA, "opts") or {}
  -- A relative path is resolved now, or it would later name a file in whichever project is open.
  checked.rules = checked.rules and vim.fs.abspath(vim.fs.normalize(checked.rules))
  for name, agent in pairs(checked.agents or {}) do
    if vim.list_contains(M.SUBCOMMANDS, name) or not name:match("^[%w_.-]+$") then
      notify.error("opts.agents.%s needs another name: one word that isn't a subcommand of :F1.", name)
      checked.agents[name] = nil
    elseif agent and not agent.cmd and not require("f1.agents").builtin()[name] then
      notify.error("opts.agents.%s.cmd is missing.", name)
      checked.agents[name] = nil
    end
  end
  options.set(checked)
end

return M
