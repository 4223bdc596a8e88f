-- `:F1 find`: the definitions that match some words, in the quickfix list, or else the last brief.
local index = require("f1.core.index")
local notify = require("f1.core.notify")
local page = require("f1.ui.page")
local project = require("f1.core.project")
local windows = require("f1.editor.windows")

local M = {}

local NAME = "f1://brief"

---The place that a row of a brief is about: its own `path:line`, or its line of the file quoted above it.
---@param rows string[]
---@param row integer
---@return string? path
---@return integer? line
local function place_of(rows, row)
  local line = rows[row]:match("^(%d+)\t") or rows[row]:match("^%d+$")
  if line or rows[row]:match("^## ") then
    for above = row, 1, -1 do
      local path = rows[above]:match("^## (.+)")
      if path then
        return path, tonumber(line or 1)
      end
    end
  end
  local path, first = (rows[row]:match("^%S+ is %a+ at (.*)") or rows[row]):match("^(.-):(%d+)")
  return path, tonumber(first)
end

---@param root string
---@param brief f1.Brief
local function show(root, brief)
  local rows = vim.split(brief.text, "\n", { trimempty = true })
  local title = ("The last brief · %d characters · <CR> opens, q closes"):format(vim.fn.strchars(brief.text))
  local buf, win = page.open(NAME, rows, title)
  vim.wo[win][0].number, vim.wo[win][0].relativenumber, vim.wo[win][0].spell = false, false, false
  vim.cmd([[
    syntax clear
    syntax match Directory /^[^\t]\{-1,}:\d\+\(-\d\+\)\?/
    syntax match LineNr /^\d\+\(\t\|$\)\|^…$/
    syntax match Title /^## .*/
    syntax match Comment /\%1l.*/
  ]])

  vim.keymap.set("n", "<CR>", function()
    local path, line = place_of(rows, vim.fn.line("."))
    if path and vim.uv.fs_stat(vim.fs.joinpath(root, path)) then
      windows.edit(vim.fs.joinpath(root, path), line)
    end
  end, { buffer = buf, desc = "Go to the code" })
end

---@param words string|string[]|nil
function M.run(words)
  local query = vim.trim(table.concat(type(words) == "table" and words or { words }, " "))
  if query == "" then
    -- In an agent's window the project is that session's, which may be a worktree.
    local root = vim.b.f1_root or project.root()
    if index.last_brief[root] then
      show(root, index.last_brief[root])
    else
      notify.info("No brief has gone to an agent in this project yet. `:F1 find {words}` searches.")
    end
    return
  end

  local brief, root = index.find_on_request({ query = query })
  if #brief.hits == 0 then
    notify.info("Nothing in the project matches those words.")
    return
  end
  local items = vim.tbl_map(function(hit)
    return { filename = vim.fs.joinpath(root, hit.path), lnum = hit.first, end_lnum = hit.last, text = hit.name }
  end, brief.hits)
  vim.fn.setqflist({}, " ", { title = "F1 find " .. query, items = items })
  windows.enter_editing()
  vim.cmd("botright copen")
end

return M
