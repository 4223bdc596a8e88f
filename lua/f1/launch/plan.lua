-- Turns what the user asked for into a session, and the way to start its agent.
local agents = require("f1.agents")
local arguments = require("f1.launch.arguments")
local core = require("f1.core")
local focus = require("f1.editor.focus")
local invocation = require("f1.agents.common.invocation")
local notify = require("f1.core.notify")
local options = require("f1.core.options")
local persist = require("f1.launch.persist")
local project = require("f1.core.project")
local project_settings = require("f1.core.settings")
local records = require("f1.session.record")
local saved = require("f1.session.saved")
local sessions = require("f1.session")

local M = {}

---@class f1.OpenOptions
---@field mode? f1.Mode
---@field cwd? string start the agent in this folder
---@field args? string[] for the CLI
---@field name? string
---@field worktree? string run it in a git worktree of this name
---@field new? boolean start another, even if one is running
---@field resume? boolean continue the CLI's last conversation
---@field focus? boolean move the cursor there; true unless set

---What a new session takes over.
---@class f1.Origin
---@field record? f1.Record of the conversation that it continues
---@field claim? f1.Claim on that record
---@field by_agent? boolean the CLI is to continue its last conversation, whichever that is
---@field worktree? { name: string, home: string }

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
---@field key? string what a request through its link must carry
---@field before? f1.Persisted what an earlier Neovim knew of it, if that one started the agent
---@field before_release? function runs before its last hold is given up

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

---@param agent f1.Agent
---@param program string
---@param record f1.Record
---@param args string[]
---@return f1.Invocation
local function invocation_of(agent, program, record, args)
  return {
    cmd = vim.list_extend({ program }, vim.tbl_map(agents.expand_home, agent.cmd), 2),
    args = args,
    env = vim.deepcopy(agent.env or {}),
    root = record.root,
    dir = record.dir,
  }
end

---The agent's program. It is found from here: in the project's folder, a relative name could be the repository's.
---@param agent f1.Agent
---@return string
function M.program(agent)
  local advice = agent.install and ("To install it: " .. agent.install) or "Check its `cmd`."
  return agents.program(agent)
    or error(("%s is not installed: `%s` is not on PATH. %s"):format(agent.label, agent.cmd[1], advice), 0)
end

---The arguments that bring the right conversation back, if one is wanted.
---@param name string
---@param agent f1.Agent
---@param wanted f1.OpenOptions
---@param origin f1.Origin
---@return string[]?
local function resume_arguments(name, agent, wanted, origin)
  local past = origin.record
  if past and past.request and past.conversation and agent.resume_id and not (origin.by_agent and agent.resume) then
    return arguments.with_id(agent.resume_id, past.conversation)
  elseif past and not past.request or not (past or wanted.resume) then
    return nil
  end
  return agent.resume
    or error(("F1 doesn't know how %s resumes. Set opts.agents.%s.resume."):format(agent.label, name), 0)
end

---@param name string of the agent
---@param wanted f1.OpenOptions
---@param origin f1.Origin
---@return f1.Record
---@return f1.Settings
---@return string[] args for this run
local function record_for(name, wanted, origin)
  local past, worktree = origin.record, origin.worktree
  local here = past and past.dir or project.real(wanted.cwd or project.current_dir())
  local root = past and past.root or project.root(here)
  -- The CLI's last conversation may be another, so `:F1 resume {agent}` leaves a named session's options unused.
  local own = past and (not origin.by_agent or past.name == name) and past or nil
  local settings = settings_for(here, root, wanted.mode or own and own.mode)
  local home = worktree and worktree.home or root
  local others = vim.tbl_filter(function(record)
    return not past or record.id ~= past.id
  end, saved.list(home, true))
  local fields = {
    agent = name,
    name = sessions.free_name(home, wanted.name or past and past.name or worktree and worktree.name or name, others),
    root = root,
    dir = (past or wanted.cwd) and here or root,
    mode = settings.mode,
    args = wanted.args or past and arguments.lasting(past, assert(agents.get(name))) or {},
    worktree = worktree,
    kept = persist.make_folder(),
  }
  local record = past and vim.tbl_extend("force", past, fields) or records.new(fields)
  return record, settings, (own or wanted.args) and record.args or {}
end

---Call it inside `async.run`; it waits only to offer a missing build.
---@param name string of the agent
---@param wanted f1.OpenOptions
---@param origin f1.Origin
---@return f1.Launch
function M.new(name, wanted, origin)
  local agent = assert(agents.get(name))
  local program, resume = M.program(agent), resume_arguments(name, agent, wanted, origin)
  local record, settings, args = record_for(name, wanted, origin)
  local call = invocation_of(agent, program, record, vim.list_extend(vim.list_slice(resume or {}), args))
  agent = agents.for_launch(name, call)
  local resumes = resume ~= nil or invocation.has(call, (agent.flags or {}).resume)
  local has_task = invocation.has_task(call, agent.flags)
  if agent.new_id and record.mode ~= "off" and not (resumes or invocation.has(call, { agent.new_id[1] })) then
    record.conversation = arguments.new_id()
    call.args = vim.list_extend(arguments.with_id(agent.new_id, record.conversation), call.args)
  end
  local home = records.home(record)
  return {
    session = sessions.add(record, agent, settings, resumes),
    call = call,
    resumes = resumes,
    has_task = has_task,
    focus = focus.of(home, record.worktree and home or project.real(wanted.cwd or project.current_dir())),
    holds = {},
    lasting = {},
  }
end

---The launch of an agent that an earlier Neovim started in tmux.
---@param record f1.Record
---@return f1.Launch
function M.running(record)
  -- The agent may have left the config since. It can still be shown and stopped.
  local agent, before = agents.get(record.agent), persist.read(record.kept)
  if not before then
    error(("%s was started by another version of F1, and runs on in %s/tmux."):format(record.name, record.kept), 0)
  end
  local unknown = { cmd = { record.agent }, label = record.agent }
  local call = invocation_of(agent or unknown, (agent or unknown).cmd[1], record, vim.list_slice(record.args))
  local settings = settings_for(record.dir, record.root, record.mode)
  local session = sessions.add(record, agent and agents.for_launch(record.agent, call) or unknown, settings, false)
  session.primed, session.machine.linked, session.machine.had_turn =
    before.primed == true, before.linked, before.had_turn
  return {
    session = session,
    call = call,
    resumes = true,
    has_task = false,
    focus = focus.of(record.root, record.dir),
    holds = {},
    lasting = before.lasting or {},
    owed = before.owed,
    no_link = before.no_link,
    key = before.key,
    before = before,
  }
end

return M
