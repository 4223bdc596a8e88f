-- Which files the user points at in a file explorer. None of these plugins is a dependency: each is
-- asked only from its own buffer.
local M = {}

---@class f1.Explorer
---@field at_cursor fun(): string?
---@field marked? fun(): string[]

---@return table
local function neo_tree()
  return require("neo-tree.sources.manager").get_state_for_window()
end

---@return table picker
local function snacks()
  return vim.iter(require("snacks.picker").get()):find(function(picker)
    return picker.list.win.buf == vim.api.nvim_get_current_buf()
      or picker.input.win.buf == vim.api.nvim_get_current_buf()
  end)
end

---@param name string as netrw shows it
---@param folder string
---@return string
local function netrw_path(name, folder)
  local path = vim.fs.joinpath(folder, name)
  -- A sign after the name shows a program, a link, a pipe or a socket.
  return vim.uv.fs_lstat(path) and path or (path:gsub("[*@|=]$", ""))
end

---The folder of the cursor's line in netrw's tree style, where each level adds a bar.
---@return string
local function netrw_tree_folder()
  local function parse(row)
    local line = vim.fn.getline(row):gsub("\t %-%->.*", "")
    local bars = vim.fn.matchstr(line, [[^\([|│] \)*]])
    return vim.fn.strchars(bars), line:sub(#bars + 1)
  end
  local depth, names = parse(vim.fn.line(".")), {}
  for row = vim.fn.line(".") - 1, 1, -1 do
    local level, name = parse(row)
    if level > 0 and level < depth then
      depth = level
      table.insert(names, 1, (name:gsub("[/@]$", "")))
    end
  end
  return vim.fs.joinpath(vim.w.netrw_treetop, depth == 0 and ".." or ".", unpack(names))
end

---@type table<string, f1.Explorer> by 'filetype'
local EXPLORERS = {
  netrw = {
    at_cursor = function()
      if vim.fn.line(".") < (vim.w.netrw_bannercnt or 0) then
        return vim.b.netrw_curdir
      end
      local name = vim.fn["netrw#Call"]("NetrwGetWord")
      local in_tree = vim.w.netrw_liststyle == 3 and vim.w.netrw_treetop and name ~= "../"
      return netrw_path(name, in_tree and netrw_tree_folder() or vim.b.netrw_curdir)
    end,
    marked = function()
      local list = vim.fn["netrw#Expose"]("netrwmarkfilelist")
      return type(list) == "table" and list or {}
    end,
  },
  oil = {
    at_cursor = function()
      local folder, entry = require("oil").get_current_dir(), require("oil").get_cursor_entry()
      return folder and entry and vim.fs.joinpath(folder, entry.name)
    end,
  },
  ["neo-tree"] = {
    at_cursor = function()
      return (neo_tree().tree:get_node() or {}).path
    end,
    marked = function()
      local state = neo_tree()
      return vim.fn.sort(vim
        .iter(pairs(state.selected or {}))
        :map(function(id)
          return (state.tree:get_node(id) or {}).path
        end)
        :totable())
    end,
  },
  NvimTree = {
    at_cursor = function()
      return (require("nvim-tree.api").tree.get_node_under_cursor() or {}).absolute_path
    end,
    marked = function()
      return vim.fn.sort(vim.tbl_map(function(node)
        return node.absolute_path
      end, require("nvim-tree.api").marks.list() or {}))
    end,
  },
  minifiles = {
    at_cursor = function()
      return (require("mini.files").get_fs_entry() or {}).path
    end,
  },
  snacks_picker_list = {
    at_cursor = function()
      local list = snacks().list
      local row = vim.api.nvim_win_get_cursor(list.win.win)[1]
      return require("snacks.picker.util").path(list:get(list:row2idx(row)))
    end,
    marked = function()
      return vim.iter(snacks():selected()):map(require("snacks.picker.util").path):totable()
    end,
  },
}
EXPLORERS.snacks_picker_input = EXPLORERS.snacks_picker_list

---@param explorer f1.Explorer
---@param range f1.Range
---@return string[]
local function in_rows(explorer, range)
  local view, paths = vim.fn.winsaveview(), {}
  for row = range[1], range[2] do
    vim.fn.cursor(row, row == view.lnum and view.col + 1 or 1)
    paths[#paths + 1] = explorer.at_cursor()
  end
  vim.fn.winrestview(view)
  return paths
end

---The files in `range`, or else the marked ones, or else the one under the cursor.
---@param range? f1.Range
---@return string[]? paths nil if the current buffer is no explorer
function M.paths(range)
  local explorer = EXPLORERS[vim.bo.filetype]
  if not explorer then
    return nil
  end
  local marked = not range and explorer.marked and explorer.marked() or {}
  return #marked > 0 and marked or in_rows(explorer, range or { vim.fn.line("."), vim.fn.line(".") })
end

return M
