-- The review's quickfix list.
local async = require("f1.core.async")
local buffers = require("f1.review.buffers")
local history = require("f1.review.history")

local M = {}

-- Neovim makes a buffer for each file in the list, which takes longer with each one that there is.
local MAX_ENTRIES = 10000
local PAGE = 20
local HOLD_MS = 4

---What is being reviewed.
---@class f1.Review
---@field root string
---@field scope f1.Scope
---@field ours string[] the ids of this Neovim's sessions in the project
---@field about? string whose changes they are, unless everybody's
---@field entries? f1.Entry[] those in the list
---@field offset? integer the lines in the list before them
---@field list? integer the quickfix list's id
---@field fills? integer how often the list has been filled, so that an older filling can stop

---@param entry f1.Entry
---@return string
local function describe(entry)
  local size = entry.added + entry.removed > 0 and ("+%d -%d"):format(entry.added, entry.removed) or ""
  local change = vim.trim(entry.what .. " " .. size)
  return vim.trim(("[%s] %s  %s"):format(entry.who, change, entry.text))
end

---@param review f1.Review
---@param entry f1.Entry
---@return vim.quickfix.entry
local function item_of(review, entry)
  local name, stands_in = buffers.name_for(review.root, entry)
  return {
    filename = name,
    module = stands_in and entry.path or nil,
    lnum = entry.line,
    text = describe(entry),
    user_data = { f1_review = { path = entry.path, key = entry.key } },
  }
end

---Finds the list's current entry among the new ones.
---@param old f1.Entry[]
---@param index integer in `old`
---@param new f1.Entry[]
---@return integer index of that entry, or if it is gone of the one before it, which may be 0
---@return boolean is_gone
local function follow(old, index, new)
  local places, known, current = {}, {}, old[index]
  for _, entry in ipairs(old) do
    known[entry.key] = true
  end
  for place, entry in ipairs(new) do
    places[entry.key] = place
    -- A hunk that has been edited has a new key.
    if current and not known[entry.key] and entry.path == current.path and entry.line == current.line then
      places[current.key] = places[current.key] or place
    end
  end
  for before = math.min(index, #old), 1, -1 do
    if places[old[before].key] then
      return places[old[before].key], before < index
    end
  end
  return 0, true
end

---Calls `work` for each page of `count` entries, and lets the editor breathe in between.
---@param review f1.Review
---@param count integer
---@param work fun(first: integer)
---@return boolean finished false if a later filling has taken over
local function by_pages(review, count, work)
  local fill, held_since = review.fills, async.now()
  for first = 1, count, PAGE do
    work(first)
    if async.now() - held_since > HOLD_MS and first + PAGE <= count then
      async.sleep(1)
      held_since = async.now()
    end
    if review.fills ~= fill then
      return false
    end
  end
  return true
end

---Fills the list as of the last snapshot, and keeps the user's place in it. If the current entry has
---gone, `:cnext` leads to the one that followed it.
---@param review f1.Review
---@param moves_on? boolean that one is to be the current entry instead
---@return integer? count nil if a later call has taken over
---@return boolean? is_gone the entry that was current
function M.fill(review, moves_on)
  local fill = (review.fills or 0) + 1
  review.fills = fill
  ---@type f1.Entries
  local found = history.call(review.root, "list", review.scope, review.ours)
  local count, entries = math.min(found:count(), MAX_ENTRIES), {}
  local is_latest = review.fills == fill
    and by_pages(review, count, function(first)
      vim.list_extend(entries, found:page(first, PAGE))
    end)
  if not is_latest or (count == 0 and not review.list) then
    return is_latest and 0 or nil
  elseif not review.list then
    vim.fn.setqflist({}, " ")
    review.list = vim.fn.getqflist({ id = 0 }).id
  end

  local before = vim.fn.getqflist({ id = review.list, idx = 0, winid = 0 })
  local win = review.list == vim.fn.getqflist({ id = 0 }).id and before.winid ~= 0 and before.winid
  local cursor = win and vim.api.nvim_win_get_cursor(win)[1] - (review.offset or 0)
  local index, is_gone = follow(review.entries or {}, before.idx - (review.offset or 0), entries)
  if is_gone and (moves_on or #(review.entries or {}) == 0) then
    index = math.min(index + 1, count)
  end
  -- A list has no place before its first entry, so a line is put there for it.
  review.entries, review.offset = entries, (index == 0 and count > 0) and 1 or 0
  local title = review.about and "F1 review: " .. review.about or "F1 review"
  title = count < found:count() and ("%s (the first %d of %d)"):format(title, count, found:count()) or title
  local head = review.offset == 1 and { { text = "(That change is gone.)", valid = false } } or {}
  vim.fn.setqflist({}, "r", { id = review.list, items = head, title = title })
  is_latest = by_pages(review, count, function(first)
    local items = vim.tbl_map(function(entry)
      return item_of(review, entry)
    end, vim.list_slice(entries, first, first + PAGE - 1))
    vim.fn.setqflist({}, "a", { id = review.list, items = items })
  end)
  if is_latest and count > 0 then
    vim.fn.setqflist({}, "a", { id = review.list, idx = index + review.offset })
    if win and cursor and vim.api.nvim_win_is_valid(win) then
      pcall(vim.api.nvim_win_set_cursor, win, { math.min(cursor, count) + review.offset, 0 })
    end
  end
  return is_latest and count or nil, is_gone
end

---@param review f1.Review
---@param path string? from the root
---@return boolean
function M.has_file(review, path)
  return vim.iter(review.entries or {}):any(function(entry)
    return entry.path == path
  end)
end

---The changes on these lines of the quickfix window, which may show a filtered copy of the list.
---@param first integer
---@param last integer
---@return { path: string, key: string }[]
function M.chosen(first, last)
  local chosen = {}
  for line = first, last do
    local item = vim.fn.getqflist({ idx = line, items = 0 }).items[1]
    chosen[#chosen + 1] = item and type(item.user_data) == "table" and item.user_data.f1_review or nil
  end
  return chosen
end

---@return boolean
function M.has_cursor()
  return vim.fn.win_gettype() == "quickfix"
end

return M
