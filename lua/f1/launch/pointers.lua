-- Chooses the instruction files that point an agent at `.f1/`, so that none hides one of the user's.
local core = require("f1.core")
local known_agents = require("f1.agents")
local project = require("f1.core.project")

local M = {}

---@class f1.Import
---@field file string
---@field targets string[] each becomes a line `@target`
---@field displaces? { name: string, folder: string, unless: string[] } what it no longer reads anywhere once `file` exists

---@param folders string[]
---@param names string[]
---@return boolean
local function any_has(folders, names)
  return vim.iter(folders):any(function(folder)
    return vim.iter(names):any(function(name)
      return vim.uv.fs_lstat(vim.fs.joinpath(folder, name)) ~= nil
    end)
  end)
end

---Claude Code reads AGENTS.md files above, in and below a project only while there is no CLAUDE.md.
---The import makes up for the one in the root alone. Without it, Claude finds the block by itself.
---@param import f1.Import
---@param root string
---@param hold f1.Hold
---@return boolean
local function would_hide(import, root, hold)
  local displaced = import.displaces
  if not displaced then
    return false
  end
  local own = vim.fs.joinpath(root, displaced.folder)
  local around = vim.list_extend({ own }, vim.iter(vim.fs.parents(root)):totable())
  if any_has({ root }, displaced.unless) or any_has(around, displaced.unless) then
    return false
  end
  return any_has(around, { displaced.name }) or core.await(core.lib().has_below(root, displaced.name), hold)
end

---@param name string? of the agent
---@param root string
---@param hold f1.Hold
---@return table pointers as src/workspace/pointers.rs explains
function M.choose(name, root, hold)
  local agents, fallbacks = known_agents.all(), {}
  for _, other in pairs(agents) do
    if other.reads and other.reads[1] == "AGENTS.md" and project.program(other.cmd[1]) then
      vim.list_extend(fallbacks, other.reads, 2)
    end
  end
  local agent = agents[name or ""] or {}
  return {
    reads = hold.reads or agent.reads or { "AGENTS.md" },
    import = agent.import and not would_hide(agent.import, root, hold) and agent.import or nil,
    fallbacks = fallbacks,
  }
end

return M
