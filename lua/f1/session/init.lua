-- A session: one agent in one project. Keeps the list of them, and reports their changes.
local async = require("f1.core.async")
local notify = require("f1.core.notify")
local project = require("f1.core.project")
local window = require("f1.ui.window")
local windows = require("f1.editor.windows")

local M = {}

-- How soon after output the screen is read: at once when F1 waits on it, else at leisure.
local LOOK_MS = { waiting = 5, otherwise = 100 }
local CLOCK_MS = 500

---@alias f1.SessionState "starting"|"priming"|"idle"|"working"|"blocked"|"exited"

---What the public API and the events tell of a session.
---@class f1.SessionInfo
---@field id integer
---@field agent string
---@field name string
---@field root string
---@field buf integer
---@field mode f1.Mode
---@field state f1.SessionState
---@field primed boolean

---@class f1.SessionPlan
---@field agent string
---@field name? string
---@field root string
---@field spec f1.Agent
---@field settings f1.Settings
---@field has_arguments boolean they may give it a task at once, or an old conversation
---@field resumes boolean they are known to do the latter

---@class f1.Session: f1.SessionInfo, f1.SessionPlan
---@field name string
---@field phase? "starting"|"priming" hides the agent's own activity, but for `blocked`
---@field ended? boolean the agent is gone; `state` says so once the workspace is clean
---@field terminal? f1.Terminal
---@field watch? f1.State
---@field changed f1.Signal fires whenever the screen has been read
---@field queue function[] what F1 has yet to type, the first of which is under way
---@field holds f1.Hold[] its shares in the workspace's files
---@field tasks f1.Tasks cancelled when it exits
---@field review_tasks f1.Tasks cancelled only when it is closed, since a review may follow its exit
---@field scratch string a folder for its own files, outside the project
---@field checkpoint? f1.Checkpoint|string or why there is none; nil while it is being taken
---@field forgotten? boolean
---@field hurry? boolean priming is to go on without the graph
---@field typing boolean the user was last in terminal mode
---@field view? vim.fn.winsaveview.ret where they had scrolled back to
---@field private stage? string
---@field private stage_since number
---@field private unblocked_ms number
---@field private counted_at number
---@field private look_timer uv.uv_timer_t
---@field private clock_timer uv.uv_timer_t
local Session = {}
Session.__index = Session

---@type f1.Session[] the one used last comes last
local sessions = {}
local last_id = 0

---@param fields f1.SessionPlan
---@return f1.Session
function M.new(fields)
  last_id = last_id + 1
  local name, number = fields.name or fields.agent, 1
  while M.find({ root = fields.root, name = name }) do
    number = number + 1
    name = ("%s-%d"):format(fields.name or fields.agent, number)
  end
  local session = vim.tbl_extend("force", fields, {
    id = last_id,
    name = name,
    buf = vim.api.nvim_create_buf(false, true),
    mode = fields.settings.mode,
    phase = "starting",
    primed = false,
    typing = true,
    changed = async.signal(),
    queue = {},
    holds = {},
    tasks = {},
    review_tasks = {},
    scratch = vim.fn.tempname(),
    stage_since = 0,
    unblocked_ms = 0,
    counted_at = async.now(),
    look_timer = vim.uv.new_timer(),
    clock_timer = vim.uv.new_timer(),
  })
  vim.b[session.buf].f1_session, vim.b[session.buf].f1_root = session.id, session.root
  table.insert(sessions, setmetatable(session, Session))
  return session
end

---@return f1.Session[] sessions oldest first
function M.all()
  local all = vim.list_slice(sessions)
  table.sort(all, function(a, b)
    return a.id < b.id
  end)
  return all
end

---The running session, used last, whose fields equal `wanted`.
---@param wanted table<string, any>
---@return f1.Session?
function M.find(wanted)
  return vim.iter(sessions):rfind(function(session)
    return not session.ended
      and vim.iter(pairs(wanted)):all(function(key, value)
        return session[key] == value
      end)
  end)
end

---@return f1.Session? session that shows in this tab
function M.in_view()
  return vim.iter(sessions):rfind(function(session)
    return windows.of(session.buf)
  end)
end

