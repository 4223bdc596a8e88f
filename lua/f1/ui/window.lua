-- A session's view: the split or float that shows it. Each tab has one, which sessions take turns in.
local async = require("f1.core.async")
local layout = require("f1.ui.layout")
local windows = require("f1.editor.windows")

local M = {}

local OPTIONS = {
  number = false,
  relativenumber = false,
  signcolumn = "no",
  foldcolumn = "0",
  statuscolumn = "",
  colorcolumn = "",
  cursorline = false,
  list = false,
  spell = false,
  wrap = false,
  scrolloff = 0,
  sidescrolloff = 0,
}
-- Long enough for an agent to notice one size before the next.
local RESIZE_NOTICE_MS = 150

---@class f1.Window: f1.View
---@field buf integer
---@field typing boolean the user was last in terminal mode
---@field live? boolean the buffer is a running terminal
---@field private is_passing? boolean the user is not really in its window
---@field private title string
---@field private place? vim.fn.winsaveview.ret where the user had scrolled back to
local View = {}
View.__index = View

---@param win integer
---@return boolean
local function is_alone(win)
  return not windows.find(function(other)
    return other ~= win and not windows.is_float(other)
  end)
end

---@param win integer
local function close(win)
  if #vim.api.nvim_list_tabpages() == 1 and is_alone(win) then
    -- The last window can't close, so the buffer used last gets one of its own.
    local listed = vim.fn.getbufinfo({ buflisted = 1 })
    table.sort(listed, function(a, b)
      return a.lastused > b.lastused
    end)
    vim.w[win].f1_alone = true
    vim.api.nvim_open_win(
      listed[1] and listed[1].bufnr or vim.api.nvim_create_buf(true, false),
      true,
      { split = "left" }
    )
  end
  vim.api.nvim_win_close(win, true)
end

---`:edit` and pickers put a file in the current window, even when that is the agent's.
---@param win integer
local function evict(win)
  local own = vim.api.nvim_win_is_valid(win) and vim.w[win].f1_buf
  local guest = own and vim.api.nvim_win_get_buf(win)
  if not guest or vim.b[guest].f1_session then
    return
  elseif not vim.api.nvim_buf_is_valid(own) then
    vim.w[win].f1_buf = nil
    return
  end
  local view = vim.api.nvim_win_call(win, vim.fn.winsaveview)
  local bufhidden = vim.bo[guest].bufhidden
  vim.bo[guest].bufhidden = "hide"
  vim.api.nvim_win_set_buf(win, own)
  windows.enter_editing()
  vim.api.nvim_win_set_buf(0, guest)
  vim.fn.winrestview(view)
  vim.bo[guest].bufhidden = bufhidden
end

---@param buf integer
---@return f1.Window
function M.new(buf)
  local self = setmetatable({ buf = buf, typing = true, title = "" }, View)
  vim.api.nvim_create_autocmd("BufWinLeave", {
    buffer = buf,
    callback = function()
      self:on_leave()
    end,
  })
  return self
end

---Keeps the session's place and size while it is hidden, and its window its own.
---@package
function View:on_leave()
  local win = windows.of(self.buf)
  if not win then
    return
  end
  local place = vim.api.nvim_win_call(win, vim.fn.winsaveview)
  local scrolled_back = not self.typing and place.lnum < vim.api.nvim_buf_line_count(self.buf)
  self.place = scrolled_back and place or nil
  if vim.w[win].f1_buf and not (windows.is_float(win) or is_alone(win) or vim.w[win].f1_alone) then
    layout.remember(win)
  end
  vim.schedule(function()
    evict(win)
  end)
end

---@param title string
function View:set_title(title)
  self.title = title
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    vim.wo[win][0].winbar = " " .. title:gsub("%%", "%%%%") .. "%<"
  end
end

---Marks a window as the agent's, and gives it the options that a terminal needs.
---@private
---@param win integer
function View:set_options(win)
  vim.w[win].f1_buf = self.buf
  for name, value in pairs(OPTIONS) do
    vim.wo[win][0][name] = value
  end
  self:set_title(self.title)
