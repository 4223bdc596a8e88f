-- The hooks that Claude Code defined, which Codex speaks too.
local edits = require("f1.agents.common.edits")

local M = {}

local KINDS = {
  SessionStart = "start",
  UserPromptSubmit = "prompt",
  PermissionRequest = "permission",
  PostToolUse = "tool",
  Stop = "stop",
  StopFailure = "stop",
}

---@param event string
---@param payload table
---@param edit f1.Edit[]? what the payload's tool does to files
---@return f1.Report
function M.read(event, payload, edit)
  local kind = KINDS[event] or "other"
  -- A subagent's tools and dialogs are the session's, but its conversation is another.
  local is_main = payload.agent_id == nil
  return {
    kind = (is_main or kind == "permission" or kind == "tool") and kind or "other",
    conversation = is_main and payload.session_id or nil,
    cwd = payload.cwd,
    prompt = payload.prompt,
    forgot = is_main and (payload.source == "clear" or payload.source == "compact"),
    listens = is_main and (kind == "start" or kind == "prompt" or kind == "tool"),
    edited = kind == "tool" and edits.paths(edit) or nil,
    proposal = kind == "permission" and edit or nil,
  }
end

---@param event string
---@param text string
---@return table
function M.reply(event, text)
  return { hookSpecificOutput = { hookEventName = event, additionalContext = text } }
end

return M
