-- Keeps a session's review in step with its turns, and shows the edits that it proposes.
local async = require("f1.core.async")
local lazy = require("f1.core.lazy")
local project = require("f1.core.project")
local turns = require("f1.review.turns")

local proposal = lazy("f1.review.proposal") ---@module "f1.review.proposal"
local saving = lazy("f1.session.saving") ---@module "f1.session.saving"

local M = {}

-- A turn that shows this soon after Enter began with that Enter.
local ENTER_MS = 2000
local GIVE_WAY_MS = 300

local is_pruned = false

---In a large project a snapshot takes every core, so what the user waits for goes first. The files'
---own times then say which side of the snapshot's moment a change belongs to.
---@param session f1.Session
---@param is_done fun(): any
local function give_way(session, is_done)
  if project.is_large(session.record.root) then
    async.sleep(0)
    session:wait(is_done, GIVE_WAY_MS)
  end
end

---@param session f1.Session
function M.attach(session)
  local record = session.record
  session:snapshot(function()
    local moment = async.now()
    -- A task in the arguments waits for the snapshot instead.
    if #record.args == 0 then
      give_way(session, function()
        return session.backend
      end)
    end
    turns.begin(record, moment)
    session:remember({ review = record.review })
    if not is_pruned then
      is_pruned = true
      async.run(turns.prune)
    end
  end)
  -- Until the agent has been idle, a turn can only be for a task in its arguments.
  ---@type number?
  local launched_at = #record.args > 0 and async.now() or nil
  session:on("state", function()
    launched_at = session.state ~= "idle" and launched_at or nil
  end)
  session:on("turn_start", function()
    local enter = session.machine.submitted_at
    local moment = launched_at or (enter and async.now() - enter < ENTER_MS and enter or async.now())
    session:snapshot(function()
      give_way(session, function()
        return not session.is_briefing
      end)
      turns.turn_started(record, moment)
    end)
  end)
  session:on("edit", function(path)
    async.run(turns.edited, record, path)
  end)
  session:on("turn_end", function()
    -- The turn of an agent that goes on in tmux is not over.
    if not session.left then
      session:emit("turn_summary", turns.turn_ended(record))
    end
  end)
  session:on("close", function()
    if not saving.is_worth_keeping(record) then
      turns.forget(record)
    end
  end)
  session:on("news", function()
    return turns.take_news(record)
  end)
  session:on("proposal", function(proposed)
    for _, edit in ipairs(proposed.edits) do
      async.run(turns.editing, record, edit.path)
    end
    proposal.show(session, proposed)
  end)
end

return M
