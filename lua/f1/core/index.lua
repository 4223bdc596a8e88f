-- Asks the core for a project's map.
local async = require("f1.core.async")
local config = require("f1.core.options")
local core = require("f1.core")
local project = require("f1.core.project")
local project_settings = require("f1.core.settings")

local M = {}

-- A launch waits at most 3 s, which includes what it does with the map.
local LAUNCH_PATIENCE_MS = 2500

---@class f1.Map
---@field text string
---@field partial boolean
---@field files integer
---@field link_at fun(self: f1.Map, row: integer, column: integer): string?, integer? a path and a line
---@field symbols fun(self: f1.Map): f1.Names

---@class f1.MapOptions
---@field deny? string[] patterns in the syntax of .gitignore, for files that the agent may not read
---@field focus? { folder: string?, files: string[]? } where the user works, from the root

---@class f1.Names
---@field matching fun(self: f1.Names, query: string, limit: integer): string[]

---@type table<string, f1.Signal> the projects whose cache is being filled; each fires when that ends
local filling = {}

---@param root string
---@param settings f1.Settings
---@param options? f1.MapOptions
---@param patience_ms? integer
---@return f1.Task
local function start(root, settings, options, patience_ms)
  local own = { tokens = settings.map_tokens, ignore_dirs = settings.ignore_dirs, patience_ms = patience_ms }
  return core.lib().build_map(core.dir("cache"), root, vim.tbl_extend("force", options or {}, own))
end

---The whole map, however long it takes.
---@param options { root: string?, tokens: integer? }
---@return f1.Map
function M.on_request(options)
  vim.validate("root", options.root, "string", true)
  local least, most = config.MAP_TOKENS.least, config.MAP_TOKENS.most
  vim.validate("tokens", options.tokens, function(value)
    return type(value) == "number" and value >= least and value <= most and value % 1 == 0
  end, true, ("a whole number from %d to %d"):format(least, most))
  local root = options.root and project.real(options.root) or project.root()
  if not options.root and project.off_limits(root) then
    error(("There is nothing to map: %s."):format(project.off_limits(root)), 0)
  end
  local settings = project_settings.resolve(options.root and root or project.current_dir(), root)
  settings.map_tokens = options.tokens or settings.map_tokens
  if filling[root] then
    filling[root]:wait() -- two builds would each parse every file
  end
  return core.await(start(root, settings))
end

---The best map that is there in time. If it is partial, the cache fills behind it.
---@param root string
---@param settings f1.Settings
---@param tasks? f1.Tasks
---@param options? f1.MapOptions
---@return f1.Map
function M.in_time(root, settings, tasks, options)
  local map = core.await(start(root, settings, options, LAUNCH_PATIENCE_MS), tasks)
  if map.partial and not filling[root] then
    local filled = async.signal()
    filling[root] = filled
    async.run(function()
      pcall(core.await, start(root, settings)) -- only the cache is at stake
      filling[root] = nil
      filled:fire()
    end)
  end
  return map
end

return M
