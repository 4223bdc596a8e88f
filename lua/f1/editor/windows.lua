-- Finds the windows that are for the user's files, and opens files in them.
local options = require("f1.core.options")

local M = {}

---@param win integer
---@return boolean
function M.is_float(win)
  return vim.api.nvim_win_get_config(win).relative ~= ""
end

---@param test fun(win: integer): any
---@return integer? win in this tab
function M.find(test)
  return vim.iter(vim.api.nvim_tabpage_list_wins(0)):find(test)
end

---@param buf integer
---@return integer? win that shows `buf` in this tab
function M.of(buf)
  return M.find(function(win)
    return vim.api.nvim_win_get_buf(win) == buf and not vim.api.nvim_win_get_config(win).hide
  end)
end

---A window for files, the one last used if possible.
---@return integer? win
function M.editing()
  local function for_files(win)
    return win ~= 0
      and not M.is_float(win)
      and not vim.w[win].f1_buf
      and not vim.wo[win].winfixbuf
      and vim.bo[vim.api.nvim_win_get_buf(win)].buftype == ""
  end
  local recent = { vim.api.nvim_get_current_win(), vim.fn.win_getid(vim.fn.winnr("#")) }
  return vim.iter(recent):find(for_files) or M.find(for_files)
end

---Goes to a window for files, and makes one if there is none.
function M.enter_editing()
  local from, win = vim.api.nvim_get_current_win(), M.editing()
  if win then
    vim.api.nvim_set_current_win(win)
  else
    vim.cmd(options.get().window.side == "left" and "botright vnew" or "topleft vnew")
    vim.bo.bufhidden = "wipe"
  end
  if from ~= win and vim.w[from].f1_buf and M.is_float(from) then
    vim.api.nvim_win_close(from, true) -- it would cover the file
  end
end

---Opens a file in a window for files.
---@param path string
---@param line? integer
---@param column? integer 1-based
function M.edit(path, line, column)
  M.enter_editing()
  local buf = vim.fn.bufadd(path)
  vim.bo[buf].buflisted = true
  vim.cmd("hide buffer " .. buf)
  if line then
    vim.fn.cursor(line, column or 1)
  end
end

return M
