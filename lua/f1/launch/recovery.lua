-- Restores the projects that a killed Neovim left F1's files in.
local async = require("f1.core.async")
local block = require("f1.editor.block")
local core = require("f1.core")
local notify = require("f1.core.notify")

local M = {}

---@param cleanup f1.Cleanup
function M.report(cleanup)
  notify.each(cleanup.notices)
  if #cleanup.paths > 0 then
    notify.info("Restored %s after a launch that didn't finish.", cleanup.root)
    block.take_out_all()
  end
end

---@return boolean any there was something to restore, or to say
function M.now()
  local cleanups = core.await(core.lib().recover(core.dir("state")))
  vim.iter(cleanups):each(M.report)
  return #cleanups > 0
end

---Every use of F1 calls this. It waits its turn, so that it delays nothing that the user asked for.
function M.soon()
  vim.schedule(function()
    if core.load() then
      async.run(M.now)
    end
  end)
end

return M
