-- Ways to search and compare a terminal's rows, whatever their wrapping and their frames.
local M = {}

local NO_BREAK_SPACE, ZERO_WIDTH_SPACE = "\194\160", "\226\128\139"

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

---@param rows string[]
---@param pattern string?
---@param from? integer
---@return integer? index of the last row, up to `from`, that matches
function M.last(rows, pattern, from)
  for index = from or #rows, 1, -1 do
    if M.match(rows[index], pattern) then
      return index
    end
  end
end

---@param text string
---@return string text without the spaces and frames that wrapping adds
function M.squeeze(text)
  return (text:gsub("\226[\148-\150].", ""):gsub(NO_BREAK_SPACE, ""):gsub(ZERO_WIDTH_SPACE, ""):gsub("%s+", ""))
end

-- The UTF-8 of what spinners are made of: Latin-1 signs, U+2000 to U+2FFF, icon fonts, variation selectors and emoji.
local SYMBOLS = { "\194.", "\226..", "\238..", "\239[\128-\163\184].", "\240\159..", "\243..." }

---@param text string
---@return string letters of any script, those of ASCII in lower case; spinners and clocks don't change them
function M.letters(text)
  text = text:gsub("[^A-Za-z\128-\255]+", "")
  for _, symbol in ipairs(SYMBOLS) do
    text = text:gsub(symbol, "")
  end
  return text:lower()
end

---@param row string
---@return string row without a frame's sides
function M.unframe(row)
  return vim.trim(
    (row:gsub("│", " "):gsub("┃", " "):gsub("║", " "):gsub(NO_BREAK_SPACE, " "):gsub(ZERO_WIDTH_SPACE, ""))
  )
end

---The last `count` rows with something to read, between `first` and `last`.
---@param rows string[]
---@param first integer
---@param last integer
---@param count integer
---@return string[]
function M.tail(rows, first, last, count)
  local found = {}
  for index = last, first, -1 do
    if #found == count then
      break
    elseif M.squeeze(rows[index]) ~= "" then
      table.insert(found, 1, M.unframe(rows[index]))
    end
  end
  return found
end

---@param text string
---@param part string
---@return integer
local function occurrences(text, part)
  return part == "" and 0 or select(2, text:gsub(vim.pesc(part), ""))
end

---A line editor may repeat its prompt on each row of a long text.
---@param text string
---@return string
local function bare(text)
  return (M.squeeze((text:gsub("\n[%l-]* ?%l*> ", ""))):gsub(">", ""))
end

---How often the start and the end of `text` show. A `[Pasted 9 lines]`, which agents fold a long
---paste into, counts as both.
---@param shown string
---@param text string
---@return integer starts
---@return integer ends
function M.copies(shown, text)
  shown = bare(shown)
  local folded = select(2, shown:lower():gsub("%[[^%[%]]-past[^%[%]]-%]", ""))
  local start, finish = bare(text:sub(1, 200)):sub(1, 32), bare(text:sub(-200)):sub(-32)
  return folded + occurrences(shown, start), folded + occurrences(shown, finish)
end

return M
