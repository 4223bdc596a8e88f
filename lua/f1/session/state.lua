-- The one state machine for all agents: from the agent's reports, a status sequence and a screen to
-- the session's state. It is given the time and never asks for it, so tests can replay a session.
local screen = require("f1.session.screen")
local terminal_rows = require("f1.session.rows")

local M = {}

-- How long, in milliseconds, the screen must keep still before F1 believes that:
local STILL = {
  turn_over = 150, -- a missing spinner isn't a redraw
  prompt_waits = 300, -- an unknown agent with a prompt takes input
  input_waits = 1500, -- one without a prompt does, or its turn has ended
  no_history = 5000, -- a resumed conversation has nothing to show
  question_asked = 700, -- an unknown agent's question is for the user, and no part of a reply under way
  asks_something = 3000, -- a screen with no input box wants the user
  done_loading = 20000, -- so does a line that was printed before the agent took the terminal
}
-- The longest that a key takes to show in the input box.
M.KEY_ECHO_MS = 500
-- How long F1 waits for a first status, which an old version of the agent never sends.
local STATUS_PATIENCE = 20000
-- How long an agent's report outweighs a screen that plainly says otherwise. No CLI reports
-- everything: an interrupted turn and an answered dialog show on the screen alone.
local REPORT_PATIENCE = 1500

---@alias f1.SessionState "starting"|"priming"|"idle"|"working"|"blocked"|"exited"
---@alias f1.Activity "starting"|"idle"|"working"|"blocked"

---@class f1.State
---@field activity f1.Activity what the agent is doing, by all the evidence
---@field shown f1.Activity the same, by its terminal alone
---@field linked? boolean its hooks have spoken
---@field prompts integer how many messages its hooks have reported
---@field reading f1.Reading
---@field rows string[]
---@field looks? f1.Looks those that the screen is being read with
---@field changed_at number when the screen's words last changed
---@field ignores_paste? boolean set by delivery: something unknown has the keyboard
---@field key_at number when the user last pressed one
---@field typed string what the user has typed since Enter
---@field pasted? boolean F1 has pasted since Enter
---@field submitted_at? number when a message was last submitted, by the user or by F1
---@field answers integer how often the user has submitted a message of their own
---@field private report? { activity: f1.Activity, at: number } the last one, until the terminal agrees
---@field private phase? "starting"|"priming" hides the agent's own activity, but for `blocked`
---@field private exited? boolean
---@field private resumes? boolean
---@field private expected? f1.Looks
---@field private recognised? boolean its box has shown
---@field private statuses table<string, string> by the id of their report
---@field private letters string
---@field private started_at number
---@field private worked_at number
---@field placeholder? string what an unknown agent's box held at first
---@field had_turn? boolean
---@field private submitted? boolean
---@field private takes_paste? boolean
---@field private had_paste? boolean
local State = {}
State.__index = State

---@param looks f1.Looks?
---@param now number
---@param resumes? boolean it is loading an old conversation
---@return f1.State
function M.new(looks, now, resumes)
  return setmetatable({
    resumes = resumes,
    activity = "starting",
    shown = "starting",
    prompts = 0,
    reading = { dialog = false, working = false },
    rows = {},
    looks = looks,
    expected = looks,
    statuses = {},
    letters = "",
    typed = "",
    answers = 0,
    started_at = now,
    changed_at = now,
    key_at = -math.huge,
    worked_at = -math.huge,
  }, State)
end

---@return f1.SessionState
function State:state()
  return self.exited and "exited" or self.activity ~= "blocked" and self.phase or self.activity
end

---@param phase "starting"|"priming"|nil
function State:on_phase(phase)
  self.phase = phase
end

---The agent is gone, and the workspace is clean.
function State:on_exit()
  self.exited = true
end

---The agent's hooks have spoken.
---@param activity f1.Activity? what they say that it does now
---@param now number
---@param prompted? boolean it has taken a message
function State:on_report(activity, now, prompted)
  self.linked, self.prompts = true, self.prompts + (prompted and 1 or 0)
  self.had_turn = self.had_turn or prompted
  if activity then
    self.report, self.activity = { activity = activity, at = now }, activity
  end
end

---@param report string OSC 7501's `state=working:id=…`
function State:on_status(report)
  local fields = {}
  for key, value in report:gmatch("(%a+)=([^:]*)") do
    fields[key] = value
  end
  -- A short turn can be over before the screen is next read.
  self.had_turn = self.had_turn or (fields.state == "working" and not fields.id)
  if fields.state == "clear" and not fields.id then
    self.statuses = {}
  else
    self.statuses[fields.id or ""] = fields.state ~= "clear" and fields.state or nil
  end
end

---@param key string what the user typed or pasted in the terminal; Enter is "\n" where it doesn't submit
---@param now number
function State:on_key(key, now)
  self.key_at = now
  if self.reading.dialog or self.ignores_paste then
    return
  elseif key == "\r" then
    self.answers = self.answers + (self:draft() and 1 or 0)
    self:on_submit(now)
  elseif key == "\b" then
    self.typed = self.typed:gsub("[^\128-\191][\128-\191]*$", "")
  else
    self.typed = self.typed .. key
  end
end

---Enter was pressed, by the user or by F1.
---@param now number
function State:on_submit(now)
  self.typed, self.pasted, self.submitted_at = "", false, now
  if not self.looks and self.shown == "idle" then
    self.submitted = true
  end
end

