-- My Memory: puts the project map in `.f1/` and points the agent's instruction file at it.
--
-- No function here raises: a failure is a message. Each returns when its work is done; inside a
-- launch that happens without blocking the editor.
local block = require("f1.editor.block")
local core = require("f1.core")
local map = require("f1.core.index")
local notify = require("f1.core.notify")
local pointers = require("f1.launch.pointers")
local project = require("f1.core.project")
local project_settings = require("f1.core.settings")
local recovery = require("f1.launch.recovery")

local M = {}

---One launch's share in a project's files. The last to be cleaned up undoes them. A script that
---passes none gets the one that is kept for its project.
---@class f1.Hold: f1.Tasks
---@field settings? f1.Settings
---@field reads? string[] instead of the agent's own `reads`
---@field on_pointed? function called when the instruction files are ready, before the map is
---@field lease? table
---@field failed? boolean so that one cause gives one message

---@class f1.Cleanup
---@field root string
---@field paths string[]
---@field notices string[]

local enabled = false
---@type table<string, f1.Hold> by root
local script_holds = {}

---@param root string
---@param hold? f1.Hold
---@return f1.Hold
function M.hold_of(root, hold)
  if not hold then
    root = project.real(root)
    script_holds[root] = script_holds[root] or {}
    hold = script_holds[root]
  end
  hold.settings = hold.settings or project_settings.resolve(root, root)
  return hold
end

---Runs `work` with the project's lease, and turns its failure into a message.
---@param root string?
---@param given f1.Hold?
---@param work fun(hold: f1.Hold, lease: table): any
---@return any result nil after a failure
local function attempt(root, given, work)
  if root == nil or (given and (given.failed or given.cancelled)) then
    return nil
  end
  local ok, result = pcall(function()
    vim.validate("root", root, "string")
    local hold = M.hold_of(root, given)
    if not hold.lease then
      hold.lease = core.await(core.lib().acquire(core.dir("state"), root))
      recovery.report(hold.lease:recovered())
    end
    return work(hold, hold.lease)
  end)
  if ok then
    return result
  elseif not (given and given.cancelled) then
    notify.warn("%s", notify.cause(result))
  end
  if given then
    given.failed = true
  end
end

---@return boolean
function M.is_enabled()
  return enabled
end

---While it is off, `on_launch` does nothing. A launch that needs it turns it on.
---@param value boolean
function M.set_enabled(value)
  enabled = not not value
end

---Writes a fresh map, the block, and what the agent needs to find the block.
---@param root string?
---@param agent string? its name
---@param hold? f1.Hold
---@return boolean done
function M.on_launch(root, agent, hold)
  local function launch(held, lease)
    ---@cast root string
    local prepared = core.await(lease:prepare(held.settings.mode, pointers.choose(agent, root, held)))
    notify.each(prepared.notices)
    if prepared.usable and held.on_pointed then
      held.on_pointed()
    end
    return prepared.usable and core.await(lease:write("map", map.in_time(root, held.settings, held).text))
  end
  return enabled and not not attempt(root, hold, launch)
end

---Writes one of F1's own files.
---@param root string?
---@param artifact "rules"|"report"
---@param content string?
---@param hold? f1.Hold
---@return string? path from the root
function M.write(root, artifact, content, hold)
  return content and attempt(root, hold, function(_, lease)
    return core.await(lease:write(artifact, content))
  end)
end

---Writes `.f1/smart-rules.md`, unless it is unchanged.
---@param root string?
---@param content string?
---@param hold? f1.Hold
---@return boolean done
function M.write_rules(root, content, hold)
  return M.write(root, "rules", content, hold) ~= nil
end

---Undoes F1's changes, unless another launch still uses them.
---@param root string?
---@param hold? f1.Hold
---@return string[] paths that were removed or put back
function M.cleanup(root, hold)
  if not hold and type(root) == "string" then
    root = project.real(root)
    hold, script_holds[root] = script_holds[root], nil
  end
  if not hold then
    return {}
  end
  core.cancel(hold)
  local ok, paths = pcall(function()
    local lease = hold.lease
    hold.lease = nil
    local cleanup = lease and core.await(lease:release())
    if cleanup then
      notify.each(cleanup.notices)
      block.take_out_all()
    end
    return cleanup and cleanup.paths or {}
  end)
  if not ok then
    notify.warn("%s", notify.cause(paths))
  end
  return ok and paths or {}
end

core.on_quit(function()
  for _, root in ipairs(vim.tbl_keys(script_holds)) do
    M.cleanup(root)
  end
end)

return M
