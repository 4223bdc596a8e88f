-- The way into a project's history of changes, which the library keeps and all Neovims share.
local async = require("f1.core.async")
local core = require("f1.core")
local project = require("f1.core.project")

local M = {}

---Everybody's changes since these sessions began, one session's, or those of its last turn.
---@alias f1.Scope { project: string[] }|{ session: string }|{ turn: string }

---One thing that can be rejected. `Entry` in src/review/entries.rs describes the fields.
---@class f1.Entry
---@field path string from the root
---@field from? string
---@field line integer
---@field last? integer
---@field what string
---@field added integer
---@field removed integer
---@field text string
---@field who string
---@field sessions string[]
---@field shown "diff"|"link"|"plain"
---@field key string

---@class f1.Entries
---@field count fun(self: f1.Entries): integer
---@field page fun(self: f1.Entries, first: integer, count: integer): f1.Entry[]

---@class f1.Project
---@field library? userdata it must live as long as Neovim, or this Neovim's turns count as cut short
---@field asked integer how many calls have joined the queue
---@field served integer
---@field moved f1.Signal

---@type table<string, f1.Project> by root
local projects = {}

---The folder is the journal's, so that Neovims with different configurations share it too.
---@return string
function M.dir()
  return project.journal_dir()
end

---@param root string
---@return f1.Project
local function state_of(root)
  projects[root] = projects[root] or { asked = 0, served = 0, moved = async.signal() }
  return projects[root]
end

---Calls a method of the library's `Review`, at once.
---@param root string
---@param method string
---@return any
function M.call(root, method, ...)
  local state = state_of(root)
  if project.off_limits(root) then
    error(("There is nothing to review: %s."):format(project.off_limits(root)), 0)
  elseif not state.library then
    local opened = core.await(core.lib().open_review(M.dir(), root))
    state.library = state.library or opened
  end
  return core.await(state.library[method](state.library, ...))
end

---Runs `work` after all that was given here before it, since who made a change follows from the order.
---@param root string
---@param work function
---@return any
function M.in_order(root, work)
  local state = state_of(root)
  local place = state.asked
  state.asked = place + 1
  while state.served < place do
    state.moved:wait()
  end
  local ok, result = pcall(work)
  state.served = place + 1
  vim.schedule(function()
    state.moved:fire()
  end)
  if not ok then
    error(result, 0)
  end
  return result
end

---Like `call`, but in order.
---@param root string
---@param method string
---@return any
function M.queue(root, method, ...)
  local arguments = vim.F.pack_len(...)
  return M.in_order(root, function()
    return M.call(root, method, vim.F.unpack_len(arguments))
  end)
end

---@param count integer
---@param noun string
---@return string
function M.counted(count, noun)
  return ("%d %s%s"):format(count, noun, count == 1 and "" or "s")
end

return M
