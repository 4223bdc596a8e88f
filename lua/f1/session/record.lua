-- What is known of a session as plain data: enough to show it, review it and continue it.
local M = {}

---@class f1.Record
---@field id string unique among all Neovims
---@field agent string
---@field name string
---@field root string the project
---@field dir string the folder that the agent runs in
---@field mode f1.Mode
---@field args string[] what the user gave the CLI
---@field conversation? string the CLI's own id for it
---@field request? string the first thing that the user asked
---@field review? any where its review starts from

---@param fields { agent: string, name: string, root: string, dir: string, mode: f1.Mode, args: string[] }
---@return f1.Record
function M.new(fields)
  return vim.tbl_extend("error", fields, { id = vim.text.hexencode(assert(vim.uv.random(8))):lower() })
end

return M
