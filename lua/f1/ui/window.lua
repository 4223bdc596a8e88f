-- The split or float that shows a session. Each tab has one, which the sessions take turns in.
local config = require("f1.core.options")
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
local SPLITS = { left = "left", right = "right", top = "above", bottom = "below" }
local FLOAT_SIZE, SPLIT_SIZE = 0.85, 0.4

---@type table<string, integer> the size that the user last gave the split, by side
local sizes = {}

---@param side string
---@return boolean
local function is_vertical(side)
  return side == "left" or side == "right"
end

---@param size number a share, up to 1, or a number of cells
---@param whole integer
---@return integer
local function cells(size, whole)
  return math.max(1, math.min(math.floor(size <= 1 and size * whole or size), whole - 2))
end

---@return vim.api.keyset.win_config
function M.layout()
  local side, size = config.get().window.side, config.get().window.size
  local columns, lines = vim.o.columns, vim.o.lines - vim.o.cmdheight
  if side == "float" then
    local width, height = cells(size or FLOAT_SIZE, columns), cells(size or FLOAT_SIZE, lines)
    local row, col = (lines - height - 2) / 2, (columns - width - 2) / 2
    return { relative = "editor", width = width, height = height, row = row, col = col, border = "rounded" }
  end
  local extent = cells(sizes[side] or size or SPLIT_SIZE, is_vertical(side) and columns or lines)
  return { win = -1, split = SPLITS[side], [is_vertical(side) and "width" or "height"] = extent }
end

---@param win integer
---@return boolean
local function is_alone(win)
  return not windows.find(function(other)
    return other ~= win and not windows.is_float(other)
  end)
end

---@param session f1.Session
function M.draw_title(session)
  for _, win in ipairs(vim.fn.win_findbuf(session.buf)) do
    vim.wo[win][0].winbar = " " .. session:title():gsub("%%", "%%%%") .. "%<"
  end
end

---@param session f1.Session
---@param win integer
function M.dress(session, win)
  vim.w[win].f1_buf = session.buf
  for name, value in pairs(OPTIONS) do
    vim.wo[win][0][name] = value
  end
  M.draw_title(session)
end

---@param session f1.Session
---@param focus boolean
function M.show(session, focus)
  local win = windows.of(session.buf)
  if not win then
    win = windows.find(function(candidate)
      return vim.w[candidate].f1_buf
    end)
    if win then
      vim.api.nvim_win_set_buf(win, session.buf)
    else
      win = vim.api.nvim_open_win(session.buf, false, M.layout())
      vim.wo[win][is_vertical(config.get().window.side) and "winfixwidth" or "winfixheight"] = true
    end
    M.dress(session, win)
    vim.api.nvim_win_call(win, function()
      -- With its cursor on the last line, a terminal follows the output.
      vim.fn.winrestview(session.view or { lnum = vim.fn.line("$") })
    end)
  end
  if focus then
    vim.api.nvim_set_current_win(win)
  end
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

---@param session f1.Session
function M.hide(session)
  local win = windows.of(session.buf)
  if win then
    close(win)
  end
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

---Keeps the session's place and size while it is hidden, and its window its own.
---@param session f1.Session
function M.attach(session)
  vim.api.nvim_create_autocmd("BufWinLeave", {
    buffer = session.buf,
    callback = function()
      local win = windows.of(session.buf)
      if not win then
        return
      end
      local view = vim.api.nvim_win_call(win, vim.fn.winsaveview)
      local scrolled_back = not session.typing and view.lnum < vim.api.nvim_buf_line_count(session.buf)
      session.view = scrolled_back and view or nil
      local side = config.get().window.side
      if vim.w[win].f1_buf and not (windows.is_float(win) or is_alone(win) or vim.w[win].f1_alone) then
        sizes[side] = is_vertical(side) and vim.api.nvim_win_get_width(win) or vim.api.nvim_win_get_height(win)
      end
      vim.schedule(function()
        evict(win)
      end)
    end,
  })
end

---Closes the session's windows in every tab, and wipes its buffer.
---@param session f1.Session
function M.destroy(session)
  for _, win in ipairs(vim.fn.win_findbuf(session.buf)) do
    pcall(close, win) -- wiping the buffer frees a window that won't close
  end
  if vim.api.nvim_buf_is_valid(session.buf) then
    vim.api.nvim_buf_delete(session.buf, { force = true })
  end
end

return M
