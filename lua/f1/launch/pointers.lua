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
  local above = vim.iter(vim.fs.parents(root)):totable()
  if any_has(vim.list_extend({ root, vim.fs.joinpath(root, displaced.folder) }, above), displaced.unless) then
    return false
  end
  local in_folder = vim.fs.joinpath(displaced.folder, displaced.name)
  return any_has({ root }, { in_folder })
    or any_has(above, { displaced.name, in_folder })
    or core.await(core.lib().may_be_below(root, displaced.name), hold)
end

---@param name string? of the agent
---@param root string
---@param hold f1.Hold
---@return table pointers as src/workspace/pointers.rs explains
function M.choose(name, root, hold)
  local agents = known_agents.all()
  local agent = agents[name or ""] or {}
  local reads, limit = hold.reads or agent.reads or { "AGENTS.md" }, hold.reads_limit or agent.reads_limit
  local fallbacks, limits = {}, { limit and { reads = reads, bytes = limit } }
  for _, other in pairs(agents) do
    if other.reads and project.program(other.cmd[1]) then
      vim.list_extend(fallbacks, other.reads[1] == "AGENTS.md" and other.reads or {}, 2)
      limits[#limits + 1] = other ~= agent and other.reads_limit and { reads = other.reads, bytes = other.reads_limit }
        or nil
    end
  end
  return {
    reads = reads,
    import = agent.import and not would_hide(agent.import, root, hold) and agent.import or nil,
    fallbacks = fallbacks,
    limits = limits,
  }
end

return M
