-- Restores the projects that a killed Neovim left F1's files in, and takes out lines that came back.
local agents = require("f1.agents")
local async = require("f1.core.async")
local block = require("f1.editor.block")
local core = require("f1.core")
local notify = require("f1.core.notify")
local project = require("f1.core.project")

local M = {}

---@class f1.Cleanup
---@field root string
---@field paths string[]
---@field notices string[]

---@param cleanup f1.Cleanup
function M.report(cleanup)
  notify.each(cleanup.notices)
  if #cleanup.paths > 0 then
    notify.info("Restored %s after a launch that didn't finish.", cleanup.root)
    block.take_out_all()
  end
end

---@param state_dir string
---@return boolean any there was something to restore, or to say
local function recover(state_dir)
  local cleanups = core.await(core.lib().recover(state_dir))
  vim.iter(cleanups):each(M.report)
  return #cleanups > 0
end

---Version 0.1 kept its journals in the state folder of each $NVIM_APPNAME.
---@return boolean any
function M.recover_older()
  return core.dir("state") ~= project.journal_dir() and recover(core.dir("state"))
end

---Takes out F1's lines that `git stash pop` or an undo has brought back.
---@param root string
---@param committed_too? boolean
---@return boolean any
function M.sweep(root, committed_too)
  if project.off_limits(root) then
    return false
  end
  local cleanup =
    core.await(core.lib().sweep(project.journal_dir(), root, agents.instruction_files(), committed_too or false))
  notify.each(cleanup.notices)
  for _, path in ipairs(cleanup.paths) do
    notify.info("Took the lines of an earlier launch out of %s.", project.relative(root, path))
  end
  block.take_out_all()
  return #cleanup.paths + #cleanup.notices > 0
end

---@param asked boolean by `:F1 clean`
---@return boolean any
local function restore(asked)
  local dirs = { project.root(), project.current_dir() }
  local any = M.recover_older()
  any = recover(project.journal_dir()) or any
  for _, dir in
    ipairs(vim.fn.uniq(dirs) --[[@as string[] ]])
  do
    any = vim.uv.fs_stat(dir) ~= nil and M.sweep(dir, asked) or any
  end
  return any
end

---@return boolean any there was something to restore, or to say
function M.now()
  local any = restore(true)
  return block.take_out_strays() or any
end

---Every use of F1 calls this. It waits its turn, so that it delays nothing that the user asked for.
function M.soon()
  vim.schedule(function()
    if core.load() then
      async.run(restore, false)
    end
  end)
end

return M
