-- Finds the input box of an agent whose looks F1 knows.
local terminal_rows = require("f1.session.rows")

local last_row, match = terminal_rows.last, terminal_rows.match

local M = {}

-- A status line may draw this many rules of its own below a box.
local STATUS_RULES = 4
-- How far below its `just_below` row a box may start.
local JUST_BELOW_ROWS = 8

---@class f1.FoundBox
---@field text string
---@field first integer row
---@field last integer row

---A box that has scrolled hides its prompt, and says so in its top edge.
---@param rows string[]
---@param form f1.Box
---@param first integer
---@return boolean
local function starts_at(rows, form, first)
  return (match(rows[first], form.prompt) or match(rows[first - 1] or "", [[↑ \d+ more]])) ~= nil
end

---Finds a box between two rules. A status line or the typed text may hold rules too, mostly shorter ones.
---@param rows string[]
---@param form f1.Box
---@return integer? first
---@return integer? below the row of its bottom edge
local function between_rules(rows, form)
  local edges, longest, index = {}, 0, last_row(rows, form.bottom)
  while index and #edges < 2 * STATUS_RULES do
    table.insert(edges, index)
    longest = math.max(longest, vim.fn.strchars(rows[index]:sub(1, match(rows[index], form.bottom .. "─*"))))
    index = last_row(rows, form.bottom, index - 1)
  end
  local widest = vim.tbl_filter(function(edge)
    return vim.fn.strwidth((rows[edge]:gsub("%s+$", ""))) >= longest
  end, edges)
  for _, candidates in ipairs({ widest, edges }) do
    for number = 1, math.min(#candidates - 1, form.status_line and STATUS_RULES or 1) do
      local first, below = candidates[number + 1] + 1, candidates[number]
      if first < below and starts_at(rows, form, first) then
        return first, below
      end
    end
  end
end

---@param rows string[]
---@param form f1.Box
---@return integer? first
---@return integer? below the row after its last
local function bounds(rows, form)
  if form.top and form.top == form.bottom then
    return between_rules(rows, form)
  end
  local gap = form.gap or 0
  local below = form.bottom and (last_row(rows, form.bottom) or 0) - gap or #rows + 1
  local first = last_row(rows, form.top or form.prompt, below - 1 - gap)
  first = first and first + (form.top and 1 or 0)
  if first and first < below and starts_at(rows, form, first) then
    return first, below
  end
end

---@param rows string[]
---@param form f1.Box
---@return f1.FoundBox?
local function find_form(rows, form)
  local first, below = bounds(rows, form)
  if not (first and below) then
    return nil
  end
  -- A sidebar may stand beside the box, so its rows end where its bottom edge does, if that is a line.
  local edge = form.bottom and match(rows[below], ".*[─▀]")
  local width = edge and vim.fn.strchars(rows[below]:sub(1, edge))
  local texts = {}
  for index = first, below - 1 do
    local row = width and vim.fn.strcharpart(rows[index], 0, width) or rows[index]
    table.insert(
      texts,
      terminal_rows.unframe(row:sub((match(row, index == first and form.prompt or form.gutter) or 0) + 1))
    )
  end
  if form.footer then
    texts = vim.list_slice(texts, 1, (last_row(texts, "^$", last_row(texts, ".")) or #texts + 1) - 1)
  end
  return { text = vim.trim(table.concat(texts, "\n")), first = first, last = first + #texts - 1 }
end

---Whether what was found is only the echo of a message, which some agents draw like their box.
---@param rows string[]
---@param form f1.Box
---@param found f1.FoundBox
---@return boolean
local function is_echo(rows, form, found)
  if form.just_below then
    local above = last_row(rows, form.just_below)
    return not (above and above < found.first and found.first - above <= JUST_BELOW_ROWS)
  end
  return last_row(vim.list_slice(rows, found.last + 1), form.unless_below) ~= nil
end

---@param rows string[]
---@param forms f1.Box[]
---@return f1.FoundBox? lowest
---@return f1.Box? form that it has
function M.find(rows, forms)
  local lowest, its_form
  for _, form in ipairs(forms) do
    local found = find_form(rows, form)
    if found and not is_echo(rows, form, found) and found.last > (lowest and lowest.last or 0) then
      lowest, its_form = found, form
    end
  end
  return lowest, its_form
end

return M
