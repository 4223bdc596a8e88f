-- Types into an agent without ever answering a question on the user's behalf. It waits for the input
-- box, pastes, sees the paste in the box, and only then presses Enter.
local async = require("f1.core.async")
local state = require("f1.session.state")
local suspension = require("f1.session.suspension")
local terminal_rows = require("f1.session.rows")

local M = {}

-- How long each paste is given to show. Some agents drop input for their first seconds.
local PASTE_PATIENCE_MS = { 1000, 1000, 1500, 2000, 2000, 3000, 5000 }
-- After this many pastes, something that F1 can't see has the keyboard.
local PASTES_UNTIL_BLOCKED = 3
-- A box that F1 knows doesn't drop input, so there a paste that is late is rarely lost.
local KNOWN_BOX_FACTOR = 4
local UNKNOWN_ENTER_GAP_MS, ENTER_PATIENCE_MS, ENTER_TRIES = 200, 1500, 3
local REPORT_PATIENCE_MS = 10000
local SETTLE_MS = 300
local CLEAR_LINE = "\21"

---@alias f1.Undelivered "draft"|"exited"|"late"|"no_paste"|"unseen"|"unreported"

---@class f1.DeliveryOptions
---@field submit? boolean press Enter
---@field alone? boolean refuse to submit even if the text already in the box is F1's own
---@field timeout? number milliseconds for the agent to take input; dialogs don't count

---@class f1.Typist: f1.DeliveryOptions
---@field session f1.Session
---@field machine f1.State
---@field text string
---@field before { box: string, screen: string } what showed before the paste
---@field typed string what the user had typed before the paste
local Typist = {}
Typist.__index = Typist

---Where a paste shows: in the box if F1 knows it, else anywhere. A long paste can push the top of
---a known box out of a short window.
---@return string? shown nil while a dialog is up
---@return string before what showed in the same place before the paste
function Typist:shown()
  local reading = self.machine.reading
  if self.machine.looks and reading.box then
    return reading.box, self.before.box
  end
  return not reading.dialog and table.concat(self.machine.rows, "\n") or nil, self.before.screen
end

---@return integer starts
---@return integer ends
function Typist:new_copies()
  local shown, before = self:shown()
  local starts, ends = terminal_rows.copies(shown or "", self.text)
  local old_starts, old_ends = terminal_rows.copies(before, self.text)
  return starts - old_starts, ends - old_ends
end

---@return boolean
function Typist:seen()
  local machine = self.machine
  if machine.reading.dialog or (machine.activity == "blocked" and not machine.ignores_paste) then
    return false
  elseif math.max(self:new_copies()) > 0 then
    return true
  end
  -- With no Enter to follow, any change to the box will do: it may scroll, or rewrite the text.
  local box = not self.submit and machine.looks and machine.reading.box or ""
  return box ~= "" and box ~= self.before.box
end

---An agent reports the end of a turn a moment before its terminal is ready for the next.
---@return boolean
function Typist:is_idle()
  return self.machine.activity == "idle" and self.machine.shown == "idle"
end

---@return boolean
function Typist:takes_input()
  local machine, backend = self.machine, assert(self.session.backend)
  -- A dialog can open at any moment of a turn, so Enter waits for its end.
  local free = self:is_idle() or (machine.activity == "working" and not self.submit and machine.looks)
  if not (free or (machine.ignores_paste and not machine.reading.dialog)) then
    return false
  elseif machine.looks then
    return machine.reading.box ~= nil and backend.takes_paste
  end
  -- Where the terminal itself echoes, or a paste is only keys, nothing but a prompt is proof.
  return machine.reading.box ~= nil or (backend.takes_paste and not backend:input().cooked)
end

---@param ms number
---@return boolean still the screen has not changed for that long
function Typist:is_still(ms)
  local remaining = self.machine.changed_at + ms - async.now()
  if remaining > 0 then
    self.session:look_in(remaining)
  end
  return remaining <= 0
end

---@return boolean
function Typist:would_submit_a_draft()
  local draft = self.submit and self.machine:draft()
  return draft == "user" or (draft == "f1" and self.alone == true)
end

---Waits for `condition` by the wall clock, which runs on while the session is blocked.
---@param condition fun(): boolean
---@param ms number
---@return boolean
function Typist:within(condition, ms)
  local deadline = async.now() + ms
  while not self.session.ended and not condition() and async.now() < deadline do
    self.session.changed:wait(deadline - async.now())
  end
  return not self.session.ended and condition()
end

