-- The hooks of CLIs that load a script of F1's from assets/. The script already speaks in F1's terms.
local edits = require("f1.agents.common.edits")

local M = {}

---@param _ string
---@param payload table
---@return f1.Report
function M.read(_, payload)
  return {
    kind = payload.kind,
    conversation = payload.conversation,
    cwd = payload.cwd,
    prompt = payload.prompt,
    forgot = payload.forgot,
    listens = payload.kind == "prompt" or payload.listens,
    edited = payload.kind == "tool" and { payload.path } or nil,
    proposal = payload.diff and payload.path and { edits.unified(payload.path, payload.diff) } or nil,
  }
end

---@param _ string
---@param text string
---@return table
function M.reply(_, text)
  return { context = text }
end

return M
