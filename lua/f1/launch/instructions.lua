-- The rules and the map of one launch, and the routes by which its agent has them.
local agents = require("f1.agents")
local core = require("f1.core")
local files = require("f1.launch.files")
local index = require("f1.core.index")
local notify = require("f1.core.notify")
local project = require("f1.core.project")

local M = {}

-- How long a CLI that reports its start may take input without having done so.
local FIRST_REPORT_PATIENCE_MS = 4000

---What the agent's own settings keep it from reading, as they are now.
---@param launch f1.Launch
---@return string[] patterns
function M.denied(launch)
  local denied = launch.session.agent.denied
  return denied and denied(launch.call) or {}
end

---@param launch f1.Launch
---@return string map the best that is there in time
function M.map(launch)
  local session = launch.session
  local scope = { deny = M.denied(launch), focus = launch.focus, unlisted = agents.instruction_files() }
  return index.in_time(session.record.root, session.settings, session.tasks, scope).text
end

---graphify knows nothing of deny rules, so its report could name what the agent may not read.
---@param launch f1.Launch
---@return boolean
function M.may_have_graph(launch)
  local settings = launch.session.settings
  local would_run = settings.graphify and project.program("graphify")
  return not (would_run and index.denies_source(launch.call.root, settings, M.denied(launch)))
end

---Gives the agent instructions through its own channel, before it starts.
---@param launch f1.Launch
---@param rules string
---@param map? string
---@return string? why_not
function M.put_on_channel(launch, rules, map)
  local session, agent = launch.session, launch.session.agent
  launch.owed = true
  if not agent.channel then
    return "it has no channel for instructions"
  end
  -- A copy, so that a channel that fails halfway has taken none of the user's arguments.
  local call = vim.deepcopy(launch.call)
  local ok, err = pcall(agent.channel, call, map and core.lib().instructions(rules, map) or rules, function(name, text)
    return session:write_file(name, text)
  end)
  if not ok then
    return notify.cause(err)
  end
  launch.call = call
  if launch.resumes and agent.channel_skips_resumed then
    return "a resumed conversation keeps its old instructions"
  end
  launch.lasting, launch.owed = { rules = true, map = map ~= nil }, map == nil
end

---All that the agent has by no lasting route, with a fresh map.
---@param launch f1.Launch
---@return string
function M.missing(launch)
  local rules = not launch.lasting.rules and files.load_rules() or ""
  return vim.trim(core.lib().instructions(rules, launch.lasting.map and "" or M.map(launch))) .. "\n"
end

---Why the link won't carry instructions, if it won't. Call it once the agent takes input.
---@param launch f1.Launch
---@return string?
function M.link_problem(launch)
  local session, link = launch.session, launch.session.agent.link
  if link and not launch.no_link and not session.machine.linked then
    local silent = link.reports_start
      and not session:wait(function()
        return session.machine.linked
      end, FIRST_REPORT_PATIENCE_MS)
    launch.no_link = silent and "its hooks didn't run" or link.is_off and link.is_off(launch.call) or nil
  end
  return launch.no_link
end

return M
