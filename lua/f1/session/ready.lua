-- Finds the ready line on a screen, and tells the agent's reply from the echo of the prompt.
--
-- The echo wraps anywhere, so rows are joined and only letters are compared: it is the ready line
-- that follows "nothing else". Its start may have scrolled away, so a reply must also open its row.
local screen = require("f1.session.screen")

local M = {}

local READY = screen.letters("I am ready for work")
local BEFORE_ECHO = screen.letters("this line, nothing else"):sub(-11)
local ECHO_START = screen.letters("Before we start")
local ANY_BULLET = [=[^\s*[●⏺•✦]]=]
-- Markdown that an agent didn't render, then the first word.
local OPENING = [[\s*[*_`"'“#]*\s*[Ii](\s|$)]]
local OPENING_OF_UNKNOWN = [[^\A*(\a+[:>]\A*)?[Ii](\s|$)]]

---@class f1.Sighting
---@field replies integer how many ready lines the agent has written
---@field last? "reply"|"echo" which of the two comes last

---@param looks f1.Looks?
---@param row string where the ready line starts
---@param before string the letters that precede it
---@return "reply"|"echo"|nil
local function classify(looks, row, before)
  if vim.endswith(before, BEFORE_ECHO) then
    return "echo"
  elseif looks then
    return screen.match(row, looks.reply .. OPENING) and "reply" or nil
  elseif vim.endswith(BEFORE_ECHO, before) and not screen.match(row, ANY_BULLET) then
    return "echo" -- at the very top, where its start may have been cut off
  end
  return screen.match(row, OPENING_OF_UNKNOWN) and "reply" or nil
end

---@param looks f1.Looks?
---@param rows string[]
---@param box_row? integer the input box and the footers start here, and hold no reply
---@return f1.Sighting
function M.find(looks, rows, box_row)
  local parts, starts, length = {}, {}, 0
  for index = 1, (box_row or #rows + 1) - 1 do
    -- A sidebar's words, far to the right, would come between those of a wrapped line.
    parts[index] = screen.letters((rows[index]:gsub("(%S)        .*", "%1")))
    starts[index], length = length + 1, length + #parts[index]
  end
  local letters = table.concat(parts)

  local sighting, row, last_at = { replies = 0 }, 1, 1
  for at in letters:gmatch("()" .. READY) do
    while starts[row + 1] and starts[row + 1] <= at do
      row = row + 1
    end
    local kind = classify(looks, rows[row], letters:sub(math.max(1, at - #BEFORE_ECHO), at - 1))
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
