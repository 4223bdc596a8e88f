-- What the user is looking at in one project, as plain data.
local windows = require("f1.editor.windows")

local M = {}

local MOST_BUFFERS, MOST_DIAGNOSTICS = 50, 30

---@class f1.EditorView: f1.EditorContext
---@field buffers string[] the one used last comes first
---@field diagnostics { line: integer, text: string }[] of `file`, the nearest to the cursor first

---@param root string
---@param buf integer
---@return string? path from the root, if the buffer is a file in it
function M.path_of(root, buf)
  local name = vim.bo[buf].buftype == "" and vim.api.nvim_buf_get_name(buf) or ""
  local real = name ~= "" and vim.uv.fs_realpath(name)
  return real and vim.fs.relpath(root, real) or nil
end

---@param buf integer
---@param line integer
---@return { line: integer, text: string }[]
function M.diagnostics(buf, line)
  local all = vim.diagnostic.get(buf, { severity = { min = vim.diagnostic.severity.WARN } })
  table.sort(all, function(a, b)
    return math.abs(a.lnum + 1 - line) < math.abs(b.lnum + 1 - line)
  end)
  return vim.tbl_map(function(item)
    local origin = table.concat(vim.tbl_values({ item.source, item.code }), " ")
    local text = ("%s: %s"):format(vim.diagnostic.severity[item.severity]:lower(), item.message)
    return { line = item.lnum + 1, text = origin == "" and text or ("%s (%s)"):format(text, origin) }
  end, vim.list_slice(all, 1, MOST_DIAGNOSTICS))
end

---Going to the agent's window ends a selection, so the last one counts while the cursor is still in it.
---@param win integer
---@param line integer
---@return { first: integer, last: integer }?
local function selection_in(win, line)
  local buf = vim.api.nvim_win_get_buf(win)
  local one, other = vim.api.nvim_buf_get_mark(buf, "<")[1], vim.api.nvim_buf_get_mark(buf, ">")[1]
  if win == vim.api.nvim_get_current_win() and vim.api.nvim_get_mode().mode:match("^[vV\22]") then
    one, other = vim.fn.line("v"), line
  end
  return (line == one or line == other) and { first = math.min(one, other), last = math.max(one, other) } or nil
end

---@param root string
---@return f1.EditorView
function M.of(root)
  local view, listed = { buffers = {}, diagnostics = {} }, vim.fn.getbufinfo({ buflisted = 1, bufloaded = 1 })
  table.sort(listed, function(a, b)
    return a.lastused > b.lastused
  end)
  for _, buffer in ipairs(vim.list_slice(listed, 1, MOST_BUFFERS)) do
    view.buffers[#view.buffers + 1] = M.path_of(root, buffer.bufnr)
  end
  local win = windows.editing()
  view.file = win and M.path_of(root, vim.api.nvim_win_get_buf(win))
  if win and view.file then
    view.line = vim.api.nvim_win_get_cursor(win)[1]
    view.selection = selection_in(win, view.line)
    view.diagnostics = M.diagnostics(vim.api.nvim_win_get_buf(win), view.line)
  end
  return view
end

return M
