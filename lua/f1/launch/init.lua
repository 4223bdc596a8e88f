-- A session's life: from the command that starts it to the cleanup after it.
local async = require("f1.core.async")
local checkpoint = require("f1.review.checkpoint")
local config = require("f1.core.options")
local core = require("f1.core")
local keys = require("f1.ui.keys")
local known_agents = require("f1.agents")
local memory = require("f1.memory")
local modes = require("f1.launch.modes")
local notify = require("f1.core.notify")
local project = require("f1.core.project")
local project_settings = require("f1.core.settings")
local quit = require("f1.launch.quit")
local reload = require("f1.editor.reload")
local sessions = require("f1.session")
local size = require("f1.ui.size")
local state = require("f1.session.state")
local terminal = require("f1.session.terminal")
local window = require("f1.ui.window")
local windows = require("f1.editor.windows")

local M = {}

local CHECKPOINT_PATIENCE_MS = 3000
-- An exit this soon is a failure to start, whatever its code.
local EARLY_EXIT_MS = 3000

---@class f1.OpenOptions
---@field mode? f1.Mode
---@field cwd? string start in this folder's project
---@field args? string[] for the CLI
---@field name? string
---@field new? boolean start another, even if one is running
---@field resume? boolean continue the CLI's last conversation
---@field focus? boolean move the cursor there; true unless set

---Everything that ends with the agent. Safe to call twice.
---@param session f1.Session
local function finish(session)
  if session.ended then
    return
  end
  session.ended = true
  core.cancel(session.tasks)
  vim.fn.delete(session.scratch, "rf")
  reload.keep_on(sessions.find({}) ~= nil)
  async.run(function()
    for _, hold in ipairs(session.holds) do
      memory.cleanup(session.root, hold)
    end
    session:refresh()
  end)
end

---@param session f1.Session
---@param code integer
local function on_exit(session, code)
  local failed = not session.ended and (code ~= 0 or session:clock() < EARLY_EXIT_MS)
  if failed and vim.api.nvim_get_current_buf() == session.buf then
    vim.cmd.stopinsert() -- in terminal mode, the next key would wipe its last words
  elseif failed and vim.api.nvim_buf_is_valid(session.buf) and not windows.of(session.buf) then
    notify.warn("%s exited with code %d. `:F1 sessions` shows what it said.", session.name, code)
  end
  finish(session)
end

---Call it before the agent can get a task, or the review would miss its first edits.
---@param session f1.Session
local function await_checkpoint(session)
  session:wait(function()
    return session.checkpoint
  end, CHECKPOINT_PATIENCE_MS)
end

---@param session f1.Session
---@param call f1.Invocation
local function spawn(session, call)
  if session.has_arguments and not session.terminal then
    await_checkpoint(session)
  end
  if session.terminal or session.ended then
    return
  end
  size.inside_window(session, function()
    session.watch = state.new(session.spec.screen, async.now(), session.resumes)
    session.terminal = terminal.start(
      vim.list_extend(vim.list_slice(call.cmd), call.args),
      { cwd = session.root, env = call.env },
      {
        on_output = function()
          session:look_in()
        end,
        on_status = function(report)
          session.watch:on_status(report)
          session:look_in()
        end,
        on_exit = function(code)
          on_exit(session, code)
        end,
      }
    )
  end)
  vim.bo[session.buf].filetype = "f1"
  vim.bo[session.buf].buflisted = false
  keys.restore_mode(session)
  reload.keep_on(true)
end

---@param spec f1.Agent
---@param options f1.OpenOptions
---@return f1.Invocation
local function invocation(spec, options)
  local env, cmd = {}, vim.list_slice(spec.cmd)
  for _, name in ipairs(core.load() and core.lib().channel_variables or {}) do
    env[name] = vim.env[name]
  end
  -- Found from here: in the project's folder, a relative name could be the repository's program.
  cmd[1] = vim.fs.abspath(vim.fn.exepath(cmd[1]))
  local args = vim.list_extend(vim.list_slice(options.resume and spec.resume or {}), options.args or {})
  return { cmd = cmd, args = args, env = vim.tbl_extend("force", env, spec.env or {}) }
