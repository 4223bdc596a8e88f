-- Follows what an agent tells its terminal that tmux can't report later: its modes, its keyboard
-- protocol and its status. It also answers the questions about them, since tmux would not.

-- tmux reports the screen and the cursor itself, and 2026 lasts for one frame.
local SKIPPED = { [12] = true, [25] = true, [47] = true, [1047] = true, [1048] = true, [1049] = true, [2026] = true }
-- A sequence may be split between two reads.
local CARRIED_BYTES = 1024

local private, keyboards, statuses, carried = {}, {}, {}, ""

---@type table<string, fun(first: string, second: string): string?> each may return an answer
local HANDLERS = {
  ["\27%[%?([%d;]+)([hl])()"] = function(numbers, switch)
    for number in numbers:gmatch("%d+") do
      private[tonumber(number)] = not SKIPPED[tonumber(number)] and switch or nil
    end
  end,
  ["\27%[([?<=>])(%d*)[;%d]*u()"] = function(verb, number)
    if verb == "?" then
      return ("\27[?%du"):format(keyboards[#keyboards] or 0)
    elseif verb == "<" then
      keyboards = vim.list_slice(keyboards, 1, #keyboards - (tonumber(number) or 1))
    else
      keyboards[verb == ">" and #keyboards + 1 or math.max(#keyboards, 1)] = tonumber(number) or 0
    end
  end,
  ["\27%]7501;([^\7\27]*)([\7\27])()"] = function(report)
    local id, clears = report:match("%f[%a]id=([^:]*)"), report:match("%f[%a]state=(%a*)") == "clear"
    if report == "?" then
      return "\27]7501;?\27\\"
    elseif clears and not id then
      statuses = {}
    else
      statuses[id or ""] = not clears and report or nil
    end
  end,
}

---@return string
local function replay()
  local parts = {}
  -- Those that are off come first, since turning one mouse mode off turns them all off.
  for number, switch in vim.spairs(private) do
    table.insert(parts, switch == "l" and 1 or #parts + 1, ("\27[?%d%s"):format(number, switch))
  end
  parts[#parts + 1] = keyboards[1] and ("\27[>%du"):format(keyboards[#keyboards])
  for _, report in vim.spairs(statuses) do
    table.insert(parts, ("\27]7501;%s\27\\"):format(report))
  end
  return table.concat(parts)
end

---@param output string the agent's next bytes
---@return string answers for the agent
---@return string? replay what brings a new terminal up to date, if that may have changed
return function(output)
  local text, answers, changed = carried .. output, "", false
  for pattern, handle in pairs(HANDLERS) do
    for first, second, after in text:gmatch(pattern) do
      if after > #carried + 1 then
        answers, changed = answers .. (handle(first, second) or ""), true
      end
    end
  end
  carried = text:sub(-CARRIED_BYTES)
  return answers, changed and replay() or nil
end
