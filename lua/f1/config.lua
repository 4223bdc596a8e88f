-- The options of `setup()`, and the settings that hold for one project.
local core = require("f1.core")
local notify = require("f1.notify")

local M = {}

---@alias f1.Mode "smart"|"memory"|"direct"|"off"

---What the JSON files can set too.
---@class f1.Settings
---@field mode f1.Mode
---@field ignore_dirs string[]
---@field map_tokens integer
---@field graphify boolean

---@class f1.Options: f1.Settings
---@field rules? string
---@field agent? string
---@field timeout number
---@field window { side: "right"|"left"|"top"|"bottom"|"float", size: number? }
---@field prompts table<string, string>
---@field agents table<string, f1.Agent|false>

M.MODES = { "smart", "memory", "direct", "off" }
-- No agent may have one of these names. `command.lua` has what they do.
M.SUBCOMMANDS = { "new", "resume", "sessions", "prime", "stop", "map", "clean", "build", "send", "compose", "review" }

---@type f1.Options
local defaults = {
  mode = "smart",
  -- Folder names that the map skips, besides git-ignored ones and the usual build output.
  ignore_dirs = {},
  -- The map's size, at four characters a token.
  map_tokens = 4000,
  -- Add graphify's report, when it is installed.
  graphify = true,
  -- A file of your own working rules, instead of the built-in ones.
  rules = nil,
  -- The agent to start for `send` and `compose` when none is running. Without one, F1 asks.
  agent = nil,
  -- Seconds for an agent to take input, and again to confirm. Time at a dialog doesn't count.
  timeout = 120,
  window = {
    side = "right",
    -- A share of the editor, up to 1, or a number of cells. A split takes 0.4, a float 0.85.
    size = nil,
  },
  -- For `:F1 send {name}`.
  prompts = {
    explain = "Explain {this}",
    fix = "Fix the problems in {this}\n{diagnostics}",
    tests = "Write tests for {this}",
    review = "Review this for bugs and unclear code: {this}",
  },
  -- Your own agents, changes to the built-in ones, or `false` to hide one.
  agents = {},
}

M.options = defaults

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
  mode = one_of(M.MODES),
  ignore_dirs = strings(0),
  map_tokens = between(200, 100000, true),
  graphify = a("boolean"),
  rules = a("string"),
  agent = a("string"),
  timeout = between(1, 3600),
  window = { side = one_of({ "right", "left", "top", "bottom", "float" }), size = between(0.05, 1000) },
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

---@param options? table
function M.setup(options)
  M.options = vim.tbl_deep_extend("force", defaults, M.check(options or {}, SCHEMA, "opts") or {})
  -- Now, or a relative path would later name a file in whichever project is open.
  M.options.rules = M.options.rules and vim.fs.abspath(vim.fs.normalize(M.options.rules))
  for name, agent in pairs(M.options.agents) do
    if vim.list_contains(M.SUBCOMMANDS, name) or not name:match("^[%w_.-]+$") then
      notify.error("opts.agents.%s needs another name: one word that isn't a subcommand of :F1.", name)
      M.options.agents[name] = nil
    elseif agent and not agent.cmd and not require("f1.agents")[name] then
      notify.error("opts.agents.%s.cmd is missing.", name)
      M.options.agents[name] = nil
    end
  end
end

---The built-in agents with the user's changes and additions.
---@return table<string, f1.Agent>
function M.agents()
  local builtin = require("f1.agents")
  local agents = vim.tbl_extend("force", {}, builtin)
  for name, own in pairs(M.options.agents) do
    -- Another name for a program that F1 knows is still that program.
    local program = own and own.cmd and vim.fs.basename(own.cmd[1])
    local base = builtin[name]
      or vim.iter(vim.tbl_values(builtin)):find(function(agent)
        return agent.cmd[1] == program
      end)
    agents[name] = own and vim.tbl_extend("force", base or {}, builtin[name] and {} or { label = name }, own) or nil
  end
  return agents
end

---The options, then the user's JSON file, the nearest project's, and F1_MODE.
---@param dir string
---@param root string
---@return f1.Settings
---@return string[] warnings
function M.read(dir, root)
  local options = M.options
  local base = {
    mode = options.mode,
    ignore_dirs = options.ignore_dirs,
    map_tokens = options.map_tokens,
    graphify = options.graphify,
  }
  local home = vim.env.XDG_CONFIG_HOME or vim.fs.joinpath(vim.uv.os_homedir(), ".config")
  return core.lib().resolve_config(dir, root, home .. "/f1/config.json", vim.env.F1_MODE, base)
end

---The same, with the warnings shown.
---@param dir string
---@param root string
---@return f1.Settings
function M.resolve(dir, root)
  local settings, warnings = M.read(dir, root)
  notify.each(warnings)
  return settings
end

return M
