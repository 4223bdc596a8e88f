-- The exchange that primes an agent: the prompt goes out, and F1 waits for the ready line.
local async = require("f1.core.async")
local core = require("f1.core")
local delivery = require("f1.session.delivery")
local notify = require("f1.core.notify")
local options = require("f1.core.options")

local M = {}

-- How long an idle screen must keep still before the turn counts as over.
local TURN_OVER_MS = { after_work = 500, no_work_seen = 4000, unknown_agent = 10000 }
-- Longer than an unknown agent's screen must keep still for its turn to end.
local WIND_DOWN_MS = 2500
local DRAFT_MS, REDRAW_MS = 300, 1000
local ROOMY_ROWS = 24
-- How long after showing its box an agent may begin the task in its arguments.
local TASK_PATIENCE_MS = 3000

---@alias f1.Outcome "confirmed"|"unconfirmed"|"skipped"|"overtaken"

---Whether the user has got there first. Priming would interrupt their conversation.
---@param session f1.Session
---@return boolean
function M.overtaken(session)
  local machine = session.machine
  if machine.answers > 0 or machine.prompts > 0 then
    return true
  elseif machine.activity ~= "idle" or not machine:draft() then
    return false
  end
  session:look_in(DRAFT_MS)
  return machine.typed ~= "" or async.now() - machine.changed_at >= DRAFT_MS
end

---@param machine f1.State
---@return f1.Sighting
local function sight(machine)
  -- It is loaded late, since it needs the library and a plain launch does not.
  return require("f1.launch.ready").find(machine.looks, machine.rows, machine.reading.box_row)
end

---In a short window an agent's box and footers can leave no row for its reply, so it gets more for a moment.
---@param session f1.Session
---@return boolean
local function reply_shows_with_more_room(session)
  local function shows()
    return sight(session.machine).last == "reply"
  end
  local is_short = #session.machine.rows < ROOMY_ROWS
  return is_short
    and session.view:with_rows(ROOMY_ROWS, function()
      return session:wait(shows, REDRAW_MS) == true
    end)
end

---A conversation with a past may replay old ready lines at any moment, so there a known agent's
---reply counts once its turn is over. Otherwise it counts as soon as it is one more than there were.
---@param session f1.Session
---@param old integer the replies that showed before the prompt went out
---@param has_past boolean
---@return boolean confirmed
local function await_reply(session, old, has_past)
  local machine, worked, idle_since = session.machine, false, nil
  local outcome = session:wait(function()
    local sighting = sight(machine)
    worked = worked or machine.activity == "working"
    idle_since = machine.activity == "idle" and (idle_since or async.now()) or nil
    if sighting.last == "echo" then
      old = sighting.replies
    elseif sighting.replies > old and not (machine.looks and has_past) then
      return "confirmed"
    elseif sighting.last == "reply" and machine.looks and worked and idle_since then
      return "confirmed"
    end
    if idle_since then
      -- A status sequence arrives before the screen that goes with it.
      local patience = TURN_OVER_MS[not machine.looks and "unknown_agent" or worked and "after_work" or "no_work_seen"]
      local remaining = math.max(machine.changed_at, idle_since) + patience - async.now()
      if remaining > 0 then
        session:look_in(remaining)
      elseif machine.looks then
        return sighting.last == "reply" and "confirmed" or "over"
      elseif machine.reading.box == "" or (machine.reading.box and machine.reading.box == machine.placeholder) then
        return "over" -- a silent unknown agent may still be thinking, unless its prompt is back
      end
    end
    return nil
  end, options.get().timeout * 1000)
  return outcome == "confirmed" or (outcome == "over" and machine.looks ~= nil and reply_shows_with_more_room(session))
end

---Waits until F1 may type its prompt.
---@param launch f1.Launch
---@param first boolean it is the launch, which gives way to the user
---@return f1.Outcome? outcome if it may not
---@return string? why
function M.await_turn(launch, first)
  local session, machine = launch.session, launch.session.machine
  local function is_overtaken()
    return first and (M.overtaken(session) or (launch.has_task and machine.had_turn))
  end
  session:set_stage("starting", "waiting for the agent")
  local in_time = session:wait(function()
    return is_overtaken() or machine.activity == "idle"
  end, options.get().timeout * 1000)
  if in_time and first and launch.has_task then
    session:wait(is_overtaken, TASK_PATIENCE_MS)
  end
  if is_overtaken() then
    return "overtaken"
  elseif not in_time then
    return "skipped", delivery.REASONS.late
  end
end

---Submits `prompt` and waits for the answer.
---@param launch f1.Launch
---@param prompt string
---@param first boolean
---@return f1.Outcome
---@return string? why it was skipped
function M.exchange(launch, prompt, first)
  local session, timeout = launch.session, options.get().timeout * 1000
  local old = sight(session.machine).replies
  local why_not = delivery.deliver(session, prompt, { submit = true, alone = true, timeout = timeout })
  if why_not then
    return (first and why_not == delivery.REASONS.draft) and "overtaken" or "skipped", why_not
  end
  session:set_stage("priming", "priming")
  local has_past = not first or launch.resumes or #launch.call.args > 0 or #session.agent.cmd > 1
  return await_reply(session, old, has_past) and "confirmed" or "unconfirmed"
end

---The same, for an agent that can't be pointed at files: the message holds the instructions.
---@param launch f1.Launch
---@param instructions string
---@param first boolean
---@return f1.Outcome
---@return string? why
function M.exchange_inline(launch, instructions, first)
  local prompt = core.lib().inline_prompt(delivery.quote(launch.session.agent, instructions))
  local outcome, why = M.exchange(launch, prompt, first)
  -- Whatever it answers, the instructions are in its conversation.
  return outcome == "unconfirmed" and "confirmed" or outcome, why
end

---Tells the user and their scripts how priming ended.
---@param session f1.Session
---@param outcome f1.Outcome
---@param why? string
function M.conclude(session, outcome, why)
  if outcome == "confirmed" then
    -- The turn ends a moment after its last line, and that is no news.
    session:wait(function()
      return session.machine.activity ~= "working"
    end, session.state == "priming" and WIND_DOWN_MS or 0)
    session:set_primed()
  elseif session.ended then
    return
  elseif outcome == "skipped" then
    notify.warn("Priming %s was skipped because %s. `:F1 prime` does it.", session.record.name, why)
  else
    notify.warn("%s didn't confirm that it is ready. `:F1 prime` tries again.", session.record.name)
  end
  session:set_stage(nil)
end

---@param session f1.Session
---@return boolean started it takes input, or has begun a task
function M.await_start(session)
  session:set_stage("starting", "waiting for the agent")
  return session:wait(function()
    return session.machine.activity == "idle" or session.machine.activity == "working"
  end, options.get().timeout * 1000) == true
end

return M
