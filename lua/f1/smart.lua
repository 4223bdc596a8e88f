-- Smart + Skills: adds working rules, graphify's report and the priming prompt to My Memory.
--
-- As in `f1.memory`, no function raises, and each returns when its work is done.
local async = require("f1.core.async")
local build = require("f1.core.build")
local config = require("f1.core.options")
local core = require("f1.core")
local memory = require("f1.memory")
local notify = require("f1.core.notify")

local M = {}

local SKILL = "/assets/skills/default/SKILL.md"
-- Where the last report went; that depends on whether the user has a `graphify-out/`.
local report_path = "graphify-out/GRAPH_REPORT.md"

---@param format string
---@param work function
---@return any result nil after a failure, which is told through `format`
local function attempt(format, work)
  local ok, result = pcall(work)
  return ok and result or (not ok and notify.warn(format, notify.cause(result))) or nil
end

---@param root string?
---@param agent string?
---@param hold? f1.Hold
---@return boolean done
function M.prepare_context(root, agent, hold)
  memory.set_enabled(true)
  return memory.on_launch(root, agent, hold)
end

---The `rules` option's file, or else the built-in rules, without front matter.
---@param plugin_dir? string take the built-in rules from this copy of the plugin
---@return string? rules
function M.load_rules(plugin_dir)
  local own = not plugin_dir and config.get().rules
  return own
      and attempt("The built-in rules are used, because %s.", function()
        return core.await(core.lib().load_rules(own))
      end)
    or attempt("There are no rules, because %s.", function()
      local rules = core.await(core.lib().load_rules((plugin_dir or build.root) .. SKILL))
      local missing = core.lib().missing_invariants(rules)
      if #missing > 0 then
        notify.warn('The built-in rules lack "%s".', table.concat(missing, '", "'))
      end
      return rules
    end)
end

M.write_rules = memory.write_rules

---@param root string?
---@param hold f1.Hold?
---@param tasks f1.Tasks
---@return string? path of the report
local function run_graphify(root, hold, tasks)
  local program = vim.fn.exepath("graphify")
  if not root or program == "" then
    return nil
  end
  local ok, report = pcall(function()
    local wanted = memory.hold_of(root, hold).settings.graphify
    return wanted and core.await(core.lib().update_graph(core.dir("cache"), root, program), tasks) or nil
  end)
  if tasks.cancelled then
    return nil
  elseif not ok then
    return notify.warn("Going on without graphify: %s.", (notify.cause(report):gsub("%.$", "")))
  end
  local path = memory.write(root, "report", report, hold)
  report_path = path or report_path
  return path
end

---Runs graphify and copies its report into the project. With `on_done` it returns at once.
---@param root string?
---@param on_done? fun(has_graph: boolean, path: string?)
---@param hold? f1.Hold
---@return boolean|function has_graph or, with `on_done`, a function that cancels the run
function M.build_graph(root, on_done, hold)
  local tasks = {}
  if not on_done then
    return run_graphify(root, hold, tasks) ~= nil
  end
  async.run(function()
    local path = run_graphify(root, hold, tasks)
    on_done(path ~= nil, path)
  end)
  return function()
    core.cancel(tasks)
  end
end

---@param has_graph boolean|string|nil or the report's path from the root
---@return string? prompt one line
function M.compose_prompt(has_graph)
  return attempt("%s", function()
    return core.lib().compose_prompt(type(has_graph) == "string" and has_graph or has_graph and report_path or nil)
  end)
end

M.cleanup = memory.cleanup

return M
