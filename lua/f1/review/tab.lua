-- The review's own tab, where each file stands beside its earlier self. Closing it gives the user their
-- layout back.
local async = require("f1.core.async")
local buffers = require("f1.review.buffers")
local comments = require("f1.review.comments")
local history = require("f1.review.history")
local reload = require("f1.editor.reload")
local saving = require("f1.review.saving")

local M = {}

---@class f1.ReviewTab
---@field review f1.Review
---@field on_saved function
---@field file_win integer
---@field earlier_win? integer
---@field shows integer how often a file was to be shown, so that an older showing can stop
---@field width? integer of the two windows together

---@type f1.ReviewTab?
local tab
---@type string?
local users_switchbuf

---@param win integer?
---@return boolean
local function is_open(win)
  return win ~= nil and vim.api.nvim_win_is_valid(win)
end

---@return boolean
function M.is_open()
  return tab ~= nil and is_open(tab.file_win)
end

---@return boolean
function M.is_current()
  return tab ~= nil and M.is_open() and vim.api.nvim_win_get_tabpage(tab.file_win) == vim.api.nvim_get_current_tabpage()
end

---A window that opens in the tab, such as an agent's, takes its room from the file alone.
---@param current f1.ReviewTab
local function balance(current)
  if is_open(current.earlier_win) and is_open(current.file_win) then
    local width = vim.api.nvim_win_get_width(current.earlier_win) + vim.api.nvim_win_get_width(current.file_win)
    if width ~= current.width then
      current.width = width
      vim.api.nvim_win_set_width(current.earlier_win, math.floor(width / 2))
    end
  end
end

---Some values of 'switchbuf' send the list's jumps to another tab or window, away from the diff. The
---option is global, so such a value is set aside while the cursor is in the review.
---@param is_inside boolean
local function keep_jumps_inside(is_inside)
  if is_inside and not users_switchbuf and (vim.o.switchbuf:find("tab") or vim.o.switchbuf:find("split")) then
    users_switchbuf, vim.o.switchbuf = vim.o.switchbuf, "uselast"
  elseif not is_inside and users_switchbuf then
    vim.o.switchbuf, users_switchbuf = users_switchbuf, nil
  end
end

---@param current f1.ReviewTab
---@param shown? f1.Shown
local function set_earlier(current, shown)
  local buf = vim.api.nvim_win_get_buf(current.file_win)
  local old = is_open(current.earlier_win) and vim.api.nvim_win_get_buf(current.earlier_win)
  local name = shown and "f1://earlier/" .. shown.path
  if shown and old and vim.fn.bufname(old) == name and vim.wo[current.file_win].diff then
    if vim.deep_equal(vim.api.nvim_buf_get_lines(old, 0, -1, false), shown.earlier) then
      return
    end
  end
  local has_cursor = vim.api.nvim_get_current_win() == current.earlier_win
  vim.api.nvim_win_call(current.file_win, function()
    vim.cmd("diffoff!")
  end)
  if old then
    vim.api.nvim_win_close(current.earlier_win, true)
  end
  if not shown or not name then
    return
  end

  local earlier = vim.api.nvim_create_buf(false, true)
  vim.bo[earlier].modeline = false
  if #shown.earlier > 0 then
    vim.api.nvim_buf_set_lines(earlier, 0, -1, false, shown.earlier)
  end
  vim.bo[earlier].bufhidden, vim.bo[earlier].modifiable = "wipe", false
  vim.bo[earlier].filetype = vim.bo[buf].filetype
  vim.b[earlier].f1_root = shown.root
  vim.api.nvim_buf_set_name(earlier, name)
  current.earlier_win = vim.api.nvim_open_win(earlier, has_cursor, { split = "left", win = current.file_win })
  for _, win in ipairs({ current.earlier_win, current.file_win }) do
    vim.api.nvim_win_call(win, vim.cmd.diffthis)
  end
  vim.wo[current.earlier_win].winfixbuf = true
  current.width = nil
  balance(current)
end

