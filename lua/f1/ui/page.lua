-- A read-only buffer of F1's text in a split of its own, as the map and the last brief have.
local windows = require("f1.editor.windows")

local M = {}

---Shows `lines` and goes there. A page of that name that is open already is used again.
---@param name string
---@param lines string[]
---@param title string
---@return integer buf
---@return integer win
function M.open(name, lines, title)
  local buf = vim.fn.bufadd(name)
  vim.bo[buf].buftype, vim.bo[buf].bufhidden, vim.bo[buf].swapfile = "nofile", "wipe", false
  vim.bo[buf].modeline, vim.bo[buf].modifiable = false, true
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, lines)
  vim.bo[buf].modifiable = false

  local win = windows.of(buf)
  if not win then
    windows.enter_editing()
    win = vim.api.nvim_open_win(buf, false, { split = "above" })
  end
  vim.api.nvim_set_current_win(win)
  vim.wo[win][0].winbar = " " .. title
  vim.keymap.set("n", "q", "<C-w>q", { buffer = buf, desc = "Close this page" })
  return buf, win
end

return M
