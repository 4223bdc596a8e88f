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
---@field title string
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

---Fills the list as of the last snapshot, and keeps the user's place in it.
---@param review f1.Review
---@return integer? count nil if a later call has taken over
function M.fill(review)
  local fill = (review.fills or 0) + 1
  review.fills = fill
  ---@type f1.Entries
  local entries = history.call(review.root, "list", review.scope, review.ours)
  local count = entries:count()
  if review.fills ~= fill then
    return nil
  elseif not review.list and count == 0 then
    return 0
  elseif not review.list then
    vim.fn.setqflist({}, " ", { title = review.title })
    review.list = vim.fn.getqflist({ id = 0 }).id
  end
  local before = vim.fn.getqflist({ id = review.list, idx = 0, winid = 0 })
  local win = before.id == vim.fn.getqflist({ id = 0 }).id and before.winid ~= 0 and before.winid
  local cursor = win and vim.api.nvim_win_get_cursor(win)[1]
  local listed, held_since = math.min(count, MAX_ENTRIES), async.now()
  local title = listed < count and ("%s (the first %d of %d)"):format(review.title, listed, count) or review.title
  vim.fn.setqflist({}, "r", { id = review.list, items = {}, title = title })
  for first = 1, listed, PAGE do
    local items = vim.tbl_map(function(entry)
      return item_of(review, entry)
    end, entries:page(first, PAGE))
    vim.fn.setqflist({}, "a", { id = review.list, items = items })
    if async.now() - held_since > HOLD_MS then
      async.sleep(1)
      held_since = async.now()
    end
    if review.fills ~= fill then
      return nil
    end
  end
  if listed > 0 and before.idx > 0 then
    vim.fn.setqflist({}, "a", { id = review.list, idx = math.min(before.idx, listed) })
  end
  if listed > 0 and win and vim.api.nvim_win_is_valid(win) then
    pcall(vim.api.nvim_win_set_cursor, win, { math.min(cursor, listed), 0 })
  end
  return count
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
