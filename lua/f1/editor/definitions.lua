-- Finds the function or the class around the cursor. F1's own parsers answer first, so that it works
-- with no parser installed in Neovim; for another language, Neovim's answer.
local core = require("f1.core")

local M = {}

---@alias f1.DefinitionKind "function"|"class"

local MAX_BYTES = 4 * 1024 * 1024

local NODE_TYPES = {
  ["function"] = vim.regex([[\v^(function|method|constructor|procedure|subroutine)(_(definition|declaration|item))?$]]),
  class = vim.regex([[\v^(class|struct|interface|trait|enum|module)(_(definition|declaration|item|specifier))?$]]),
}

---@param place f1.Place
---@param kind f1.DefinitionKind
---@return integer? first
---@return integer? last
local function from_library(place, kind)
  if vim.api.nvim_buf_get_offset(place.buf, vim.api.nvim_buf_line_count(place.buf)) > MAX_BYTES then
    error("This buffer is over 4 MB, which is too large to look for definitions in.", 0)
  end
  local text = table.concat(vim.api.nvim_buf_get_lines(place.buf, 0, -1, false), "\n") .. "\n"
  local extension = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(place.buf), ":e")
  local symbols = core.await(core.lib().definitions(extension, text))
  local function innermost(wanted)
    local found
    for _, symbol in ipairs(symbols) do
      local is_around = symbol.kind == wanted and symbol.doc <= place.line and place.line <= symbol.last
      found = is_around and (not found or symbol.first >= found.first) and symbol or found
    end
    return found
  end
  local found = innermost(kind == "class" and "Type" or "Function")
  -- In Go, Rust and C++ a method may stand apart from its type.
  local method = not found and innermost("Function")
  found = found
    or method
      and vim.iter(symbols):find(function(symbol)
        return symbol.kind ~= "Function" and symbol.name == method.owner
      end)
  if found then
    return found.first, found.last
  end
end

---@param place f1.Place
---@param kind f1.DefinitionKind
---@return integer? first
---@return integer? last
local function from_neovim(place, kind)
  local parser = vim.treesitter.get_parser(place.buf, nil, { error = false })
  if not parser then
    return nil
  end
  local row = place.line - 1
  local column = math.max(place.column, vim.fn.match(vim.fn.getbufoneline(place.buf, place.line), [[\S]]))
  parser:parse({ row, row + 1 })
  local node = parser:named_node_for_range({ row, column, row, column }, { ignore_injections = false })
  while node and not NODE_TYPES[kind]:match_str(node:type()) do
    node = node:parent()
  end
  if node then
    local first, _, last, last_column = node:range()
    return first + 1, last_column == 0 and last or last + 1
  end
end

---The lines of the innermost one, or an error.
---@param place f1.Place
---@param kind f1.DefinitionKind
---@return integer first
---@return integer last
function M.around(place, kind)
  for _, find in ipairs({ from_library, from_neovim }) do
    local first, last = find(place, kind)
    if first and last then
      return first, last
    end
  end
  error(("The cursor is in no %s that F1 can see."):format(kind), 0)
end

return M
