-- Finds the ready line on a screen, and tells the agent's reply from the echo of the prompt.
--
-- The echo wraps anywhere, so rows are joined and only letters are compared: it is the ready line
-- that follows "nothing else". Its start may have scrolled away, so a reply needs more proof.
local core = require("f1.core")
local terminal_rows = require("f1.session.rows")

local M = {}

local WORDS = core.lib().prompt_words
local READY, BEFORE_ECHO = terminal_rows.letters(WORDS.ready_line), terminal_rows.letters(WORDS.before_ready_line)
local ECHO_START = terminal_rows.letters(WORDS.opening)
local ANY_BULLET = [=[^\s*[●⏺•✦]]=]
-- A reply's ready line opens its row, apart from bullets, Markdown and the speaker's name.
local OPENS_ROW = ([[\c^\A*(\a+[:>]\A*)?%s(\A|$)]]):format(vim.iter(WORDS.ready_line:gmatch("%a+")):join([[\A+]]))

---@class f1.Sighting
---@field replies integer how many ready lines the agent has written
---@field last? "reply"|"echo" which of the two comes last

---@param row string
---@return string
local function tidy(row)
  -- A sidebar's words or the time, far to the right, would come between those of a wrapped line.
  row = row:gsub("(%S)        .*", "%1"):gsub("%d:%d%d [AP]M%s*$", "")
  return (row:gsub("’", "'"):gsub("([Ii])'m ", "%1 am "))
end

---@param bullet string? what stands before this agent's replies, if F1 knows of anything
---@param rows string[]
---@param index integer of the row where the ready line starts
---@param before string the letters that precede it
---@return "reply"|"echo"|nil
local function classify(bullet, rows, index, before)
  if before == BEFORE_ECHO then
    return "echo"
  elseif not terminal_rows.match(rows[index] .. " " .. (rows[index + 1] or ""), OPENS_ROW) then
    return nil
  elseif terminal_rows.match(rows[index], bullet or ANY_BULLET) then
    return "reply"
  elseif bullet then
    -- A later paragraph of a reply has no bullet of its own.
    local bullet_above = vim.iter(rows):take(index):any(function(row)
      return terminal_rows.match(row, bullet) ~= nil
    end)
    return bullet_above and "reply" or nil
  end
  local may_be_cut_off = vim.endswith(BEFORE_ECHO, before) and rows[index - 1] ~= ""
  return may_be_cut_off and "echo" or "reply"
end

---@param looks f1.Looks?
---@param screen_rows string[]
---@param box_row? integer the input box and the footers start here, and hold no reply
---@return f1.Sighting
function M.find(looks, screen_rows, box_row)
  local rows, parts, starts, length = {}, {}, {}, 0
  for index = 1, (box_row or #screen_rows + 1) - 1 do
    rows[index] = screen_rows[index]:find("%S") and tidy(screen_rows[index]) or ""
    parts[index] = terminal_rows.letters(rows[index])
    starts[index], length = length + 1, length + #parts[index]
  end
  local letters = table.concat(parts)

  local sighting, index, last_at = { replies = 0 }, 1, 1
  for at in letters:gmatch("()" .. READY) do
    ---@cast at +integer, -string
    while starts[index + 1] and starts[index + 1] <= at do
      index = index + 1
    end
    local kind = classify(looks and looks.reply, rows, index, letters:sub(math.max(1, at - #BEFORE_ECHO), at - 1))
    if kind then
      sighting.last, last_at = kind, at
      sighting.replies = sighting.replies + (kind == "reply" and 1 or 0)
    end
  end
  -- An agent may cut a long echo short. Below an unknown agent's reply this could be a footer.
  if box_row and letters:find(ECHO_START, last_at, true) then
    sighting.last = "echo"
  end
  return sighting
end

return M
