-- What a launch puts in a project: `.f1/`, the pointers to it, and graphify's report.
--
-- No function here raises: a failure is a message. Each returns when its work is done; inside a
-- launch that happens without blocking the editor.
local agents = require("f1.agents")
local async = require("f1.core.async")
local block = require("f1.editor.block")
local build = require("f1.core.build")
local core = require("f1.core")
local index = require("f1.core.index")
local notify = require("f1.core.notify")
local options = require("f1.core.options")
local pointers = require("f1.launch.pointers")
local project = require("f1.core.project")
local project_settings = require("f1.core.settings")
local recovery = require("f1.launch.recovery")

local M = {}

local SKILL = "/assets/skills/default/SKILL.md"

---One launch's share in a project's files. The last to be cleaned up undoes them.
---@class f1.Hold: f1.Tasks
---@field root string the folder that gets `.f1/`, which is where the agent runs
---@field settings? f1.Settings by default, those of `root`
---@field reads? string[] instead of the agent's own `reads`; empty for no block
---@field reads_limit? integer instead of the agent's own
---@field package lease? table
---@field failed? boolean later calls do nothing, so that one cause gives one message

---@class f1.Prepared
---@field pointed boolean the agent's instruction files lead to `.f1/`; if not, the caller must tell it

---@param hold f1.Hold
---@return f1.Settings
local function settings_of(hold)
  hold.settings = hold.settings or project_settings.resolve(hold.root, hold.root)
  return hold.settings
end

---Runs `work` with the project's lease, and turns its failure into a message.
---@param hold f1.Hold
---@param work fun(lease: table): any
---@return any result nil after a failure
local function with_lease(hold, work)
  if hold.failed or hold.cancelled then
    return nil
  end
  local ok, result = pcall(function()
    vim.validate("root", hold.root, "string")
    if not hold.lease then
      recovery.recover_older()
      hold.lease = core.await(core.lib().acquire(project.journal_dir(), hold.root))
      recovery.report(hold.lease:recovered())
    end
    return work(hold.lease)
  end)
  if ok then
    return result
  elseif not hold.cancelled then
    notify.warn("%s", notify.cause(result))
  end
  hold.failed = true
end

---Makes `.f1/` and points the agent at it. It doesn't wait for the map, so the agent can start.
---@param hold f1.Hold
---@param agent string? its name
---@param mode? f1.Mode instead of the settings'. Only "memory" may change a file that git would commit.
---@return f1.Prepared? prepared nil if `.f1/` can't be used
---@return "git"? why_not git would see F1's own files; any other cause has been told
function M.prepare(hold, agent, mode)
  local prepared = with_lease(hold, function(lease)
    recovery.sweep(hold.root)
    return core.await(lease:prepare(mode or settings_of(hold).mode, pointers.choose(agent, hold.root, hold)))
  end) or { notices = {} }
  notify.each(prepared.notices)
  return prepared.usable and { pointed = prepared.pointed } or nil, prepared.git_would_see and "git" or nil
end

---Writes one of F1's own files, unless it is unchanged.
---@param hold f1.Hold
---@param artifact "rules"|"map"|"report"
---@param content string?
---@return string? path from the root
function M.write(hold, artifact, content)
  return content and with_lease(hold, function(lease)
    return core.await(lease:write(artifact, content))
  end)
end

---Writes the best map that is there in time.
---@param hold f1.Hold
---@return string? text of the map
function M.write_map(hold)
  return with_lease(hold, function(lease)
    local text = index.in_time(hold.root, settings_of(hold), hold, { unlisted = agents.instruction_files() }).text
    core.await(lease:write("map", text))
    return text
  end)
end

---@param file string
---@param failure string a format for the cause
---@return string?
local function read_rules(file, failure)
  local ok, result = pcall(function()
    return core.await(core.lib().load_rules(file))
  end)
  return ok and result or notify.warn(failure, notify.cause(result))
end

---The `rules` option's file, or else the built-in rules, without front matter.
---@param plugin_dir? string take the built-in rules from this copy of the plugin
---@return string? rules
function M.load_rules(plugin_dir)
  local own = not plugin_dir and options.get().rules
  local rules = own and read_rules(own, "The built-in rules are used, because %s.")
  if rules then
    return rules
  end
  rules = read_rules(("%s%s"):format(plugin_dir or build.root, SKILL), "There are no rules, because %s.")
  local missing = rules and core.lib().missing_invariants(rules) or {}
  if #missing > 0 then
    notify.warn('The built-in rules lack "%s".', table.concat(missing, '", "'))
  end
  return rules
end

---Runs graphify, if it is installed and wanted, and copies its report into the project.
---@param hold f1.Hold
---@param tasks? f1.Tasks
---@return string? path of the report, from the root
function M.build_graph(hold, tasks)
  local program = project.program("graphify")
  if not program then
    return nil
  end
  local ok, report = pcall(function()
    local wanted = settings_of(hold).graphify
    return wanted and core.await(core.lib().update_graph(core.dir("cache"), hold.root, program), tasks) or nil
  end)
  if tasks and tasks.cancelled then
    return nil
  elseif not ok then
    return notify.warn("Going on without graphify: %s.", (notify.cause(report):gsub("%.$", "")))
  end
  return M.write(hold, "report", report)
end

---Like `build_graph`, but returns at once.
---@param hold f1.Hold
---@param on_done fun(path: string?)
---@return function cancel
function M.start_graph(hold, on_done)
  local tasks = {}
  async.run(function()
    on_done(M.build_graph(hold, tasks))
  end)
  return function()
    core.cancel(tasks)
  end
end

---Undoes F1's changes, unless another launch still uses them.
---@param hold f1.Hold
---@return string[] paths that were removed or put back
function M.cleanup(hold)
  core.cancel(hold)
  local lease = hold.lease
  hold.lease = nil
  if not lease then
    return {}
  end
  local ok, result = pcall(function()
    local cleanup = core.await(lease:release())
    notify.each(cleanup.notices)
    block.take_out_all()
    return cleanup.paths
  end)
  return ok and result or notify.warn("%s", notify.cause(result)) or {}
end

return M
