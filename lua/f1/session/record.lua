-- What is known of a session as plain data: enough to show it, review it and continue it.
local M = {}

---@class f1.Record
---@field id string unique among all Neovims
---@field agent string
---@field name string
---@field root string the project, or the session's worktree
---@field dir string the folder that the agent runs in
---@field mode f1.Mode
---@field args string[] what the user gave the CLI
---@field conversation? string the CLI's own id for it
---@field request? string the first thing that the user asked
---@field review? any where its review starts from
---@field worktree? { name: string, home: string } `home` is the user's own checkout
---@field kept? string the scratch folder of an agent that runs in tmux
---@field used? number when it was last saved, in seconds since 1970

local REQUEST_CHARS = 200

---How the ids of one project's records begin, so that they can be listed without reading the others.
---@param home string
---@return string
function M.prefix(home)
  -- It need only rule most others out, and the first `sha256()` in a Neovim takes 3 ms.
  return vim.text.hexencode(("////" .. home):sub(-4)):lower()
end

---The project that the user knows the session by.
---@param record { root: string, worktree: { home: string }? }
---@return string
function M.home(record)
  return record.worktree and record.worktree.home or record.root
end

---@param fields table all but the id
---@return f1.Record
function M.new(fields)
  local id = M.prefix(M.home(fields)) .. vim.text.hexencode(assert(vim.uv.random(6))):lower()
  return vim.tbl_extend("force", fields, { id = id })
end

---The part of a prompt that a record keeps.
---@param prompt string
---@return string
function M.request(prompt)
  return vim.fn.strcharpart(vim.trim(prompt:sub(1, 4 * REQUEST_CHARS)), 0, REQUEST_CHARS)
end

return M
