-- Checks what `setup()` is given.
local checks = require("f1.core.checks")
local notify = require("f1.core.notify")
local options = require("f1.core.options")

local M = {}

-- `command.lua` has what these do. No agent may have one of the reserved names. An agent or a
-- session may have one of the others, and `:F1 {name}` then means that.
M.RESERVED = { "new", "resume", "sessions", "prime", "stop", "map", "clean", "build", "send", "compose", "review" }
M.SUBCOMMANDS = vim.list_extend({ "find" }, M.RESERVED)

local a, between, one_of, strings = checks.a, checks.between, checks.one_of, checks.strings

---A table of checks describes a table; its key "*" stands for any name.
local SCHEMA = {
  mode = one_of(options.MODES),
  ignore_dirs = strings(0),
  map_tokens = between(options.MAP_TOKENS.least, options.MAP_TOKENS.most, true),
  graphify = a("boolean"),
  brief = a("boolean"),
  persist = a("boolean"),
  rules = a("string"),
  agent = a("string"),
  timeout = between(1, 3600),
  window = {
    side = one_of({ "right", "left", "top", "bottom", "float" }),
    size = between(0.05, 1000),
    keys = strings(0),
  },
  prompts = {
    ["*"] = {
      "a string or a function",
      function(value)
        return type(value) == "string" or type(value) == "function"
      end,
    },
  },
  agents = { ["*"] = require("f1.agents.common.fields").SCHEMA },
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
    if vim.list_contains(M.RESERVED, name) or not name:match("^[%w_.-]+$") then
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
