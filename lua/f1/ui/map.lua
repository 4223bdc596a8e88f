-- `:F1 map`: the text that an agent gets, in a buffer where each file takes one row until it is unfolded.
local agents = require("f1.agents")
local async = require("f1.core.async")
local focus = require("f1.editor.focus")
local index = require("f1.core.index")
local page = require("f1.ui.page")
local project = require("f1.core.project")
local windows = require("f1.editor.windows")

local M = {}

---A file or a name in a row of the map. The columns are bytes from 0, and `stop` is exclusive.
---@alias f1.MapLink { start: integer, stop: integer, kind: "File"|"Type"|"Function"|"Value" }

local NAME = "f1://map"
local NAMESPACE = vim.api.nvim_create_namespace("f1.map")
local HIGHLIGHTS = {
  F1MapHeading = "Title",
  F1MapFolder = "Directory",
  F1MapFile = "Statement",
  F1MapType = "Type",
  F1MapFunction = "Function",
  F1MapValue = "Constant",
  F1MapCode = "String",
  F1MapNote = "Comment",
  F1MapFolded = "None",
}
-- The fold levels of a section, a folder and a file.
local SECTION, FOLDER, FILE = 1, 2, 3
-- Names start in this column, unless the file's own name is longer.
local NAMES_COLUMN = 26
-- How long the rows of a large map are prepared before the editor gets a turn.
local SLICE_MS = 8

local OPTIONS = {
  breakindent = true,
  breakindentopt = "shift:4",
  foldcolumn = "0",
  foldenable = true,
  foldlevel = FOLDER,
  foldmethod = "manual",
  foldminlines = 0,
  foldtext = "",
  fillchars = "fold: ",
  linebreak = true,
  list = false,
  number = false,
  relativenumber = false,
  spell = false,
  winhighlight = "Folded:F1MapFolded",
  wrap = true,
}

---@param line string
---@param in_files boolean whether the line is in the last section, which lists the files
---@param has_names boolean
---@return integer? level of the fold that the line starts
local function fold_level(line, in_files, has_names)
  if vim.startswith(line, "## ") then
    return SECTION
  elseif in_files and vim.startswith(line, "- ") then
    return has_names and FILE or nil
  elseif in_files and line:find("^%S.*/$") then
    return FOLDER
  end
end

---@param buf integer
---@param row integer from 1
---@param line string
---@param links f1.MapLink[]
---@param level integer?
local function paint(buf, row, line, links, level)
  local function mark(start, stop, group, priority)
    vim.api.nvim_buf_set_extmark(
      buf,
      NAMESPACE,
      row - 1,
      start,
      { end_col = stop, hl_group = group, priority = priority }
    )
  end
  if row == 1 or level == SECTION or level == FOLDER then
    mark(0, #line, level == FOLDER and "F1MapFolder" or "F1MapHeading", 100)
  elseif level == FILE or line:find("^  ") or line:find("^Left out: ") then
    mark(0, #line, "F1MapNote", 100)
  end
  for start, stop in line:gmatch("()`[^`]+`()") do
    mark(start - 1, stop - 1, "F1MapCode", 101)
  end
  for _, link in ipairs(links) do
    mark(link.start, link.stop, "F1Map" .. link.kind, 102)
  end
  if level == FILE then
    local head = line:sub(1, links[1].stop + 1)
    local gap = (" "):rep(NAMES_COLUMN - vim.fn.strdisplaywidth(head))
    vim.api.nvim_buf_set_extmark(buf, NAMESPACE, row - 1, #head, { virt_text = { { gap } }, virt_text_pos = "inline" })
  end
end

---Highlights and folds the rows from the top, a slice at a time. It stops if the buffer gets another map.
---@param win integer
---@param built f1.Map
---@param lines string[]
local function decorate(win, built, lines)
  local buf = vim.api.nvim_win_get_buf(win)
  local tick, sliced_at = vim.b[buf].changedtick, async.now()
  local starts, in_files = {}, false
  local function close_folds(level, last)
    for open = FILE, level, -1 do
      local first = starts[open]
      starts[open] = nil
      if first then
        -- `:fold` closes what it makes.
        vim.fn.win_execute(
          win,
          ("%d,%dfold"):format(first, last) .. (open < FILE and (" | %dfoldopen"):format(first) or "")
        )
      end
    end
  end
  for row, line in ipairs(lines) do
    local links = built:links_in(row)
    local has_names = links[1] ~= nil and line:sub(links[1].stop + 1, links[1].stop + 1) == ":"
    local level = fold_level(line, in_files, has_names or vim.startswith(lines[row + 1] or "", "  "))
    in_files = in_files or vim.startswith(line, "## Files")
    if not vim.startswith(line, "  ") then
      close_folds(level or FILE, row - 1)
    end
    if level then
      starts[level] = row
    end
    paint(buf, row, line, links, level)
    if async.now() - sliced_at > SLICE_MS then
      async.sleep(1)
      sliced_at = async.now()
      if not vim.list_contains(vim.fn.win_findbuf(buf), win) or vim.b[buf].changedtick ~= tick then
        return
      end
    end
  end
  close_folds(SECTION, #lines)
end

function M.open()
  local root, started = project.root(), async.now()
  local scope = { focus = focus.of(root, project.current_dir()), unlisted = agents.instruction_files() }
  local built = index.on_request({}, scope)
  local summary = ("%d files · %d tokens · %d ms · <CR> opens, za unfolds, q closes"):format(
    built.files,
    math.ceil(vim.fn.strchars(built.text) / 4),
    async.now() - started
  )

  local lines = vim.split(built.text, "\n", { trimempty = true })
  local buf, win = page.open(NAME, lines, summary)
  vim.api.nvim_buf_clear_namespace(buf, NAMESPACE, 0, -1)
  vim.b[buf].f1_root = root
  for name, value in pairs(OPTIONS) do
    vim.wo[win][0][name] = value
  end
  vim.cmd("normal! zE")
  for group, link in pairs(HIGHLIGHTS) do
    vim.api.nvim_set_hl(0, group, { link = link, default = true })
  end

  vim.keymap.set("n", "<CR>", function()
    local path, line = built:link_at(unpack(vim.api.nvim_win_get_cursor(0)))
    if path then
      windows.edit(vim.fs.joinpath(root, path), line)
    end
  end, { buffer = buf, desc = "Go to the file or the name" })
  -- Not Markdown, which would take the underscores of names for emphasis.
  vim.bo[buf].filetype = "f1map"
  decorate(win, built, lines)
end

return M