---The session that a command means when it names none: the one under the cursor, else the one in
---view or used last in this project.
---@param dir? string
---@return f1.Session?
function M.current(dir)
  local root = project.root(dir)
  local here = vim.tbl_filter(function(session)
    -- Without git a project has no edge, and 'autochdir' wanders through its folders.
    return session.root == root or (vim.startswith(root, session.root .. "/") and not vim.uv.fs_stat(root .. "/.git"))
  end, sessions)
  return vim.iter(sessions):find(function(session)
    return session.id == vim.b.f1_session
  end) or vim.iter(here):rfind(function(session)
    return windows.of(session.buf)
  end) or vim.iter(here):rfind(function(session)
    return not session.ended
  end) or here[#here]
end

---@param session f1.Session
local function unlist(session)
  sessions = vim.tbl_filter(function(other)
    return other ~= session
  end, sessions)
end

---@param focus boolean
function Session:show(focus)
  unlist(self)
  table.insert(sessions, self)
  window.show(self, focus)
end

---Takes a session that has ended off the list.
function Session:forget()
  self.forgotten = true
  unlist(self)
  self.look_timer:close()
  self.clock_timer:close()
end

---@return f1.SessionInfo
function Session:info()
  local info = {}
  for _, key in ipairs({ "id", "agent", "name", "root", "buf", "mode", "state", "primed" }) do
    info[key] = self[key]
  end
  return info
end

---@param event "F1State"|"F1Ready"
function Session:emit(event)
  local info = self:info()
  -- Later, so that a handler may do anything to the session without F1 being halfway through it.
  vim.schedule(function()
    vim.api.nvim_exec_autocmds("User", { pattern = event, data = info, modeline = false })
    vim.cmd.redrawstatus({ bang = true })
  end)
end

---Milliseconds since the launch, less those spent waiting for the user.
---@return number
function Session:clock()
  local now = async.now()
  self.unblocked_ms = self.unblocked_ms + (self.state == "blocked" and 0 or now - self.counted_at)
  self.counted_at = now
  return self.unblocked_ms
end

---@return string
function Session:title()
  local doing = self.state == "blocked" and "waiting for you" or self.state
  if self.stage and (self.state == "starting" or self.state == "priming") then
    doing = ("%s %ds"):format(self.stage, (self:clock() - self.stage_since) / 1000)
  elseif self.stage and self.state == "idle" then
    doing = self.stage
  end
  return ("%s · %s"):format(vim.fn.strtrans(self.name), doing or "starting")
end

---@param before f1.SessionState?
---@private
function Session:announce(before)
  local in_view = windows.of(self.buf)
  if self.state == "blocked" and (not in_view or #self.queue > 0) then
    notify.warn("%s is waiting for your answer.", self.name)
  elseif self.state == "idle" and not in_view and (before == "working" or (before == "priming" and self.primed)) then
    notify.info("%s %s.", self.name, before == "working" and "has finished" or "is ready")
  end
end

---Works the state out anew, and tells everyone who waits for a change.
function Session:refresh()
  local activity = self.watch and self.watch.activity or "starting"
  local before, state =
    self.state, self.ended and "exited" or activity == "blocked" and activity or self.phase or activity
  if state ~= before then
    self:clock()
    self.state = state
    if state == "exited" and not self.forgotten then
      self.clock_timer:stop()
    end
    if state == "working" and self.stage then
      self.stage = nil -- "ready" has been seen
    end
    self:emit("F1State")
    self:announce(before)
    window.draw_title(self)
  end
  self.changed:fire()
end

---Says in the window what a launch is doing. Its seconds count for as long as `phase` is set.
---@param phase "starting"|"priming"|nil
---@param stage? string
function Session:set_stage(phase, stage)
  if self.ended then
    return
  elseif phase and not self.phase then
    self.stage_since = self:clock()
  end
  self.phase, self.stage = phase, stage
  if stage and not phase then
    self.stage = ("%s in %.1fs"):format(stage, (self:clock() - self.stage_since) / 1000)
  end
  self.clock_timer:stop()
  if phase then
    self.clock_timer:start(
      CLOCK_MS,
      CLOCK_MS,
      vim.schedule_wrap(function()
        window.draw_title(self)
      end)
    )
  end
  self:refresh()
  window.draw_title(self)
end

---Reads the screen now.
function Session:look()
  if self.ended or not self.watch then
    return
  end
  local rows, title = self.terminal:screen()
  local again = self.watch:update(rows, title, async.now())
  if again then
    self:look_in(again)
  end
  self:refresh()
end

---Reads the screen soon. Only output starts the timer, so an idle session costs nothing.
---@param ms? number
function Session:look_in(ms)
  ms = math.ceil(ms or (#self.queue > 0 and LOOK_MS.waiting or LOOK_MS.otherwise))
  if not self.ended and not (self.look_timer:is_active() and self.look_timer:get_due_in() <= ms) then
    self.look_timer:start(
      ms,
      0,
      vim.schedule_wrap(function()
        self:look()
      end)
    )
  end
end

---Waits until `condition` holds, for at most `ms` on the session's clock.
---@generic T
---@param condition fun(): T
---@param ms? number
---@return T? result nil when the time is up or the agent has exited
function Session:wait(condition, ms)
  local deadline = ms and self:clock() + ms
  while not self.ended do
    local result = condition()
    if result then
      return result
    elseif deadline and self:clock() >= deadline then
      return nil
    end
    self.changed:wait(deadline and self.state ~= "blocked" and deadline - self:clock() or nil)
  end
end

---Runs `job` in a coroutine once those before it have ended, so two never type at once.
---@param job function
function Session:enqueue(job)
  table.insert(self.queue, job)
  if #self.queue > 1 then
    return
  end
  async.run(function()
    while self.queue[1] do
      local ok, err = pcall(self.queue[1])
      if not ok then
        notify.error("%s", notify.cause(err))
      end
      table.remove(self.queue, 1)
    end
  end)
end

return M
