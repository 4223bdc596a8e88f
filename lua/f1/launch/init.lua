-- A session's life, from its plan to the cleanup after it.
local core = require("f1.core")
local lazy = require("f1.core.lazy")
local notify = require("f1.core.notify")
local persist = require("f1.launch.persist")
local project = require("f1.core.project")
local quit = require("f1.launch.quit")
local reload = require("f1.editor.reload")
local sessions = require("f1.session")

local modes = lazy("f1.launch.modes") ---@module "f1.launch.modes"
local files = lazy("f1.launch.files") ---@module "f1.launch.files"
local tmux = lazy("f1.session.backends.tmux") ---@module "f1.session.backends.tmux"
local terminal = lazy("f1.session.backends.terminal") ---@module "f1.session.backends.terminal"

local M = {}

-- The longest that F1 holds a task back while the review's starting point is taken.
local SNAPSHOT_PATIENCE_MS = 3000

---@type table<integer, f1.Launch> by the session's id
local launches = {}

---Starts the agent's process, unless it has been started.
---@param launch f1.Launch
local function spawn(launch)
  local session, call = launch.session, launch.call
  -- The arguments of an agent that F1 doesn't know may be a task too.
  if not (session.backend or launch.before) and (launch.has_task or (#call.args > 0 and not session.agent.flags)) then
    session:await_snapshots(SNAPSHOT_PATIENCE_MS)
  end
  if session.record.kept and not (session.backend or launch.before) then
    persist.check_tmux(session)
  end
  if session.backend or session.ended then
    return
  end
  session:spawn(function(handlers)
    local record, cmd = session.record, vim.list_extend(vim.list_slice(call.cmd), call.args)
    local name = ("f1://session/%s/%s"):format(record.id, record.name:gsub("[^%w\128-\255_.-]", "-"))
    local place = { cwd = call.dir, env = call.env, name = name, folder = record.kept }
    if launch.before and vim.fn.isdirectory(call.dir) == 0 then
      place.cwd = "/"
    end
    return (record.kept and tmux or terminal).start(not launch.before and cmd or nil, place, handlers)
  end)
  reload.keep_on(true)
end

---@param launch f1.Launch
local function start(launch)
  local session = launch.session
  local ok, err = pcall(modes.launch[session.record.mode], launch, function()
    spawn(launch)
  end)
  if not ok and not session.ended then
    notify.warn("%s starts unprimed: %s", session.record.name, notify.cause(err))
  end
  -- Whatever went wrong, the user gets their agent.
  ok, err = pcall(spawn, launch)
  if not ok then
    notify.error("%s didn't start: %s", session.record.name, notify.cause(err))
    M.stop(session)
  elseif session.stage then
    session:set_stage(nil)
  end
end

---@param launch f1.Launch
local function clean_up(launch)
  local session = launch.session
  core.cancel(session.tasks)
  reload.keep_on(sessions.find({}) ~= nil)
  if not session.left then
    if session.record.kept then
      tmux.release(session.scratch)
    end
    vim.fn.delete(session.scratch, "rf")
  end
  for _, hold in ipairs(launch.holds) do
    files.cleanup(hold)
  end
  session.machine:on_exit()
  session:refresh()
end

---From here on, the session's end is followed by its cleanup.
---@param launch f1.Launch
function M.register(launch)
  local session = launch.session
  launches[session.id] = launch
  if session.record.kept then
    persist.follow(launch)
  end
  session:on("exit", function()
    clean_up(launch)
  end)
  session:on("close", function()
    launches[session.id] = nil
  end)
end

---Starts the agent of a session that has a view and primes it, or shows one that runs.
---Call it from `Session:enqueue`.
---@param launch f1.Launch
function M.run(launch)
  if launch.before then
    spawn(launch)
    persist.carry_on(launch)
  else
    start(launch)
  end
  launch.session:await_snapshots(SNAPSHOT_PATIENCE_MS)
end

---@param session f1.Session
---@return f1.Launch
function M.of(session)
  return launches[session.id]
end

---Primes a running session again. During a launch, it goes on without waiting for graphify.
---@param session f1.Session
function M.prime(session)
  if session.stage then
    M.of(session).hurry = true
    return session.changed:fire()
  elseif project.off_limits(session.record.root) then
    error(("There is nothing to map: %s."):format(project.off_limits(session.record.root)), 0)
  end
  modes.prime(M.of(session))
end

---Ends the agent, and closes its window.
---@param session f1.Session
function M.stop(session)
  if session.record.kept and not session.ended then
    tmux.stop(session.record.kept)
  end
  session:close()
  session.view:destroy()
end

quit.watch()

return M
