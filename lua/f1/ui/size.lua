-- The size of an agent's terminal. It is that of its largest window, whether or not that can be seen.
local async = require("f1.core.async")
local sessions = require("f1.session")
local window = require("f1.ui.window")
local windows = require("f1.editor.windows")

local M = {}

-- Long enough for an agent to notice a size before the next.
local NOTICE_MS = 150
-- One row goes to the title.
local SMALLEST = { width = 1, height = 2 }

---@alias f1.Size { width: integer?, height: integer? } what is left out is that of the session's window

---@param session f1.Session
---@param size f1.Size
---@return integer win
local function open_unseen(session, size)
  local shown = vim.fn.win_findbuf(session.buf)[1]
  local own = shown and SMALLEST or window.layout()
  local width, height = size.width or own.width or vim.o.columns, size.height or own.height or vim.o.lines - 2
  local place = { relative = "editor", row = 0, col = 0, width = width, height = height }
  local unseen = { hide = true, focusable = false, noautocmd = true, style = "minimal" }
  return vim.api.nvim_open_win(session.buf, false, vim.tbl_extend("error", place, unseen))
end

---Runs `start` in a window that shows the session, since a terminal takes its size from one.
---@param session f1.Session
---@param start function
function M.inside_window(session, start)
  local shown = vim.fn.win_findbuf(session.buf)[1]
  local win = shown or open_unseen(session, {})
  window.dress(session, win)
  local ok, err = pcall(vim.api.nvim_win_call, win, start)
  if shown then
    window.dress(session, win) -- Neovim's defaults for terminals have just replaced some
  else
    vim.api.nvim_win_close(win, true)
  end
  if not ok then
    error(err, 0)
  end
end

---Makes the terminal at least this large, until `wait` returns.
---@generic T
---@param session f1.Session
---@param size f1.Size
---@param wait fun(): T
---@return T
function M.at_least(session, size, wait)
  local win = open_unseen(session, size)
  local result = wait()
  if vim.api.nvim_win_is_valid(win) then
    if #vim.fn.win_findbuf(session.buf) > 1 then
      vim.api.nvim_win_set_config(win, SMALLEST) -- in Neovim 0.11 closing it resizes nothing
    end
    vim.api.nvim_win_close(win, true)
  end
  return result
end

---When the tab line goes, Neovim shrinks and regrows a terminal in one step. That moves the cursor
---by a row behind the agent's back, and it then draws beside its input box. A resize makes it redraw.
local function redraw_after_tab_line()
  if vim.fn.tabpagenr("$") > 1 or vim.o.showtabline ~= 1 then
    return
  end
  for _, session in ipairs(sessions.all()) do
    local win = session.terminal and not session.ended and windows.of(session.buf)
    if win then
      async.run(M.at_least, session, { width = vim.api.nvim_win_get_width(win) + 1 }, function()
        async.sleep(NOTICE_MS)
      end)
    end
  end
end

vim.api.nvim_create_autocmd("TabClosed", {
  group = vim.api.nvim_create_augroup("f1.size", {}),
  callback = vim.schedule_wrap(redraw_after_tab_line),
})

return M
