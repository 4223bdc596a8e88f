-- What Gemini CLI shares with Qwen Code, which began as a fork of it.
local invocation = require("f1.agents.common.invocation")

local M = {}

M.PLACEHOLDER = [[^(Type your message|Press '(Esc|i)' for)]]

-- For a screen reader, the approval mode's name stands in for the prompt. A row of the footer names it too.
local READER_PROMPT = [=[^([>*]  |((Auto|YOLO|Plan) mode|Accepting edits) (\((shift \+ )?tab)@!)]=]
local READER = { boxes = { { prompt = READER_PROMPT } }, reply = "^Model: ", dialog = [[^\(checked\) ]] }

---@param call f1.Invocation
---@param home string the folder with the user's settings
---@param folder string the name of the one in a project
---@return table[] layers the lowest first
function M.settings_layers(call, home, folder)
  local paths = { home .. "/settings.json", ("%s/%s/settings.json"):format(call.dir, folder) }
  return vim.tbl_map(invocation.settings, paths)
end

---@param call f1.Invocation
---@param layers table[]
---@return f1.Looks? looks that it has with a screen reader, if it uses one
function M.reader_looks(call, layers)
  local has_reader = invocation.has(call, { "--screen-reader" })
    or invocation.setting(layers, "ui", "accessibility", "screenReader") == true
  return has_reader and READER or nil
end

return M
