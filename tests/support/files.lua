-- Real folders and repositories for the tests.
local M = {}

function M.write(path, text)
  vim.fn.mkdir(vim.fs.dirname(vim.fn.simplify(path)), "p")
  local file = assert(io.open(vim.fn.simplify(path), "wb"))
  file:write(text)
  file:close()
end

function M.read(path)
  local file = io.open(path, "rb")
  local text = file and file:read("*a")
  return file and file:close() and text
end

function M.script(path, body)
  M.write(path, "#!/bin/sh\n" .. body .. "\n")
  vim.uv.fs_chmod(path, tonumber("755", 8))
end

function M.json_lines(path)
  local entries = {}
  for line in (M.read(path) or ""):gmatch("([^\n]*)\n") do
    table.insert(entries, vim.json.decode(line))
  end
  return entries
end

function M.git(root, ...)
  local cmd = { "git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", ... }
  local env = { GIT_CONFIG_GLOBAL = "/dev/null", GIT_OPTIONAL_LOCKS = "0" }
  local result = vim.system(cmd, { cwd = root, env = env }):wait()
  assert(result.code == 0, result.stderr)
  return result.stdout
end

-- A repository with one commit.
function M.project(root, files)
  local defaults = {
    ["package.json"] = '{"name": "demo-shop", "version": "1.2.3", "scripts": {"test": "node --test"}}\n',
    ["src/cart.js"] = "export function addToCart(item) {\n  return [item];\n}\n\nexport class Basket {}\n",
    ["src/pay.js"] = 'import { addToCart } from "./cart.js";\n\nexport function checkout() {\n  addToCart(1);\n}\n',
  }
  for name, text in pairs(vim.tbl_extend("force", defaults, files or {})) do
    M.write(root .. "/" .. name, text)
  end
  M.git(root, "init", "-q")
  M.git(root, "add", "-A")
  M.git(root, "commit", "-qm", "Start")
  return root
end

-- Every entry outside .git, with all that "exactly as it was" covers.
function M.snapshot(root)
  local entries = {}
  local function outside_git(name)
    return name ~= ".git"
  end
  for name in vim.fs.dir(root, { depth = 20, skip = outside_git }) do
    local path = root .. "/" .. name
    local stat = vim.uv.fs_lstat(path) or { type = "vanished" }
    entries[name] = { type = stat.type, mode = stat.mode, owner = stat.uid, target = vim.uv.fs_readlink(path) }
    if stat.type == "file" then
      entries[name].bytes, entries[name].modified, entries[name].links = M.read(path), stat.mtime, stat.nlink
    end
  end
  return entries
end

function M.is_running(pid)
  local state = vim.system({ "ps", "-o", "stat=", "-p", tostring(pid) }):wait().stdout
  return state:match("^%s*[^Z%s]") ~= nil
end

return M