end

---@param focus boolean
function View:show(focus)
  local win = windows.of(self.buf)
  if not win then
    win = windows.find(function(candidate)
      return vim.w[candidate].f1_buf
    end)
    if win then
      -- This enters the buffer for a moment, wherever the user is.
      self.is_passing = win ~= vim.api.nvim_get_current_win()
      local ok, err = pcall(vim.api.nvim_win_set_buf, win, self.buf)
      self.is_passing = false
      assert(ok, err)
    else
      win = vim.api.nvim_open_win(self.buf, false, layout.config())
      vim.wo[win][layout.fixed_option()] = true
    end
    self:set_options(win)
    vim.api.nvim_win_call(win, function()
      -- With its cursor on the last line, a terminal follows the output.
      vim.fn.winrestview(self.place or { lnum = vim.fn.line("$") })
    end)
  end
  if focus then
    vim.api.nvim_set_current_win(win)
  end
end

---Returns to terminal mode if the user was typing when they left.
function View:restore_mode()
  if self.typing and self.live and not self.is_passing and vim.api.nvim_get_current_buf() == self.buf then
    vim.cmd.startinsert()
  end
end

function View:go_to_input()
  self.typing, self.place = true, nil
  self:show(true)
  self:restore_mode()
end

function View:hide()
  local win = windows.of(self.buf)
  if win then
    close(win)
  end
end

---A terminal has the size of its largest window, seen or not, and Neovim has no other way to set it.
---@private
---@param size { width: integer?, height: integer? } what is left out stays as it is
---@param work fun(win: integer): any
---@return any
function View:with_hidden_window(size, work)
  local smallest = { width = 1, height = 2 } -- one row goes to the title
  local own = vim.fn.win_findbuf(self.buf)[1] and smallest or layout.config()
  local width, height = size.width or own.width or vim.o.columns, size.height or own.height or vim.o.lines - 2
  local place = { relative = "editor", row = 0, col = 0, width = width, height = height }
  local hidden = { hide = true, focusable = false, noautocmd = true, style = "minimal" }
  local win = vim.api.nvim_open_win(self.buf, false, vim.tbl_extend("error", place, hidden))
  local ok, result = pcall(work, win)
  if vim.api.nvim_win_is_valid(win) then
    if #vim.fn.win_findbuf(self.buf) > 1 then
      vim.api.nvim_win_set_config(win, smallest) -- in Neovim 0.11 closing it resizes nothing
    end
    vim.api.nvim_win_close(win, true)
  end
  return not ok and error(result, 0) or result
end

---@param work function
function View:in_window(work)
  local function run(win)
    self:set_options(win)
    vim.api.nvim_win_call(win, work)
    self:set_options(win) -- Neovim's defaults for terminals have just replaced some
  end
  local shown = vim.fn.win_findbuf(self.buf)[1]
  if shown then
    run(shown)
  else
    self:with_hidden_window({}, run)
  end
end

---@param rows integer
---@param wait fun(): any
---@return any
function View:with_rows(rows, wait)
  return self:with_hidden_window({ height = rows }, wait)
end

---Makes the agent draw its screen again, by resizing its terminal for a moment.
function View:redraw()
  local win = self.live and windows.of(self.buf)
  if win then
    async.run(self.with_hidden_window, self, { width = vim.api.nvim_win_get_width(win) + 1 }, function()
      async.sleep(RESIZE_NOTICE_MS)
    end)
  end
end

---Closes the session's windows in every tab, and wipes its buffer.
function View:destroy()
  for _, win in ipairs(vim.fn.win_findbuf(self.buf)) do
    pcall(close, win) -- wiping the buffer frees a window that won't close
  end
  if vim.api.nvim_buf_is_valid(self.buf) then
    vim.api.nvim_buf_delete(self.buf, { force = true })
  end
end

return M
