-- Reads what an agent shows. Pure functions of the rows, so recorded screens can test them.
local M = {}

---@class f1.Reading
---@field box? string what the input box holds; nil when none shows
---@field box_row? integer where the box starts
---@field dialog boolean a question is up, and a key could answer it
---@field working boolean

-- How many rows that aren't blank are searched, counted from the last.
local DIALOG_ROWS, FOOTER_ROWS, QUESTION_ROWS, SPINNER_ROWS = 24, 8, 6, 5

local CURSOR = "[❯›>●◉▶▸►→➜*]"
local PROMPT = [[^(\w*\s?(\>+|[❯›»→➜λ])|\c(you|user|prompt):)(\s+|$)]]
local KEY_HINT = [[\c<enter>( to)? (con|select|accept|approve)|press (enter|return|any key)|allow once]]
local CHOICES = [=[[[(]\s*\a+(\s*/\s*\a+)+\s*[])]\W*$|\[ ?\a+ ?\]\s+\[ ?\a+ ?\]]=]
local ASKS_SECRET = [[\c<(enter|paste|type)>.*<(key|token|code|password)>]]

---@type table<string, vim.regex>
local compiled = {}

---@param text string
---@param pattern string? very magic
---@return integer? end_byte of the match
function M.match(text, pattern)
  if not pattern then
    return nil
  end
  compiled[pattern] = compiled[pattern]
    or vim.regex([[\v]] .. (pattern:find([[\c]], 1, true) and "" or [[\C]]) .. pattern)
  return (select(2, compiled[pattern]:match_str(text)))
end
local match = M.match

---@param text string
---@return string text without the spaces and frames that wrapping adds
function M.squeeze(text)
  return (text:gsub("\226[\148-\150].", ""):gsub("\194\160", ""):gsub("%s+", ""))
end

---@param text string
---@return string letters in lower case; spinners and clocks don't change them
function M.letters(text)
  return (text:gsub("%A+", ""):lower())
end

---@param row string
---@return string row without a frame's sides
local function unframe(row)
  return vim.trim((row:gsub("│", " "):gsub("┃", " "):gsub("║", " "):gsub("\194\160", " ")))
end

---The last `count` rows with something to read, between `first` and `last`.
---@param rows string[]
---@param first integer
---@param last integer
---@param count integer
---@return string[]
local function tail(rows, first, last, count)
  local found = {}
  for index = last, first, -1 do
    if #found == count then
      break
    elseif M.squeeze(rows[index]) ~= "" then
      table.insert(found, 1, unframe(rows[index]))
    end
  end
  return found
end

---@param rows string[]
---@param pattern string?
---@param from? integer
---@return integer? index of the last row, up to `from`, that matches
local function last_row(rows, pattern, from)
  for index = from or #rows, 1, -1 do
    if match(rows[index], pattern) then
      return index
    end
  end
end

---A numbered menu with a cursor on it, or a word on which key answers.
---@param rows string[] from `tail`
---@return boolean
local function shows_dialog(rows)
  local menu = last_row(rows, "^" .. CURSOR .. [[\s*\d+[.)] ]]) and last_row(rows, [[^\d+[.)] ]])
  return (menu or match(table.concat(rows, " "), KEY_HINT)) ~= nil
end

---@param rows string[]
---@param box f1.Box
---@return string? text
---@return integer first row
---@return integer last row
local function find_box(rows, box)
  local below = #rows + 1
  if box.bottom then
    below = last_row(rows, box.bottom) or 0
  end
  local first = last_row(rows, box.top or box.prompt, below - 1)
  first = first and first + (box.top and 1 or 0)
  -- A box that has scrolled hides its prompt, and says so in its top edge.
  if
    not first
    or first >= below
    or not (match(rows[first], box.prompt) or match(rows[first - 1], [[↑ \d+ more]]))
  then
    return nil, 0, 0
  end
  -- A sidebar may stand beside the box.
  local edge = box.bottom and vim.fn.strchars(rows[below]:sub(1, match(rows[below], box.bottom .. "[─▀]*")))
  local texts, last = {}, below - 1
  for index = first, last do
    local row = edge and vim.fn.strcharpart(rows[index], 0, edge) or rows[index]
    table.insert(texts, unframe(index == first and row:sub((match(row, box.prompt) or 0) + 1) or row))
  end
  if box.footer then
    local gap = last_row(texts, "^$", last_row(texts, ".")) or #texts + 1
    texts = vim.list_slice(texts, 1, gap - 1)
    last = first + #texts - 1
  end
  return vim.trim(table.concat(texts, "\n")), first, last
