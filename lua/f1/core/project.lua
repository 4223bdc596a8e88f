-- Which project a folder belongs to.
local M = {}

-- Git's index takes about 100 bytes a file.
local LARGE_INDEX_BYTES = 500 * 1000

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

---The nearest folder upwards that holds `.git`, else `dir` itself. A repository in the home folder
---or in the filesystem's root holds dotfiles, and is not the project of every folder below it.
---@param dir? string
---@return string
function M.root(dir)
  dir = dir and M.real(dir) or M.current_dir()
  -- Not vim.fs.root, which takes a `$` in a folder's name for a variable.
  for folder in vim.fs.parents(dir .. "/.git") do
    if vim.uv.fs_stat(folder .. "/.git") then
      return M.off_limits(M.real(folder)) and dir or M.real(folder)
    end
  end
  return dir
end

---Where the program `name` is. Not `exepath()`, which would run a project's own file of that name:
---it follows a relative entry of PATH, and on Windows it looks in the current folder first.
---@param name string a bare name, or a path
---@param path? string instead of $PATH
---@return string? program absolute
function M.program(name, path)
  local windows = vim.fn.has("win32") == 1
  local candidates = { name }
  if not name:find(windows and "[/\\]" or "/") then
    candidates = {}
    for folder in vim.gsplit(path or vim.env.PATH or "", windows and ";" or ":", { plain = true }) do
      folder = windows and folder:gsub('"', "") or folder
      if vim.fn.isabsolutepath(folder) == 1 and not vim.startswith(folder, "~") then
        table.insert(candidates, vim.fs.joinpath(folder, name))
      end
    end
  end
  for _, candidate in ipairs(candidates) do
    -- Given a path, it looks nowhere else, and adds the extensions that Windows runs.
    local program = vim.fn.exepath(candidate)
    if program ~= "" then
      return program
    end
  end
end

---The folder for the journals of what F1 has put in projects. It is the default Neovim's whatever
---$NVIM_APPNAME says, since launches that can't see each other would remove each other's files.
---@return string
function M.journal_dir()
  local state = vim.fs.normalize(vim.fn.stdpath("state") --[[@as string]], { expand_env = false })
  -- The name may have several parts, and on Windows the last ends in "-data".
  for _ in (vim.env.NVIM_APPNAME or "nvim"):gmatch("[^/\\]+") do
    state = vim.fs.dirname(state)
  end
  return vim.fs.joinpath(state, vim.fn.has("win32") == 1 and "nvim-data" or "nvim", "f1")
end

---Whether reading the whole project would keep the user waiting, judged without listing it.
---@param root string
---@return boolean
function M.is_large(root)
  local git = root .. "/.git"
  local is_link, lines = pcall(vim.fn.readfile, git, "", 1)
  local folder = is_link and (lines[1] or ""):match("^gitdir: (.+)") or git
  folder = vim.fn.isabsolutepath(folder) == 1 and folder or root .. "/" .. folder
  return (vim.uv.fs_stat(folder .. "/index") or { size = 0 }).size > LARGE_INDEX_BYTES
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
