-- Where the user is, and what they have selected. It is taken at once, since starting an agent moves
-- the cursor.
local explorers = require("f1.editor.explorers")
local quoting = require("f1.editor.quoting")
local windows = require("f1.editor.windows")

local M = {}

local BLOCKWISE = "\22"

---@class f1.Place
---@field buf integer
---@field line integer the cursor's
---@field column integer the cursor's, from 0
---@field first? integer of the selection
---@field last? integer
---@field selected? string[] the selection, when it isn't whole lines
---@field paths? string[] in a file explorer: the marked files, else those selected or under the cursor

---@class f1.Range
---@field [1] integer
---@field [2] integer
---@field count? integer how many line numbers the command was given

---@return integer first
---@return integer last of the last selection, with the closed folds that it touches
local function selected_lines()
  local first, last = vim.fn.line("'<"), vim.fn.line("'>")
  return vim.fn.foldclosed(first) > 0 and vim.fn.foldclosed(first) or first, math.max(last, vim.fn.foldclosedend(last))
end

---A command isn't told whether its range was `'<,'>`, or numbers that happen to be the same lines.
---@param range f1.Range
---@return boolean
local function is_selection(range)
  local first, last = selected_lines()
  if range.count == 1 or range[1] ~= first or range[2] ~= last then
    return false
  elseif vim.g.f1_cmdline then
    return vim.g.f1_cmdline:find("'<", 1, true) ~= nil or vim.g.f1_cmdline:find("^[%s:]*%*") ~= nil
  end
  -- A script gave the range. The cursor is in a selection that has just ended.
  return vim.fn.line(".") >= first and vim.fn.line(".") <= last
end

---Only a real yank gets `$`, 'selection', 'virtualedit' and folds right. It leaves no trace.
---@return string[]
local function yank_selection()
  local view, marks = vim.fn.winsaveview(), { vim.fn.getpos("'["), vim.fn.getpos("']") }
  local saved, unnamed = vim.fn.getreginfo("z"), vim.fn.getreginfo('"').points_to
  vim.cmd('silent noautocmd keepjumps normal! gv"zy')
  local lines = vim.fn.getreg("z", 1, true) --[[@as string[] ]]
  vim.fn.setreg("z", saved.regcontents and saved or {})
  if unnamed and unnamed ~= '"' then
    vim.fn.setreg('"', { points_to = unnamed })
  end
  vim.fn.setpos("'[", marks[1])
  vim.fn.setpos("']", marks[2])
  vim.fn.winrestview(view)
  -- In a list from Vimscript, a newline stands for a NUL.
  return vim.tbl_map(function(line)
    return (line:gsub("\n", "\0"))
  end, lines)
end

---@param place f1.Place
---@return string[]? lines nil if the selection is whole lines
local function partial_selection(place)
  if vim.fn.visualmode() == "V" then
    return nil
  end
  quoting.check_lines(place.buf, place.first + 1, place.last - 1)
  local lines = yank_selection()
  if #lines > place.last - place.first + 1 then
    table.remove(lines) -- The selection took in the last line's end.
  end
  return not vim.deep_equal(lines, vim.api.nvim_buf_get_lines(0, place.first - 1, place.last, false)) and lines or nil
end

---@param range? f1.Range
---@return f1.Place
function M.capture(range)
  -- A mapping to <Cmd> leaves Visual mode on, and gives no range.
  local is_visual = vim.fn.mode():find("^[vVsS\19" .. BLOCKWISE .. "]") ~= nil
  if is_visual then
    vim.cmd("normal! \27")
    range = range or { selected_lines() }
  end
  local win = not range and vim.b.f1_root and windows.editing() or 0
  local line, column = unpack(vim.api.nvim_win_get_cursor(win))
  local place = { buf = vim.api.nvim_win_get_buf(win), line = line, column = column }
  place.paths = vim.api.nvim_win_call(win, function()
    return explorers.paths(range)
  end)
  if range and not place.paths then
    place.first, place.last = range[1], range[2]
    local selected = is_visual and vim.deep_equal({ range[1], range[2] }, { selected_lines() }) or is_selection(range)
    place.selected = selected and partial_selection(place) or nil
  end
  return place
end

return M