---Puts the earlier self of the file that the tab shows beside it.
---@param is_fresh? boolean its buffer has just been read or written
function M.show(is_fresh)
  local current = tab
  if not current or not is_open(current.file_win) then
    return
  end
  current.shows = current.shows + 1
  local show, review, buf = current.shows, current.review, vim.api.nvim_win_get_buf(current.file_win)
  local function is_outdated()
    return current.shows ~= show or not is_open(current.file_win) or vim.api.nvim_win_get_buf(current.file_win) ~= buf
  end
  local path = buffers.path_of(review.root, buf)
  local sides = path and history.call(review.root, "sides", review.scope, path)
  -- Lines that the buffer has yet to read would count as taken back. A reading shows the file again.
  if not (is_fresh or is_outdated() or vim.bo[buf].modified) then
    if sides and sides.now == "" and vim.api.nvim_buf_get_offset(buf, 1) > 1 then
      buffers.reread(buf) -- Neovim keeps the text of a deleted file
    end
    reload.now()
  end
  if is_outdated() then
    return
  elseif not (vim.bo[buf].modified and saving.shown[buf]) then
    saving.detach(buf)
    if path and sides then
      local earlier = buffers.decode(sides.earlier, saving.earlier_options(buf, sides))
      local fields = { root = review.root, scope = review.scope, path = path, sides = sides, earlier = earlier }
      saving.attach(buf, vim.tbl_extend("error", fields, { on_saved = current.on_saved }))
    end
  end
  set_earlier(current, saving.shown[buf])
  if #comments.load(review.root) > 0 then
    comments.draw(review.root)
  end
end

---Shows an entry of the list in the file's window, wherever the cursor is.
---@param number? integer the current one, unless given
function M.go_to_entry(number)
  if not tab or not M.is_current() then
    return
  end
  local win = vim.api.nvim_get_current_win()
  vim.api.nvim_set_current_win(tab.file_win)
  vim.cmd("silent! cc " .. (number or ""))
  if is_open(win) and win ~= tab.earlier_win then
    vim.api.nvim_set_current_win(win)
  end
end

---The file's buffer and lines that the cursor or `range` means, from either side of the diff.
---@param range? [integer, integer]
---@return integer buf
---@return integer first
---@return integer last
function M.place(range)
  local first, last = unpack(range or { vim.fn.line("."), vim.fn.line(".") })
  if not (tab and M.is_current() and vim.api.nvim_get_current_win() == tab.earlier_win) then
    return vim.api.nvim_get_current_buf(), first, last
  end
  local buf = vim.api.nvim_win_get_buf(tab.file_win)
  local earlier, lines = vim.api.nvim_buf_get_lines(0, 0, -1, false), vim.api.nvim_buf_get_lines(buf, 0, -1, false)
  local places = saving.origins(lines, earlier)
  local function across(line)
    local above = line
    while above > 0 and not places[above] do
      above = above - 1
    end
    return math.min((places[above] or 0) + (above < line and 1 or 0), #lines)
  end
  return buf, across(first), across(last)
end

function M.close()
  local page = tab and M.is_open() and vim.api.nvim_win_get_tabpage(tab.file_win)
  if page then
    vim.api.nvim_win_call(vim.api.nvim_tabpage_get_win(page), function()
      vim.cmd("diffoff!")
    end)
    pcall(vim.cmd.tabclose, vim.api.nvim_tabpage_get_number(page)) -- it may be the last
  end
  tab = nil
end

---@param review f1.Review its list is the current one
---@param on_saved function called when a change has been taken back with `do`
function M.open(review, on_saved)
  M.close()
  vim.cmd.tabnew()
  vim.bo.bufhidden = "wipe"
  vim.cmd.tcd(vim.fn.fnameescape(review.root))
  local current = { review = review, on_saved = on_saved, file_win = vim.api.nvim_get_current_win(), shows = 0 }
  tab = current

  local group = vim.api.nvim_create_augroup("f1.review.tab", {})
  local function on(events, callback, pattern)
    vim.api.nvim_create_autocmd(events, { group = group, pattern = pattern, callback = callback })
  end
  local fresh_buf
  on({ "BufWinEnter", "BufReadPost", "BufNewFile", "BufWritePost" }, function(event)
    if tab == current and is_open(current.file_win) and vim.api.nvim_win_get_buf(current.file_win) == event.buf then
      -- One jump fires several of these, and only the last is to show the file.
      local show = current.shows + 1
      current.shows, fresh_buf = show, event.event ~= "BufWinEnter" and event.buf or fresh_buf
      vim.schedule(function()
        if current.shows == show then
          local is_fresh = fresh_buf == event.buf
          fresh_buf = nil
          async.run(M.show, is_fresh)
        end
      end)
    end
  end)
  on({ "WinResized", "VimResized" }, function()
    balance(current)
  end)
  on("TabEnter", function()
    keep_jumps_inside(M.is_current())
  end)
  on("WinClosed", function()
    keep_jumps_inside(false)
    for buf in pairs(saving.shown) do
      if not vim.bo[buf].modified then
        saving.detach(buf)
      end
    end
  end, tostring(current.file_win))
  keep_jumps_inside(true)
  vim.cmd("botright copen")
  vim.api.nvim_set_current_win(current.file_win)
  M.go_to_entry()
end

return M
