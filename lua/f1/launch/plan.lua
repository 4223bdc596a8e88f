-- Turns what the user asked for into a session, and the way to start its agent.
local agents = require("f1.agents")
local core = require("f1.core")
local invocation = require("f1.agents.common.invocation")
local notify = require("f1.core.notify")
local options = require("f1.core.options")
local project = require("f1.core.project")
local project_settings = require("f1.core.settings")
local records = require("f1.session.record")
local sessions = require("f1.session")

local M = {}

---@class f1.OpenOptions
---@field mode? f1.Mode
---@field cwd? string start the agent in this folder
---@field args? string[] for the CLI
---@field name? string
---@field new? boolean start another, even if one is running
---@field resume? boolean continue the CLI's last conversation
---@field focus? boolean move the cursor there; true unless set

---One run of an agent, and what it has been told.
---@class f1.Launch
---@field session f1.Session
---@field call f1.Invocation
---@field resumes boolean it is loading an old conversation
---@field has_task boolean its arguments start a turn
---@field focus { folder: string?, files: string[] } where the user works, from the root
---@field holds f1.Hold[] its shares in the workspace's files
---@field lasting { rules: boolean?, map: boolean? } what it has by a route that outlives `/clear`
---@field owed? boolean its conversation still lacks the rest
---@field attach? boolean the priming prompt must bring the rest, since the agent can't read it whole
---@field no_link? string why its hooks don't speak
---@field hurry? boolean priming is to go on without the graph

---@param dir string
---@param root string
---@param mode f1.Mode?
---@return f1.Settings
local function settings_for(dir, root, mode)
  if not core.ensure() then
    return vim.tbl_extend("force", options.get(), { mode = "off" })
  end
  local settings = project_settings.resolve(dir, root)
  settings.mode = mode or settings.mode
  if settings.mode ~= "off" and project.off_limits(root) then
    notify.info("The agent starts unprimed: %s.", project.off_limits(root))
    settings.mode = "off"
  end
  return settings
end

---@param root string
---@param dir string
---@return { folder: string?, files: string[] }
local function focus_of(root, dir)
  local files = {}
  for _, buffer in ipairs(vim.fn.getbufinfo({ buflisted = 1, bufloaded = 1 })) do
    files[#files + 1] = vim.fs.relpath(root, buffer.name)
  end
  return { folder = dir ~= root and vim.fs.relpath(root, dir) or nil, files = files }
end

---Call it inside `async.run`; it waits only to offer a missing build.
---@param name string of the agent
---@param wanted f1.OpenOptions
---@return f1.Launch
function M.new(name, wanted)
  local agent, here = agents.all()[name], project.real(wanted.cwd or project.current_dir())
  -- The program is found from here: in the project's folder, a relative name could be the repository's.
  local program = agents.program(agent)
  if not program then
    local advice = agent.install and ("To install it: " .. agent.install) or "Check its `cmd`."
    error(("%s is not installed: `%s` is not on PATH. %s"):format(agent.label, agent.cmd[1], advice), 0)
  elseif wanted.resume and not agent.resume then
    error(("F1 doesn't know how %s resumes. Set opts.agents.%s.resume."):format(agent.label, name), 0)
  end
  local root = project.root(here)
  local focus, settings = focus_of(root, here), settings_for(here, root, wanted.mode)
  local record = records.new({
    agent = name,
    name = sessions.free_name(root, wanted.name or name),
    root = root,
    dir = wanted.cwd and here or root,
    mode = settings.mode,
    args = wanted.args or {},
  })

  ---@type f1.Invocation
  local call = {
    cmd = vim.list_extend({ program }, vim.tbl_map(agents.expand_home, agent.cmd), 2),
    args = vim.list_extend(vim.list_slice(wanted.resume and agent.resume or {}), record.args),
    env = vim.deepcopy(agent.env or {}),
    root = root,
    dir = record.dir,
  }
  agent = agents.for_launch(name, call)
  local resumes = wanted.resume or invocation.has(call, (agent.flags or {}).resume)
  return {
    session = sessions.add(record, agent, settings, resumes),
    call = call,
    resumes = resumes,
    has_task = invocation.has_task(call, agent.flags),
    focus = focus,
    holds = {},
    lasting = {},
  }
end

return M