---Waits until the agent takes input, or until an earlier paste shows after all.
---@param pastes integer
---@return f1.Undelivered?
function Typist:await_box(pastes)
  local started = async.now()
  local ready = self.session:wait(function()
    if pastes > 0 and self:seen() then
      return true
    elseif pastes > 0 and self.session.backend:input().unread then
      -- The paste isn't lost. The agent is busy, or something has stopped its process.
      suspension.wake(self.session)
      self.session:look_in(SETTLE_MS)
      return false
    end
    local typing = self.submit and self.machine.key_at + state.KEY_ECHO_MS - async.now() or 0
    if typing > 0 then
      self.session:look_in(typing) -- The user's last key may not show yet.
      return false
    elseif not (self:takes_input() and self:would_submit_a_draft()) then
      return self:takes_input()
    end
    -- What looks like a draft may be a half-drawn screen, or a message that was just submitted.
    local patience = self.machine.typed == "" and ENTER_PATIENCE_MS or 0
    local remaining = math.max(self.machine.changed_at + SETTLE_MS, started + patience) - async.now()
    self.session:look_in(math.max(remaining, 0))
    return remaining <= 0
  end, self.timeout)
  if not ready then
    return "late"
  elseif not (pastes > 0 and self:seen()) and self:would_submit_a_draft() then
    return pastes > 0 and self.machine.typed == "" and "unseen" or "draft"
  end
end

---@return f1.Undelivered?
function Typist:write()
  local backend = assert(self.session.backend)
  local bracketed = backend.takes_paste and not backend:input().cooked
  if not bracketed and self.text:find("[\n\t]") then
    return "no_paste"
  end
  backend:write(bracketed and ("\27[200~%s\27[201~"):format(self.text) or self.text)
end

---Pastes until the text shows.
---@return f1.Undelivered?
---@return integer pastes
function Typist:paste()
  local pastes, tries = 0, 0
  while true do
    local problem = self:await_box(pastes)
    if problem or (pastes > 0 and self:seen()) then
      return problem, pastes
    end
    self.before = { box = self.machine.reading.box or "", screen = table.concat(self.machine.rows, "\n") }
    self.typed = self.machine.typed
    pastes, tries, problem = pastes + 1, tries + 1, self:write()
    local patience = PASTE_PATIENCE_MS[tries] * (self.machine.looks and KNOWN_BOX_FACTOR or 1)
    if problem or self:within(function()
      return self:seen()
    end, patience) then
      return problem, pastes
    elseif tries >= PASTES_UNTIL_BLOCKED then
      self.machine.ignores_paste = true
      self.session:look()
    end
    if tries == #PASTE_PATIENCE_MS then
      local stuck_since = self.machine.changed_at
      self.session:wait(function()
        return self.machine.changed_at ~= stuck_since and self:is_still(SETTLE_MS)
      end)
      tries = 0
    end
  end
end

---An agent that kept the pastes that it seemed to drop has them all in its box.
---@return f1.Undelivered?
function Typist:drop_repeats()
  self.session:wait(function()
    return self:is_still(SETTLE_MS)
  end, ENTER_PATIENCE_MS)
  local starts, ends = self:new_copies()
  if starts == 1 and ends == 1 then
    return nil
  elseif not self:seen() or self.machine.typed ~= self.typed or self.machine.pasted then
    return "unseen"
  end
  self.session.backend:write(CLEAR_LINE)
  local cleared = self:within(function()
    return math.max(self:new_copies()) <= 0
  end, ENTER_PATIENCE_MS)
  if not cleared then
    return "unseen"
  end
  return (self:paste())
end

---A message has arrived when the agent says so, if it has hooks. None reports its own commands.
---@param prompts integer how many it had reported before
---@return f1.Undelivered?
function Typist:await_report(prompts)
  local expected = self.machine.linked and not self.text:match("^%s*[/!]")
  local reported = not expected
    or self.session:wait(function()
      return self.machine.prompts > prompts
    end, REPORT_PATIENCE_MS)
  return not reported and "unreported" or nil
end

---@return f1.Undelivered?
function Typist:press_enter()
  local session, machine = self.session, self.machine
  local gap = session.agent.enter_gap or (machine.looks and 0 or UNKNOWN_ENTER_GAP_MS)
  if gap > 0 then
    async.sleep(gap)
  end
  local prompts = machine.prompts
  for _ = 1, ENTER_TRIES do
    session:look()
    local safe = session:wait(function()
      return self:is_idle()
    end, self.timeout)
    if not safe or not self:seen() then
      return "unseen"
    elseif machine.typed ~= self.typed then
      return "draft"
    end
    machine:on_submit(async.now())
    self.typed = ""
    session.backend:write(session.agent.submit_key or "\r")
    -- An unknown agent's echo looks like its box, so there Enter is never repeated.
    local taken = not machine.looks
      or self:within(function()
        return machine.activity ~= "idle" or (machine.reading.box ~= nil and not self:seen())
      end, ENTER_PATIENCE_MS)
    if taken then
      return self:await_report(prompts)
    end
  end
  return "unseen"
end

---@param session f1.Session
---@param text string without control characters
---@param options f1.DeliveryOptions
---@return f1.Undelivered?
function M.type(session, text, options)
  local machine = session.machine
  local fields = { session = session, machine = machine, text = text }
  local self = setmetatable(vim.tbl_extend("error", fields, options), Typist)

  local problem, pastes = self:paste()
  machine.ignores_paste = false
  session:look()
  if not problem and self.submit then
    problem = pastes > 1 and self:drop_repeats() or self:press_enter()
  elseif not problem then
    machine.pasted = true
  end
  return problem
end

return M
