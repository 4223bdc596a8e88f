-- A session while it is in this Neovim: its record, the backend that runs its agent, and its view.
-- It passes the backend's evidence to the state machine, and tells listeners what changed.
local async = require("f1.core.async")
local notify = require("f1.core.notify")
local state = require("f1.session.state")
local suspension = require("f1.session.suspension")

local M = {}

-- How soon after output the screen is read: at once when F1 waits on it, else at leisure.
local LOOK_MS = { waiting = 5, otherwise = 100 }

---@class f1.Session
---@field id integer
---@field record f1.Record
---@field agent f1.Agent
---@field settings f1.Settings
---@field buf integer
---@field view f1.View
---@field backend? f1.Backend
---@field machine f1.State
---@field state? f1.SessionState what the machine last decided
---@field stage? { text: string, since: number } what the launch is doing, and since when by `clock`
---@field primed boolean
---@field ended? boolean the agent is gone; `state` says so once the workspace is clean
---@field left? boolean it has ended for this Neovim only: the agent goes on in tmux
---@field is_briefing? boolean a prompt is waiting for its brief
---@field closed? boolean
---@field changed f1.Signal fires whenever there is new evidence
---@field queue function[] what F1 has yet to type, the first of which is under way
---@field tasks f1.Tasks cancelled when the agent exits
---@field scratch string a folder for its own files, outside the project
---@field private listeners table<f1.SessionEvent, function[]>
---@field private untold string[]
---@field private snapshots integer how many are being taken
---@field private in_turn? boolean
---@field private unblocked_ms number
---@field private counted_at number
---@field private look_timer uv.uv_timer_t
local Session = {}
Session.__index = Session

local last_id = 0

---@param record f1.Record
---@param agent f1.Agent
---@param settings f1.Settings
---@param resumes boolean
---@return f1.Session
function M.new(record, agent, settings, resumes)
  last_id = last_id + 1
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].modifiable = false
  vim.b[buf].f1_session, vim.b[buf].f1_root = last_id, record.root
  return setmetatable({
    id = last_id,
    record = record,
    agent = agent,
    settings = settings,
    buf = buf,
    machine = state.new(agent.screen, async.now(), resumes),
    primed = false,
    changed = async.signal(),
    queue = {},
    tasks = {},
    scratch = record.kept or vim.fn.tempname(),
    listeners = {},
    untold = {},
    snapshots = 0,
    unblocked_ms = 0,
    counted_at = async.now(),
    look_timer = vim.uv.new_timer(),
  }, Session)
end

---@param event f1.SessionEvent
---@param listener function
function Session:on(event, listener)
  self.listeners[event] = self.listeners[event] or {}
  table.insert(self.listeners[event], listener)
end

---A listener that fails costs only its own part. Each runs in a coroutine, so it may wait.
---@param event f1.SessionEvent
function Session:emit(event, ...)
  for _, listener in ipairs(self.listeners[event] or {}) do
    async.run(listener, ...)
  end
end

---@return f1.SessionInfo
function Session:info()
  local record = self.record
  return {
    id = self.id,
    agent = record.agent,
    name = record.name,
    root = record.root,
    buf = self.buf,
    mode = record.mode,
    state = self.state,
    primed = self.primed,
  }
end

---@param fields table<string, any> of the record
function Session:remember(fields)
  for key, value in pairs(fields) do
    self.record[key] = value
  end
  self:emit("record")
end

---Keeps a sentence for the agent, which gets it with its next prompt.
---@param text string
function Session:tell(text)
  table.insert(self.untold, text)
end

---What the agent is yet to be told. Each text is given once.
---@return string[]
function Session:news()
  local texts = self.untold
  self.untold = {}
  for _, listener in ipairs(self.listeners.news or {}) do
    texts[#texts + 1] = listener()
  end
  return texts
end

---Runs `take`, which records the project's files. F1 holds a task back meanwhile, where it can.
---@param take function
function Session:snapshot(take)
  self.snapshots = self.snapshots + 1
  async.run(function()
    local ok, err = pcall(take)
    self.snapshots = self.snapshots - 1
    self.changed:fire()
    if not ok then
      error(err, 0)
    end
  end)
end

---@param ms number at most
function Session:await_snapshots(ms)
  self:wait(function()
    return self.snapshots == 0
  end, ms)
end

---Writes a file that only the user can read, and that goes with the agent.
---@param name string
---@param text string
---@return string path
function Session:write_file(name, text)
  local path = self.scratch .. "/" .. name
  vim.fn.mkdir(vim.fs.dirname(path), "p", "0700")
  local file = assert(vim.uv.fs_open(path, "w", tonumber("600", 8)))
  local written, err = vim.uv.fs_write(file, text)
  vim.uv.fs_close(file)
  return written and path or error(("F1 cannot write %s: %s"):format(path, err), 0)
end

---Starts the agent's process.
---@param start fun(handlers: f1.BackendHandlers): f1.Backend makes the current buffer its terminal
function Session:spawn(start)
  self.view:in_window(function()
    self.backend = start({
      on_output = function()
        self:look_in()
      end,
      on_status = function(report)
        self.machine:on_status(report)
        self:look_in()
      end,
      on_exit = function(code)
        self:finish(code)
      end,
    })
  end)
  suspension.watch(self)
  self:emit("spawn")
end

---Marks the agent as gone. It is safe to call twice.
---@param code? integer
function Session:finish(code)
  if not self.ended then
    self.ended, self.left = true, self.backend and self.backend.goes_on and self.backend.goes_on()
    self.look_timer:close()
    self:emit("exit", code)
    self.changed:fire()
  end
end

---Takes the session off the list. That ends the agent, unless it runs in tmux.
function Session:close()
  if self.backend then
    self.backend:hang_up()
  end
  self:finish()
  if not self.closed then
    self.closed = true
    self:emit("close")
  end
end

---The agent has its instructions.
function Session:set_primed()
  self.primed = true
  self:emit("ready")
end

---Milliseconds since the launch, less those spent waiting for the user.
---@return number
function Session:clock()
  local now = async.now()
  self.unblocked_ms = self.unblocked_ms + (self.state == "blocked" and 0 or now - self.counted_at)
  self.counted_at = now
  return self.unblocked_ms
end

---Asks the machine for the state, and tells everyone who waits for a change.
function Session:refresh()
  local before, now = self.state, self.machine:state()
  if now ~= before then
    self:clock()
    self.state = now
  end
  -- A dialog belongs to the turn that it interrupts.
  local in_turn = now == "working" or (now == "blocked" and self.in_turn == true)
  if in_turn ~= (self.in_turn == true) then
    self.in_turn = in_turn
    self:emit(in_turn and "turn_start" or "turn_end")
  end
  if now ~= before then
    self:emit("state", before)
  end
  self.changed:fire()
end

---Says what a launch is doing, or with no `phase` that it is over.
---@param phase "starting"|"priming"|nil
---@param text? string
function Session:set_stage(phase, text)
  if not self.ended then
    self.stage = phase and { text = text or phase, since = self.stage and self.stage.since or self:clock() }
    self.machine:on_phase(phase)
    self:refresh()
    self:emit("stage")
  end
end

---Reads the screen now.
function Session:look()
  if self.ended or not self.backend then
    return
  end
  local rows, title = self.backend:screen()
  local again = self.machine:update(rows, title, async.now(), self.backend.takes_paste)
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
    self.changed:fire()
  end)
end

return M
