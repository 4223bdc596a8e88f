-- Keeps each project's unsent prompt on disk, so that it outlives its buffer and Neovim.
local core = require("f1.core")

local M = {}

---Each Neovim has a file of its own, so two in one project never overwrite each other's text.
---@param root string
---@param pid? integer|string
---@return string
local function path_of(root, pid)
  return ("%s/drafts/%s-%s.md"):format(core.dir("state"), vim.fn.sha256(root):sub(1, 16), pid or vim.uv.os_getpid())
end

---@param root string
---@param lines string[]
function M.save(root, lines)
  local path = path_of(root)
  if not table.concat(lines):find("%S") then
    vim.fn.delete(path)
    return
  end
  vim.fn.mkdir(vim.fs.dirname(path), "p", "0700")
  vim.fn.writefile(lines, path .. ".new")
  assert(vim.uv.fs_rename(path .. ".new", path))
end

---This Neovim's draft, with those of any that have ended.
---@param root string
---@return string[]
function M.load(root)
  local lines, taken, own = {}, {}, path_of(root)
  for name in vim.fs.dir(vim.fs.dirname(own)) do
    local pid = math.floor(tonumber(name:match("%-(%d+)%.md$")) or 0)
    local path = path_of(root, pid)
    if vim.fs.basename(path) == name and (path == own or vim.uv.kill(pid, 0) ~= 0) then
      vim.list_extend(lines, vim.fn.readfile(path))
      taken[#taken + 1] = path ~= own and path or nil
    end
  end
  M.save(root, lines)
  vim.iter(taken):each(vim.fn.delete)
  return lines
end

return M
