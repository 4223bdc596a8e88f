-- Smart + Skills, as a service for scripts: adds working rules, graphify's report and the priming
-- prompt to My Memory. As there, no function raises, and each returns when its work is done.
local core = require("f1.core")
local files = require("f1.launch.files")
local memory = require("f1.memory")
local notify = require("f1.core.notify")

local M = {}

-- Where the last report went; that depends on whether the user has a `graphify-out/`.
local report_path = "graphify-out/GRAPH_REPORT.md"

M.load_rules = files.load_rules
M.write_rules = memory.write_rules
M.cleanup = memory.cleanup

---Like `memory.on_launch`, but changes no file that git would commit.
---@param root string?
---@param agent string?
---@return boolean done
function M.prepare_context(root, agent)
  memory.set_enabled(true)
  return memory.prepare(root, agent, "smart")
end

---Runs graphify and copies its report into the project. With `on_done` it returns at once.
---@param root string?
---@param on_done? fun(has_graph: boolean, path: string?)
---@return boolean|function has_graph or, with `on_done`, a function that cancels the run
function M.build_graph(root, on_done)
  ---@param path string?
  local function finish(path)
    report_path = path or report_path
    if on_done then
      on_done(path ~= nil, path)
    end
    return path ~= nil
  end
  local hold = memory.hold_of(root)
  if not on_done then
    return finish(hold and files.build_graph(hold))
  elseif hold then
    return files.start_graph(hold, finish)
  end
  finish(nil)
  return function() end
end

---@param has_graph boolean|string|nil or the report's path from the root
---@return string? prompt one line
function M.compose_prompt(has_graph)
  local ok, result = pcall(function()
    return core.lib().compose_prompt(type(has_graph) == "string" and has_graph or has_graph and report_path or nil)
  end)
  return ok and result or notify.warn("%s", notify.cause(result))
end

return M
