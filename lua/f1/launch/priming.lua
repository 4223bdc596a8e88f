-- The exchange that primes an agent: the prompt goes out, and F1 waits for the ready line.
local async = require("f1.core.async")
local config = require("f1.core.options")
local core = require("f1.core")
local delivery = require("f1.session.delivery")
local notify = require("f1.core.notify")
local ready = require("f1.launch.ready")
local size = require("f1.ui.size")

local M = {}

-- How long an idle screen must keep still before the turn counts as over.
local TURN_OVER_MS = { after_work = 500, no_work_seen = 4000, unknown_agent = 10000 }
-- Longer than an unknown agent's screen must keep still for its turn to end.
local WIND_DOWN_MS = 2500
local DRAFT_MS, REDRAW_MS = 300, 1000
local ROOMY_ROWS = 24

---Whether the user has got there first. Priming would interrupt their conversation.
---@param session f1.Session
---@return boolean
function M.overtaken(session)
  local watch = session.watch
  if not watch or watch.answers > 0 then
    return watch ~= nil
  elseif watch.activity ~= "idle" or not watch:draft() then
    return false
  end
  session:look_in(DRAFT_MS)
  return watch.typed ~= "" or async.now() - watch.changed_at >= DRAFT_MS
end

---@param watch f1.State
---@return f1.Sighting
local function sight(watch)
  return ready.find(watch.looks, watch.rows, watch.reading.box_row)
end

---In a short window an agent's box and footers can leave no row for its reply, so it gets more for a moment.
---@param session f1.Session
---@return boolean
local function reply_shows_with_more_room(session)
  local function shows()
    return sight(session.watch).last == "reply"
  end
  local is_short = #session.watch.rows < ROOMY_ROWS
  return is_short
    and size.at_least(session, { height = ROOMY_ROWS }, function()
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
  local watch, worked, idle_since = assert(session.watch), false, nil
  local outcome = session:wait(function()
    local sighting = sight(watch)
    worked = worked or watch.activity == "working"
    idle_since = watch.activity == "idle" and (idle_since or async.now()) or nil
    if sighting.last == "echo" then
      old = sighting.replies
    elseif sighting.replies > old and not (watch.looks and has_past) then
      return "confirmed"
    elseif sighting.last == "reply" and watch.looks and worked and idle_since then
      return "confirmed"
    end
    if idle_since then
      -- A status sequence arrives before the screen that goes with it.
      local patience = TURN_OVER_MS[not watch.looks and "unknown_agent" or worked and "after_work" or "no_work_seen"]
      local remaining = math.max(watch.changed_at, idle_since) + patience - async.now()
      if remaining > 0 then
        session:look_in(remaining)
      elseif watch.looks then
        return sighting.last == "reply" and "confirmed" or "over"
      elseif watch.reading.box == "" or (watch.reading.box and watch.reading.box == watch.placeholder) then
        return "over" -- a silent unknown agent may still be thinking, unless its prompt is back
      end
    end
    return nil
  end, config.get().timeout * 1000)
  return outcome == "confirmed" or (outcome == "over" and watch.looks ~= nil and reply_shows_with_more_room(session))
end

---Submits `prompt` and waits for the answer.
---@param session f1.Session
---@param prompt string
---@param first boolean it is the launch, which gives way to the user
---@return "confirmed"|"unconfirmed"|"skipped"
---@return string? why it was skipped
function M.exchange(session, prompt, first)
  local timeout = config.get().timeout * 1000
  session:set_stage("starting", "waiting for the agent")
  local turn = session:wait(function()
    return (first and M.overtaken(session)) and "overtaken"
      or (session.watch and session.watch.activity == "idle" and "ours")
  end, timeout)
  if turn ~= "ours" then
    return "skipped", turn and "you began your own message" or delivery.REASONS.late
  end
  local old = sight(session.watch).replies
  local why_not = delivery.deliver(session, prompt, { submit = true, alone = true, timeout = timeout })
  if why_not then
    return "skipped", why_not
  end
  session:set_stage("priming", "priming")
  return await_reply(session, old, session.has_arguments or not first) and "confirmed" or "unconfirmed"
end

---The same, for an agent that can't be pointed at files: the message holds the instructions.
---@param session f1.Session
---@param instructions string
---@param first boolean
---@return "confirmed"|"skipped"
---@return string? why
function M.exchange_inline(session, instructions, first)
  local outcome, why = M.exchange(session, core.lib().inline_prompt(delivery.quote(session.spec, instructions)), first)
  -- Whatever it answers, the instructions are in its conversation.
  return outcome == "skipped" and "skipped" or "confirmed", why
end

---Tells the user and their scripts how priming ended.
---@param session f1.Session
---@param outcome "confirmed"|"unconfirmed"|"skipped"
---@param why? string
function M.conclude(session, outcome, why)
  if outcome == "confirmed" then
    -- The turn ends a moment after its last line, and that is no news.
    session:wait(function()
      return session.watch.activity ~= "working"
    end, WIND_DOWN_MS)
    session.primed = true
    session:set_stage(nil, "ready")
    return session:emit("F1Ready")
  elseif session.ended then
    return
  elseif outcome == "skipped" then
    notify.warn("Priming %s was skipped because %s. `:F1 prime` does it.", session.name, why)
  else
    notify.warn("%s didn't confirm that it is ready. `:F1 prime` tries again.", session.name)
  end
  session:set_stage(nil)
end

---Instructions on an agent's own channel need no exchange: it has them once it runs.
---@param session f1.Session
function M.await_start(session)
  local started = session:wait(function()
    return session.watch and (session.watch.activity == "idle" or session.watch.activity == "working")
  end, config.get().timeout * 1000)
  if started then
    M.conclude(session, "confirmed")
  end
end

return M