end

---@param rows string[]
---@param index integer
---@param pattern string
---@return boolean
local function is_just_below(rows, index, pattern)
  local found = last_row(rows, pattern)
  return found ~= nil and found < index and index - found <= FOOTER_ROWS
end

---@param looks f1.Looks
---@param rows string[]
---@param title string
---@return f1.Reading
local function read_known(looks, rows, title)
  local text, first, last = nil, #rows + 1, 0
  for _, box in ipairs(looks.boxes) do
    local found, top, bottom = find_box(rows, box)
    local is_echo = found and last_row(vim.list_slice(rows, bottom + 1), box.unless_below)
      or (found and box.just_below and not is_just_below(rows, top, box.just_below))
    if found and not is_echo and bottom > last then
      text, first, last = found, top, bottom
    end
  end
  local below = tail(rows, last + 1, #rows, DIALOG_ROWS)
  local near = vim.list_extend(tail(rows, 1, first - 1, SPINNER_ROWS), text and below or {})
  local reading = {
    dialog = shows_dialog(below),
    working = (match(title, looks.working_title) or last_row(near, looks.working)) ~= nil,
  }
  if text and not reading.dialog and #below <= FOOTER_ROWS then
    reading.box, reading.box_row = match((text:gsub("\n", " ")), looks.placeholder) and "" or text, first
  end
  return reading
end

---Goes by shapes, not words, because the words may be any.
---@param rows string[]
---@return f1.Reading
local function read_unknown(rows)
  local near = tail(rows, 1, #rows, QUESTION_ROWS)
  local final = near[#near] or ""
  local prompt = last_row(near, PROMPT)
  local box = prompt and near[prompt]:sub(match(near[prompt], PROMPT) + 1)
  local question = last_row(near, [[\?$]])
  local dialog
  if box == "" then
    -- Only the row above an empty prompt can make it a question's.
    dialog = match(near[prompt - 1] or "", CHOICES) or match(near[prompt - 1] or "", ASKS_SECRET)
  else
    local is_menu = question and prompt and question < prompt and #near - question > 1 and #box < 40
    dialog = shows_dialog(tail(rows, 1, #rows, FOOTER_ROWS))
      or match(final, CHOICES)
      or (not prompt and (question or match(final, [=[\S\s.*[:>]$|^\d+[.)] ]=]) or last_row(near, ASKS_SECRET)))
      or is_menu
  end
  return {
    box = not dialog and box or nil,
    dialog = not not dialog,
    working = last_row(near, [[\cesc (to )?interrupt]]) ~= nil,
  }
end

---@param looks f1.Looks? nil for an agent that F1 doesn't know
---@param rows string[] the end of the terminal's buffer
---@param title? string
---@return f1.Reading
function M.read(looks, rows, title)
  return looks and read_known(looks, rows, title or "") or read_unknown(rows)
end

---@param text string
---@param part string
---@return integer
local function occurrences(text, part)
  return part == "" and 0 or select(2, text:gsub(vim.pesc(part), ""))
end

---How many of the `[Pasted 9 lines]` that agents fold a long paste into are in `shown`.
---@param shown string squeezed
---@return integer
local function folded_pastes(shown)
  return select(2, shown:lower():gsub("%[[^%[%]]-past[^%[%]]-%]", ""))
end

---How often the start and the end of `text` show; a folded paste counts as both.
---@param shown string
---@param text string
---@return integer starts
---@return integer ends
function M.copies(shown, text)
  shown = M.squeeze(shown)
  local folded = folded_pastes(shown)
  local start, finish = M.squeeze(text:sub(1, 200)):sub(1, 32), M.squeeze(text:sub(-200)):sub(-32)
  return folded + occurrences(shown, start), folded + occurrences(shown, finish)
end

return M
