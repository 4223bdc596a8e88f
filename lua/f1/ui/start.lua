-- Puts a session's parts together: its launch, its view, its link, its review and its saved record.
-- Call these inside `async.run`; they may raise.
local agents = require("f1.agents")
local async = require("f1.core.async")
local core = require("f1.core")
local follow = require("f1.review.follow")
local keys = require("f1.ui.keys")
local launches = require("f1.launch")
local lazy = require("f1.core.lazy")
local messages = require("f1.ui.messages")
local notify = require("f1.core.notify")
local persist = require("f1.launch.persist")
local plan = require("f1.launch.plan")
local reload = require("f1.editor.reload")
local saved = require("f1.session.saved")
local sessions = require("f1.session")
local title = require("f1.ui.title")
local window = require("f1.ui.window")
local windows = require("f1.editor.windows")
local worktree = require("f1.review.worktree")

local link = lazy("f1.link") ---@module "f1.link"
local tmux = lazy("f1.session.backends.tmux") ---@module "f1.session.backends.tmux"
local saving = lazy("f1.session.saving") ---@module "f1.session.saving"

local M = {}

-- An exit this soon is a failure to start, whatever its code.
local EARLY_EXIT_MS = 3000
local TAKE_OVER_MS, POLL_MS = 3000, 20
-- Old records are dropped once in each Neovim, when its first launch is well under way.
local PRUNE_DELAY_MS = 5000

local is_pruned = false

notify.show_first(messages.show)

---@param session f1.Session
---@param code integer?
local function on_exit(session, code)
  local buf, name = session.buf, session.record.name
  local failed = code and (code ~= 0 or session:clock() < EARLY_EXIT_MS)
  if code and session.left then
    notify.info("%s goes on outside this Neovim. `:F1 %s` brings it back.", name, name)
    vim.schedule(function()
      session.view:destroy()
    end)
  elseif failed and vim.api.nvim_get_current_buf() == buf then
    vim.cmd.stopinsert() -- in terminal mode, the next key would wipe its last words
  elseif failed and vim.api.nvim_buf_is_valid(buf) and not windows.of(buf) then
    notify.warn("%s exited with code %d. `:F1 sessions` shows what it said.", name, code)
  end
end

---@param session f1.Session
local function attach_view(session)
  local view, buf = window.new(session.buf), session.buf
  session.view = view
  title.attach(session, view)
  keys.attach(session, view)
  session:on("spawn", function()
    vim.bo[buf].filetype, vim.bo[buf].buflisted, view.live = "f1", false, true
    view:restore_mode()
  end)
  session:on("exit", function(code)
    view.live = false
    on_exit(session, code)
  end)
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buf,
    once = true,
    callback = function()
      session:close()
    end,
  })
end

---@param record f1.Record whose agent has ended while no Neovim showed it
---@return boolean exited
local function bury(record)
  return persist.bury(record, agents.get(record.agent))
end

local function prune()
  for _, record in ipairs(saved.list(nil, true)) do
    local claim = not tmux.is_running(record.kept) and saved.claim(record.id)
    if claim then
      bury(record)
      claim.release()
    end
  end
  saved.prune()
end

---@param launch f1.Launch
---@param claim f1.Claim
---@param focus boolean? nil leaves it hidden
---@return f1.Session
local function assemble(launch, claim, focus)
  local session = launch.session
  attach_view(session)
  session:set_stage(not launch.before and "starting" or nil)
  session:on("edit", reload.file)
  launches.register(launch)
  local shown, err = pcall(function()
    if focus ~= nil then
      session:emit("show")
      session.view:show(focus)
    end
  end)
  if not shown then
    launches.stop(session)
    claim.release()
    error(err, 0)
  end
  follow.attach(session)
  worktree.attach(session)
  session:enqueue(function()
    -- The editor draws the window before the rest is loaded and written. What F1 sends is queued behind this.
    if not launch.before then
      async.sleep(0)
    end
    if session.ended then
      return claim.release()
    end
    link.attach(launch)
    saving.attach(session, claim)
    launches.run(launch)
  end)
  if not is_pruned and core.load() then
    is_pruned = true
    vim.defer_fn(function()
      async.run(prune)
    end, PRUNE_DELAY_MS)
  end
  return session
end

---Closes what is left in this Neovim of an earlier run of the record.
---@param record f1.Record
function M.close_ended(record)
  for _, session in ipairs(sessions.all()) do
    if session.record.id == record.id then
      launches.stop(session)
    end
  end
end

---Starts an agent.
---@param agent string
---@param wanted f1.OpenOptions
---@param origin? f1.Origin
---@return f1.Session
function M.new(agent, wanted, origin)
  local launch = plan.new(agent, wanted, origin or {})
  return assemble(
    launch,
    origin and origin.claim or assert(saved.claim(launch.session.record.id)),
    wanted.focus ~= false
  )
end

---Shows, in a hidden buffer, an agent that runs in tmux.
---@param id string of its record
---@param claim f1.Claim
---@return f1.Session? session nil if it has ended
local function attach(id, claim)
  -- It is read again, since whoever had the claim may have saved it meanwhile.
  local record = saved.load(id)
  if record and record.kept and tmux.is_running(record.kept) then
    M.close_ended(record)
    local ok, launch = pcall(plan.running, record)
    if ok then
      return assemble(launch, claim)
    end
    notify.warn("%s", notify.cause(launch))
  elseif record and record.kept and bury(record) then
    local advice = record.request and (" `:F1 resume %s` continues it."):format(record.name) or ""
    notify.info("%s exited while you were away.%s", record.name, advice)
  end
  claim.release()
end

---Takes up the agents of a project that run in tmux and that no Neovim shows.
---@param home string
function M.adopt(home)
  for record in vim.iter(saved.list(home, true)):rev() do
    local claim = core.load() and not saved.is_claimed(record.id) and saved.claim(record.id)
    if claim then
      attach(record.id, claim)
    end
  end
end

---Takes up one such agent, from the Neovim that shows it if need be. That one may be behind a dead connection.
---@param record f1.Record
---@return f1.Session? session nil if it has ended
function M.take_over(record)
  core.lib()
  local claim, deadline = saved.claim(record.id), async.now() + TAKE_OVER_MS
  if not claim then
    tmux.detach_others(record.kept)
  end
  while not claim and async.now() < deadline do
    async.sleep(POLL_MS)
    claim = saved.claim(record.id)
  end
  return attach(
    record.id,
    claim or error(("%s is shown in another Neovim, which won't let go."):format(record.name), 0)
  )
end

return M
