-- Which project a folder belongs to.
local M = {}

---@param path string
---@return string path absolute, with links resolved as far as it exists
function M.real(path)
  path = vim.fs.abspath(path)
  local real = vim.uv.fs_realpath(path)
  if not real and vim.fs.dirname(path) ~= path then
    real = vim.fs.joinpath(M.real(vim.fs.dirname(path)), vim.fs.basename(path))
  end
  return vim.fs.normalize(real or path, { expand_env = false })
end

---The folder that the user is working in. In one of F1's own buffers that is its project.
---@return string
function M.current_dir()
  return vim.b.f1_root or M.real(vim.fn.getcwd())
end

---The nearest folder upwards that holds `.git`, else `dir` itself.
---@param dir? string
---@return string
function M.root(dir)
  dir = dir and M.real(dir) or M.current_dir()
  -- Not vim.fs.root, which takes a `$` in a folder's name for a variable.
  for folder in vim.fs.parents(dir .. "/.git") do
    if vim.uv.fs_stat(folder .. "/.git") then
      return M.real(folder)
    end
  end
  return dir
end

---Why F1 must not scan `root` or write in it, if there is a reason.
---@param root string
---@return string?
function M.off_limits(root)
  if root == M.real(vim.uv.os_homedir() or "/") then
    return "this is your home folder, not a project"
  elseif root == vim.fs.dirname(root) then
    return "this is the filesystem's root, not a project"
  end
end

---@param root string
---@param path string
---@return string path from `root` when it is inside, else absolute
function M.relative(root, path)
  local prefix = root:gsub("/$", "") .. "/"
  -- The folder's links are resolved, as the root's are; a file that is a link keeps its name.
  local real = vim.fs.joinpath(M.real(vim.fs.dirname(path)), vim.fs.basename(path))
  return vim.startswith(real, prefix) and real:sub(#prefix + 1) or real
end

return M
