-- The brief that goes with a prompt: the index's answer, given what the user is looking at.
local index = require("f1.core.index")
local instructions = require("f1.launch.instructions")
local launches = require("f1.launch")
local options = require("f1.core.options")
local view = require("f1.link.view")

local M = {}

-- Claude Code takes 10,000 characters from a hook. This leaves room for a line on where the paths start.
local MOST_CHARS, LEAST_CHARS = 9950, 1000

---@type table<integer, table> by the session's id: the code that its conversation has
local seen = {}

---The session's conversation has lost what it was given.
---@param session f1.Session
function M.forget(session)
  seen[session.id] = seen[session.id] and index.conversation()
end

---@param launch f1.Launch
---@param request table as `index.find` takes it
---@return string? text
local function ask(launch, request)
  local session, root = launch.session, launch.session.record.root
  if not seen[session.id] then
    seen[session.id] = index.conversation()
    session:on("exit", function()
      seen[session.id] = nil
    end)
  end
  request.deny, request.editor = instructions.denied(launch), view.of(root)
  request.seen = request.unasked and seen[session.id] or nil
  local brief = index.find(root, session.settings, request)
  if not brief then
    return nil
  end
  index.last_brief[root] = brief
  session:emit("note", "brief sent")
  local origin = launch.call.dir ~= root and ("\nThese paths start from %s."):format(root) or ""
  return brief.text .. origin
end

---@param launch f1.Launch
---@param prompt string
---@param taken integer characters of the hook's that other text needs
---@param patience_ms integer
---@return string? text nil when it has nothing worth saying
function M.for_hook(launch, prompt, taken, patience_ms)
  local mode = launch.session.record.mode
  local chars = MOST_CHARS - taken - #launch.call.root
  if options.get().brief and (mode == "smart" or mode == "direct") and chars >= LEAST_CHARS then
    return ask(launch, { query = prompt, chars = chars, unasked = true, patience_ms = patience_ms })
  end
end

---For `{brief}` in a prompt. It is empty where the agent's hooks will add one anyway.
---@param session f1.Session
---@param prompt string
---@return string
function M.for_prompt(session, prompt)
  local launch, mode = launches.of(session), session.record.mode
  local comes_anyway = not launch.no_link and options.get().brief and (mode == "smart" or mode == "direct")
  return not comes_anyway and ask(launch, { query = prompt, chars = MOST_CHARS }) or ""
end

return M
