-- The bytes of a key, from the name that a CLI's settings give it: `ctrl+s`, `ctrl-j`, `meta+enter`.
local M = {}

local CODES = { enter = 13, ["return"] = 13, tab = 9, space = 32 }
-- The bits of each modifier in the `CSI u` encoding.
local SHIFT, ALT, CTRL, SUPER = 1, 2, 4, 8
local MODIFIERS = { shift = SHIFT, alt = ALT, opt = ALT, option = ALT, meta = ALT, ctrl = CTRL, control = CTRL }
MODIFIERS.cmd, MODIFIERS.command, MODIFIERS.super = SUPER, SUPER, SUPER

---@param name string
---@return string? bytes nil for a key that F1 doesn't know
local function encode(name)
  local words = vim.split(name:lower(), "[+-]")
  local base, bits = table.remove(words), 0
  local code = CODES[base] or (#base == 1 and base:byte())
  for _, word in ipairs(words) do
    code, bits = MODIFIERS[word] and code, bits + (MODIFIERS[word] or 0)
  end
  if not code then
    return nil
  elseif bits == 0 or bits == ALT then
    return (bits == ALT and "\27" or "") .. string.char(code)
  elseif bits == CTRL and base:match("^%a$") then
    return string.char(code - ("a"):byte() + 1)
  end
  return ("\27[%d;%du"):format(code, bits + 1)
end

---@param names string[] the keys that submit a message. One may be several, with spaces between them.
---@return string? bytes of the plainest; nil if that is Enter, or none is known
function M.submit(names)
  local best
  for _, name in ipairs(names) do
    local keys = vim.split(name, "%s+", { trimempty = true })
    local encoded = vim.iter(keys):map(encode):totable()
    local bytes = #keys > 0 and #encoded == #keys and table.concat(encoded)
    best = bytes and (not best or bytes == "\r" or (best ~= "\r" and #bytes < #best)) and bytes or best
  end
  return best ~= "\r" and best or nil
end

return M
