-- Keeps a session's record on disk while it runs.
local core = require("f1.core")
local notify = require("f1.core.notify")
local records = require("f1.session.record")
local saved = require("f1.session.saved")

local M = {}

local has_warned = false

---Whether there is anything to come back to.
---@param record f1.Record
---@return boolean
function M.is_worth_keeping(record)
  return record.request ~= nil or record.kept ~= nil or (record.worktree and vim.uv.fs_stat(record.root)) ~= nil
end

---@param record f1.Record
local function save(record)
  local seconds, microseconds = vim.uv.gettimeofday()
  record.used = seconds + microseconds / 1e6
  local problem = saved.save(record)
  if problem and not has_warned then
    has_warned = true
    notify.warn("%s So `:F1 resume` won't know this session.", problem)
  end
end

---The agent has gone on to another conversation, as after `/clear`. The one before gets a record of
---its own, and a record that the new one had is merged into the session's.
---@param record f1.Record
---@param before f1.Record
local function change_conversation(record, before)
  if before.conversation then
    local old = records.new(before)
    old.kept, record.request = nil, nil
    saved.save(old)
  end
  for _, other in ipairs(saved.list(records.home(record))) do
    local is_same = other.id ~= record.id and other.agent == record.agent and other.conversation == record.conversation
    local claim = is_same and not other.kept and saved.claim(other.id)
    if claim then
      record.request = other.request
      saved.remove(other.id)
      claim.release()
    end
  end
end

---Where no hook reports the first request, it is what the user typed or F1 sent before the first turn.
---@param session f1.Session
local function note_request(session)
  local text, has_turn = "", false
  -- A terminal can show a turn a moment before a hook reports it, so with hooks F1 waits for the turn's end.
  local has_hooks = session.agent.link and session.record.mode ~= "off"
  local function remember()
    if (session.record.request or "") == "" and session.record.request ~= records.request(text) then
      session:remember({ request = records.request(text) })
    end
  end
  session:on("sent", function(sent, is_submitted)
    if (session.record.request or "") == "" and not sent:match("^%s*[/!]") then
      text = text .. sent
      return (is_submitted or has_turn) and not has_hooks and remember()
    end
  end)
  session:on("turn_start", function()
    has_turn = true
    return text ~= "" and not has_hooks and remember()
  end)
  session:on("turn_end", remember)
end

---Call it after all else that listens to the session, so that another Neovim can't claim it too early.
---@param session f1.Session
---@param claim f1.Claim
function M.attach(session, claim)
  if not core.load() then
    return
  end
  local record, before = session.record, vim.deepcopy(session.record)
  local function update()
    if not session.ended then
      if record.conversation ~= before.conversation then
        change_conversation(record, before)
      end
      save(record)
      before = vim.deepcopy(record)
    end
  end
  note_request(session)
  session:on("record", update)
  session:on("turn_end", update)
  session:on("exit", function()
    record.kept = session.left and record.kept or nil
    record.request = record.request or (session.state == "working" and "" or nil)
    if M.is_worth_keeping(record) then
      save(record)
    else
      saved.remove(record.id)
    end
    claim.release()
  end)
  update()
end

return M
