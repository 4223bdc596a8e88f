-- What F1 sends to an agent: in which order, with what added, and what the user is told when it fails.
local core = require("f1.core")
local notify = require("f1.core.notify")
local quoting = require("f1.editor.quoting")
local terminal_rows = require("f1.session.rows")
local typist = require("f1.session.typist")

local M = {}

---@type table<f1.Undelivered, string>
M.REASONS = {
  draft = "its input box holds unsent text",
  exited = "it has exited",
  late = "it took no input in time",
  no_paste = "it doesn't take pasted text, so each line would be submitted",
  unseen = "the text didn't show in its input box",
  unreported = "it didn't report the message",
}

M.check_size, M.quote = quoting.check_size, quoting.escape

---Call it from `Session:enqueue`.
---@param session f1.Session
---@param text string
---@param options f1.DeliveryOptions
---@return string? why_not in words that follow "because"
function M.deliver(session, text, options)
  local started = session:wait(function()
    return session.backend
  end)
  session:look()
  if not started then
    return M.REASONS.exited
  elseif session.state == "blocked" and not session.stage then
    notify.info("%s is waiting for your answer; the text goes after that.", session.record.name)
  end
  local problem = typist.type(session, core.lib().paste_safe(text), options)
  return problem and M.REASONS[session.ended and "exited" or problem]
end

---Presses the key that the user chose for a dialog, provided that the dialog on the screen is that one.
---@param session f1.Session
---@param key string
---@param words string[] what the dialog must show
---@return string? why_not
function M.answer(session, key, words)
  local machine = session.machine
  local function is_up()
    local shown = terminal_rows.squeeze(table.concat(machine.rows))
    return machine.reading.dialog
      and vim.iter(words):all(function(word)
        return shown:find(terminal_rows.squeeze(word), 1, true) ~= nil
      end)
  end
  session:look()
  if session.ended or not is_up() then
    return "its dialog for that edit is not on the screen"
  end
  session.backend:write(key)
end

---Sends the user's text after whatever is under way, priming included.
---@param session f1.Session
---@param text string
---@param submit? boolean
---@param on_done? fun(why_not: string?) without it, a failure is a message
function M.send(session, text, submit, on_done)
  M.check_size(#text)
  core.lib()
  session:enqueue(function()
    -- An agent with hooks gets its news through them.
    local news = submit and not session.machine.linked and not text:match("^%s*[/!]") and session:news() or {}
    local message = #news > 0 and ("%s\n\n%s"):format(M.quote(session.agent, table.concat(news, "\n\n")), text) or text
    local why_not = M.deliver(session, message, { submit = submit })
    if why_not and #news > 0 then
      session:tell(table.concat(news, "\n\n"))
    elseif not why_not then
      session:emit("sent", text, submit)
    end
    if on_done then
      on_done(why_not)
    elseif why_not then
      notify.warn("Nothing was %s to %s, because %s.", submit and "submitted" or "sent", session.record.name, why_not)
    end
  end)
end

return M
