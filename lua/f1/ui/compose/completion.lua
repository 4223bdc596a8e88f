-- Completes `@` paths and the map's symbols in a prompt.
local async = require("f1.core.async")
local core = require("f1.core")
local map = require("f1.core.index")
local project = require("f1.core.project")
local project_settings = require("f1.core.settings")

local M = {}

local SHOWN = 50

---@type table<string, { paths: f1.Names?, symbols: f1.Names? }> by root
local known = {}

---An 'omnifunc'.
---@param find_start 0|1
---@param base string
---@return integer|table
function M.complete(find_start, base)
  if find_start == 1 then
    local before = vim.api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1)
    return (before:find("%f[^%s%z(]@%S*$") or before:find("[%w_\128-\255]*$")) - 1
  end
  local sign, query = base:match("^(@?)(.*)")
  local names = (known[vim.b.f1_root] or {})[sign == "@" and "paths" or "symbols"]
  local words = vim.tbl_map(function(name)
    -- `equal` keeps Neovim from dropping the names that only contain the query.
    return { word = sign .. name, equal = 1 }
  end, names and names:matching(query, SHOWN) or {})
  return { words = words, refresh = "always" }
end

---@param buf integer
function M.attach(buf)
  local call = "v:lua.require'f1.ui.compose.completion'.complete"
  vim.bo[buf].omnifunc, vim.bo[buf].completefunc, vim.bo[buf].completeopt = call, call, "menuone,noselect"
  vim.keymap.set("i", "@", function()
    local starts_word = not vim.api.nvim_get_current_line():sub(1, vim.fn.col(".") - 1):find("[^%s(]$")
    return starts_word and "@<C-x><C-o>" or "@"
  end, { buffer = buf, expr = true, desc = "Complete a path" })
end

---Lists the project's names afresh, in the background.
---@param root string
function M.refresh(root)
  if not core.load() or project.off_limits(root) then
    return
  end
  known[root] = known[root] or {}
  local settings = project_settings.read(root, root)
  async.run(function()
    known[root].paths = core.await(core.lib().list_paths(root, settings.ignore_dirs))
    known[root].symbols = map.in_time(root, settings):symbols()
  end)
end

return M
