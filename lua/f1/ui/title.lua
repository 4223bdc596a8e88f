-- What a session's window says of it, and the notices and events that tell of its changes.
local notify = require("f1.core.notify")
local windows = require("f1.editor.windows")

local M = {}

local TICK_MS = 500

---@param session f1.Session
---@param event "F1State"|"F1Ready"
local function emit(session, event)
  local info = session:info()
  -- It fires later, so that a handler may do anything to the session without F1 being halfway through it.
  vim.schedule(function()
    vim.api.nvim_exec_autocmds("User", { pattern = event, data = info, modeline = false })
    vim.cmd.redrawstatus({ bang = true })
  end)
end

---@param session f1.Session
---@param view f1.Window
function M.attach(session, view)
  local ticker, name = assert(vim.uv.new_timer()), session.record.name
  ---@type string?, string? how long the launch took, and a few words on the turn
  local ready_in, note

  ---@return number
  local function stage_seconds()
    return (session:clock() - session.stage.since) / 1000
  end

  local function draw()
    local state = session.state or "starting"
    local doing = state == "blocked" and "waiting for you" or state == "idle" and ready_in or state
    if session.stage and (state == "starting" or state == "priming") then
      doing = ("%s %ds"):format(session.stage.text, stage_seconds())
    end
    view:set_title(table.concat({ vim.fn.strtrans(name), doing, note }, " · "))
  end

  session:on("stage", function()
    ticker:stop()
    if session.stage then
      ticker:start(TICK_MS, TICK_MS, vim.schedule_wrap(draw))
    end
    draw()
  end)
  session:on("exit", function()
    ticker:close()
  end)
  session:on("ready", function()
    ready_in = session.stage and ("ready in %.1fs"):format(stage_seconds())
    -- The stage ends in the same step, and the event is to carry the state that follows it.
    vim.schedule(function()
      emit(session, "F1Ready")
    end)
  end)
  session:on("turn_start", function()
    ready_in, note = nil, nil
  end)
  session:on("note", function(text)
    note = text
    draw()
  end)
  session:on("turn_summary", function(summary)
    note = summary or note
    draw()
    if not windows.of(session.buf) and not session.ended then
      notify.info("%s has finished%s.", name, summary and ": " .. summary or "")
    end
  end)
  session:on("state", function(before)
    emit(session, "F1State")
    draw()
    local in_view = windows.of(session.buf)
    if session.state == "blocked" and (not in_view or #session.queue > 0) then
      notify.warn("%s is waiting for your answer.", name)
    elseif session.state == "idle" and not in_view and before == "priming" and session.primed then
      notify.info("%s is ready.", name)
    end
  end)
end

return M
