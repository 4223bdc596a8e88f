-- Answers the MCP server's tools. They only read, and only what the agent may read.
local index = require("f1.core.index")
local instructions = require("f1.launch.instructions")
local notify = require("f1.core.notify")
local view = require("f1.link.view")

local M = {}

local MOST_SELECTED_LINES = 200

---@param launch f1.Launch
---@param deny string[]
---@return string
local function describe_editor(launch, deny)
  local root, settings = launch.call.root, launch.session.settings
  local seen, lines = view.of(root), {}
  local readable = index.readable(root, settings, { paths = vim.list_extend({ seen.file }, seen.buffers), deny = deny })
  local has_file = vim.list_contains(readable, seen.file)
  if has_file then
    table.insert(lines, ("Cursor: %s:%d"):format(seen.file, seen.line))
  end
  if has_file and seen.selection then
    local first, last = seen.selection.first, seen.selection.last
    table.insert(lines, ("Selection: %s:%d-%d"):format(seen.file, first, last))
    local selected =
      vim.fn.getbufline(vim.fn.bufadd(root .. "/" .. seen.file), first, math.min(last, first + MOST_SELECTED_LINES))
    for offset, line in ipairs(vim.split(index.redact(table.concat(selected, "\n"), seen.file), "\n")) do
      table.insert(lines, ("%d\t%s"):format(first + offset - 1, line))
    end
  end
  for _, path in ipairs(seen.buffers) do
    if vim.list_contains(readable, path) then
      local buf = vim.fn.bufadd(root .. "/" .. path)
      table.insert(lines, ("Open: %s%s"):format(path, vim.bo[buf].modified and " (unsaved changes)" or ""))
      for _, item in ipairs(view.diagnostics(buf, path == seen.file and seen.line or 1)) do
        table.insert(lines, ("  %s:%d %s"):format(path, item.line, index.redact(item.text)))
      end
    end
  end
  return #lines > 0 and table.concat(lines, "\n") or "No file of this project is open."
end

---@type table<string, fun(launch: f1.Launch, deny: string[], arguments: table): string>
M.ANSWERS = {
  find = function(launch, deny, arguments)
    vim.validate("query", arguments.query, "string")
    local root = launch.call.root
    local found =
      index.find(root, launch.session.settings, { query = arguments.query, deny = deny, editor = view.of(root) })
    return found and found.text or "Nothing matches."
  end,
  usages = function(launch, deny, arguments)
    local names = type(arguments.names) == "string" and { arguments.names } or arguments.names
    vim.validate("names", names, vim.islist, "a list of names")
    return index.usages(launch.call.root, launch.session.settings, { names = names, deny = deny })
  end,
  editor = describe_editor,
}

---@param launch f1.Launch
---@param name string
---@param arguments any
---@return { text: string, failed: boolean? }
function M.answer(launch, name, arguments)
  local ok, text = pcall(function()
    return M.ANSWERS[name](launch, instructions.denied(launch), type(arguments) == "table" and arguments or {})
  end)
  return { text = ok and text or notify.cause(text), failed = not ok }
end

return M