---Whose unsent text is in the input box, if anyone's.
---@return "user"|"f1"|nil
function State:draft()
  local box, typed = self.reading.box, terminal_rows.squeeze(self.typed)
  if box and box ~= self.placeholder then
    -- After a turn, a box may hold a suggestion, or an unknown agent's echo may look like a box.
    -- A turn can be too short to be seen, so a submitted message counts as one.
    local unsure = (self.had_turn or self.submitted_at) and (not self.looks or self.looks.suggests)
    return box ~= "" and (self.typed ~= "" and "user" or self.pasted and "f1" or not unsure and "user") or nil
  elseif self.looks then
    return nil
  end
  local shows_typed = typed ~= ""
    and vim.iter(self.rows):any(function(row)
      return vim.endswith(terminal_rows.squeeze(row), typed)
    end)
  return shows_typed and "user" or (self.pasted and not box) and "f1" or nil
end

---An agent that never shows the box that F1 expects, but a prompt, has changed its looks.
---@private
---@param title string
---@param still number
function State:read(title, still)
  self.reading = screen.read(self.expected, self.rows, title)
  self.recognised = self.recognised or self.reading.box ~= nil
  if self.recognised then
    self.looks = self.expected
  elseif not self.looks or (still >= STILL.input_waits and not self.reading.dialog and not next(self.statuses)) then
    local plain = screen.read(nil, self.rows)
    if not self.looks or plain.box then
      self.looks, self.reading = nil, plain
    end
  end
  if not self.looks and self.typed == "" then
    self.placeholder = self.placeholder or self.reading.box
  end
end

---@private
---@return boolean
function State:shows_a_reply()
  return vim.iter(self.rows):any(function(row)
    return terminal_rows.match(row, assert(self.looks).reply) ~= nil
  end)
end

---@private
---@param now number
---@return f1.Activity
---@return number? ms after which the same screen would give another answer
function State:decide(now)
  local reading, status, still = self.reading, self.statuses[""], now - self.changed_at
  ---@param activity f1.Activity
  ---@param remaining number
  local function after(activity, remaining)
    return remaining <= 0 and activity or self.shown, remaining > 0 and remaining or nil
  end

  if self.submitted and not self.looks and not status then
    self.submitted, self.changed_at = false, now
    return "working", STILL.question_asked
  elseif reading.dialog and not self.looks and self.shown == "working" and not status then
    return after("blocked", STILL.question_asked - still)
  elseif reading.dialog or self.ignores_paste or vim.tbl_contains(self.statuses, "blocked") then
    return "blocked"
  elseif status == "working" then
    return "working"
  elseif reading.working and not status then
    self.worked_at = now
    return "working"
  elseif self.letters == "" and not reading.box then
    return self.shown
  elseif not self.looks then
    -- A line editor has bracketed paste on only while it waits for a line.
    if self.shown == "working" and self.had_paste and not self.takes_paste and reading.box ~= "" then
      return "working"
    end
    local quick = status or (reading.box and self.shown ~= "working")
    return after("idle", (quick and STILL.prompt_waits or STILL.input_waits) - still)
  elseif not reading.box then
    local is_loading = self.takes_paste == false and not self.had_paste and not screen.read(nil, self.rows).dialog
    local activity, remaining = after("blocked", (is_loading and STILL.done_loading or STILL.asks_something) - still)
    return activity, remaining and math.min(remaining, STILL.prompt_waits)
  elseif self.looks.awaits_status and not status then
    return after("idle", self.started_at + STATUS_PATIENCE - now)
  elseif self.resumes and self.shown ~= "idle" and not (status or self.had_turn or self:shows_a_reply()) then
    -- Gemini takes input before its history is back, and the history then replaces the message.
    return after("idle", STILL.no_history - still)
  elseif self.shown == "working" and not status then
    -- The spinner may have gone at any time since it was last seen.
    return after("idle", math.max(self.worked_at, self.changed_at) + STILL.turn_over - now)
  end
  return "idle"
end

---Drops the agent's last report once the terminal has caught up with it, or has outlasted it.
---@private
---@param now number
---@return number? ms until the terminal will have outlasted it
function State:weigh_report(now)
  local report = self.report
  local is_legible = self.reading.box or self.reading.dialog or self.statuses[""]
  local remaining = report and is_legible and report.at + REPORT_PATIENCE - now or nil
  if report and (report.activity == self.shown or (remaining and remaining <= 0)) then
    self.report, remaining = nil, nil
  end
  return remaining
end

---@param rows string[]
---@param title string
---@param now number
---@param takes_paste? boolean the agent has bracketed paste on
---@return number? ms after which to call again, even if nothing changes
function State:update(rows, title, now, takes_paste)
  self.takes_paste, self.had_paste = takes_paste, self.had_paste or takes_paste
  local letters = terminal_rows.letters(table.concat(rows))
  if letters ~= self.letters then
    self.letters, self.changed_at = letters, now
  end
  self.rows = rows
  self:read(title, now - self.changed_at)
  local again
  self.shown, again = self:decide(now)
  local report_ends = self:weigh_report(now)
  self.activity = self.report and not self.reading.dialog and self.report.activity or self.shown
  again = report_ends and math.min(again or math.huge, report_ends) or again
  self.had_turn = self.had_turn or self.activity == "working"
  -- The user has submitted with a key other than Enter.
  if self.looks and self.activity == "working" and self.reading.box == "" and now - self.key_at > M.KEY_ECHO_MS then
    self.typed = ""
  end
  return again
end

return M
