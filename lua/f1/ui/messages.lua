-- Shows F1's messages at the top of the agent's window while the cursor is there.
--
-- In a terminal "-- TERMINAL --" replaces a message at once, and a long one stops the editor at a
-- hit-enter prompt. These stay until the user presses Enter or leaves.
local M = {}

local MAX_ROWS = 10
local NAMESPACE = vim.api.nvim_create_namespace("f1.messages")
local HIGHLIGHTS = { [vim.log.levels.WARN] = "WarningMsg", [vim.log.levels.ERROR] = "ErrorMsg" }

---@type integer?
local float

local function dismiss()
  if float and vim.api.nvim_win_is_valid(float) then
    vim.api.nvim_win_close(float, true)
  end
  float = nil
  vim.on_key(nil, NAMESPACE)
end

---@return integer win over the current one
local function open()
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].bufhidden = "wipe"
  local win = vim.api.nvim_open_win(buf, false, {
    relative = "win",
    row = 0,
    col = 0,
    width = vim.api.nvim_win_get_width(0),
    height = 1,
    style = "minimal",
    border = "none",
    focusable = false,
    noautocmd = true,
    zindex = 60, -- above the agent's own float
  })
  vim.wo[win].wrap, vim.wo[win].winbar = true, ""
  vim.api.nvim_create_autocmd({ "TermLeave", "BufLeave", "WinLeave" }, {
    group = vim.api.nvim_create_augroup("f1.messages", {}),
    once = true,
    callback = dismiss,
  })
  vim.on_key(function(key)
    if key == "\r" then
      vim.schedule(dismiss)
    end
  end, NAMESPACE)
  return win
end

---@param text string
---@param level integer
---@return boolean shown false unless the cursor is in an agent's window
function M.show(text, level)
  if not vim.b.f1_session then
    return false
  end
  local is_new = not (float and vim.api.nvim_win_is_valid(float))
  local win = is_new and open() or float --[[@as integer]]
  float = win
  local buf, lines = vim.api.nvim_win_get_buf(win), vim.split(text, "\n")
  vim.api.nvim_buf_set_lines(buf, is_new and 0 or -1, -1, false, lines)
  local count = vim.api.nvim_buf_line_count(buf)
  vim.api.nvim_buf_set_extmark(buf, NAMESPACE, count - #lines, 0, { end_row = count, hl_group = HIGHLIGHTS[level] })
  -- The input box is at the bottom, and must stay in view.
  local room = math.max(1, math.min(MAX_ROWS, math.floor(vim.api.nvim_win_get_height(0) / 2)))
  vim.api.nvim_win_set_height(win, math.min(vim.api.nvim_win_text_height(win, {}).all, room))
  vim.api.nvim_win_set_cursor(win, { count, 0 })
  return true
end

return M