end

---@param session f1.Session
---@param call f1.Invocation
local function run(session, call)
  local ok, err = pcall(modes.launch[session.mode], session, call, function(carrying)
    spawn(session, carrying)
  end)
  if not ok and not session.ended then
    notify.warn("%s starts unprimed: %s", session.name, notify.cause(err))
  end
  -- Whatever went wrong, the user gets their agent.
  ok, err = pcall(spawn, session, call)
  if not ok then
    notify.error("%s didn't start: %s", session.name, notify.cause(err))
    M.stop(session)
  elseif session.phase then
    session:set_stage(nil)
  end
end

---@param dir string
---@param root string
---@param mode f1.Mode?
---@return f1.Settings
local function settings_for(dir, root, mode)
  if not core.ensure() then
    return vim.tbl_extend("force", config.get(), { mode = "off" })
  end
  local settings = project_settings.resolve(dir, root)
  settings.mode = mode or settings.mode
  if settings.mode ~= "off" and project.off_limits(root) then
    notify.info("The agent starts unprimed: %s.", project.off_limits(root))
    settings.mode = "off"
  end
  return settings
end

---Starts a session. Call it inside `async.run`; it waits only to offer a missing build.
---@param agent string
---@param options f1.OpenOptions
---@return f1.Session
function M.start(agent, options)
  local spec, dir = known_agents.all()[agent], project.real(options.cwd or project.current_dir())
  if vim.fn.executable(spec.cmd[1]) == 0 then
    local advice = spec.install and ("To install it: " .. spec.install) or "Check its `cmd`."
    error(("%s is not installed: `%s` is not on PATH. %s"):format(spec.label, spec.cmd[1], advice), 0)
  elseif options.resume and not spec.resume then
    error(("F1 doesn't know how %s resumes. Set opts.agents.%s.resume."):format(spec.label, agent), 0)
  end
  local root = project.root(dir)
  local settings, call = settings_for(dir, root, options.mode), invocation(spec, options)

  local session = sessions.new({
    resumes = vim.iter({ call.cmd, call.args }):flatten():any(function(word)
      return vim.list_contains(spec.resume_flags or {}, word:match("^[^=]*"))
    end),
    has_arguments = #call.cmd + #call.args > 1,
    agent = agent,
    spec = spec,
    name = options.name,
    root = root,
    settings = settings,
  })
  vim.bo[session.buf].modifiable = false
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = session.buf,
    once = true,
    callback = function()
      M.close(session)
    end,
  })
  window.attach(session)
  keys.attach(session)
  session:set_stage("starting", "starting")
  local shown, err = pcall(session.show, session, options.focus ~= false)
  if not shown then
    M.stop(session)
    error(err, 0)
  end

  checkpoint.take(session)
  session:enqueue(function()
    run(session, call)
    await_checkpoint(session) -- what F1 sends is queued behind this
  end)
  return session
end

---@param session f1.Session
function M.prime(session)
  if session.phase then
    session.hurry = true
    return session.changed:fire()
  elseif project.off_limits(session.root) then
    error(("There is nothing to map: %s."):format(project.off_limits(session.root)), 0)
  end
  session:enqueue(function()
    local ok, err = pcall(modes.prime, session)
    if session.phase then
      session:set_stage(nil)
    end
    if not ok and not session.ended then
      error(err, 0)
    end
  end)
end

---Ends the agent, and lets go of all that was kept for after it.
---@param session f1.Session
function M.close(session)
  if session.terminal then
    session.terminal:hang_up()
  end
  finish(session)
  if not session.forgotten then
    session:forget()
    core.cancel(session.review_tasks)
    checkpoint.drop(session)
  end
end

---The same, and its window goes too.
---@param session f1.Session
function M.stop(session)
  M.close(session)
  window.destroy(session)
end

quit.watch(M.close)

return M
