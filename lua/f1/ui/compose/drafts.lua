-- Keeps each project's unsent prompt on disk, so that it outlives its buffer and Neovim.
local core = require("f1.core")
local notify = require("f1.core.notify")

local M = {}

---@type table<string, string[]> by root: the drafts that could not be written
local unsaved = {}

---Each Neovim has a file of its own, so two in one project never overwrite each other's text.
---@param root string
---@param pid? integer|string
---@return string
local function path_of(root, pid)
  return ("%s/drafts/%s-%s.md"):format(core.dir("state"), vim.fn.sha256(root):sub(1, 16), pid or vim.uv.os_getpid())
end

---A failure is one message, and the draft then lasts as long as this Neovim.
---@param root string
---@param lines string[]
---@return boolean saved
function M.save(root, lines)
  local path, text = path_of(root), table.concat(lines, "\n") .. "\n"
  if not text:find("%S") then
    vim.uv.fs_unlink(path)
    unsaved[root] = unsaved[root] and {}
    return true
  end
  local library, err = core.load()
  if library then
    err = select(2, library.write_private(path, text))
  end
  if err and not unsaved[root] then
    notify.warn("%s The draft is kept only until Neovim ends.", err)
  end
  unsaved[root] = err and lines or nil
  return not err
end

---This Neovim's draft, with those of any that have ended.
---@param root string
---@return string[]
function M.load(root)
  if unsaved[root] then
    return unsaved[root]
  end
  local lines, taken, own = {}, {}, path_of(root)
  for name in vim.fs.dir(vim.fs.dirname(own)) do
    local pid = math.floor(tonumber(name:match("%-(%d+)%.md$")) or 0)
    local path = path_of(root, pid)
    if
      vim.fs.basename(path) == name
      and vim.fn.filereadable(path) == 1
      and (path == own or vim.uv.kill(pid, 0) ~= 0)
    then
      vim.list_extend(lines, vim.fn.readfile(path))
      taken[#taken + 1] = path ~= own and path or nil
    end
  end
  if M.save(root, lines) then
    vim.iter(taken):each(vim.fn.delete)
  end
  return lines
end

return M
