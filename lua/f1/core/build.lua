-- Builds the Rust library and says where it is. Requires none of F1, so `build.lua` can run it alone.
local bit = require("bit")

local M = {}

---The plugin's folder.
M.root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h")

local LIBRARY_DIR = M.root .. "/lib"
local EXTENSION = vim.fn.has("win32") == 1 and "dll" or "so"
local FAILURE_LINES = 15

---djb2. `sha256()` would be half the time of the first `:F1`, and this need only tell versions apart.
---@param text string
---@return string
local function checksum(text)
  local hash = 5381
  for index = 1, #text do
    hash = bit.tobit(bit.lshift(hash, 5) + hash + text:byte(index))
  end
  return bit.tohex(hash)
end

---@return string
local function hash_of_sources()
  local paths = { "Cargo.lock", "Cargo.toml" }
  for name, kind in vim.fs.dir(M.root .. "/src", { depth = math.huge }) do
    if kind == "file" and vim.endswith(name, ".rs") then
      table.insert(paths, "src/" .. name)
    end
  end
  table.sort(paths)
  local texts = {}
  for _, path in ipairs(paths) do
    local file = io.open(M.root .. "/" .. path, "r")
    if file then
      table.insert(texts, file:read("*a"))
      file:close()
    end
  end
  return checksum(table.concat(texts))
end

---The library is named after its sources. An update therefore can't be paired with an older
---build, and a build never overwrites a file that a running Neovim has loaded.
---@return string
function M.library()
  return ("%s/f1_core-%s.%s"):format(LIBRARY_DIR, hash_of_sources(), EXTENSION)
end

---Every library that is here, current or not.
---@return string[]
function M.libraries()
  local paths = {}
  for name in vim.fs.dir(LIBRARY_DIR) do
    if vim.endswith(name, "." .. EXTENSION) then
      table.insert(paths, LIBRARY_DIR .. "/" .. name)
    end
  end
  return paths
end

---Cargo says where it put the library, so CARGO_TARGET_DIR and `build.target` need no guessing.
---@param messages string cargo's output, one JSON object a line
---@return string?
local function find_artifact(messages)
  for line in vim.gsplit(messages, "\n", { trimempty = true }) do
    local ok, message = pcall(vim.json.decode, line)
    if ok and message.reason == "compiler-artifact" and message.target.name == "f1_core" then
      return vim.iter(message.filenames):find(function(path)
        return path:match("%.so$") or path:match("%.dylib$") or path:match("%.dll$")
      end)
    end
  end
end

---@param artifact string?
---@param library string
local function install(artifact, library)
  assert(artifact, "cargo made no library")
  vim.fn.mkdir(LIBRARY_DIR, "p")
  -- Copying over a loaded library crashes Neovim; a rename is safe.
  local fresh = ("%s.%d"):format(library, vim.uv.os_getpid())
  assert(vim.uv.fs_copyfile(artifact, fresh))
  for _, old in ipairs(M.libraries()) do
    vim.uv.fs_unlink(old)
  end
  assert(vim.uv.fs_rename(fresh, library))
end

---@param on_line fun(line: string) gets cargo's progress
---@param on_done fun(err: string?)
function M.run(on_line, on_done)
  if vim.fn.executable("cargo") == 0 then
    return on_done("cargo is not on PATH. Install Rust from https://rustup.rs, then run `:F1 build`.")
  end
  local library, log, partial = M.library(), {}, ""
  local function on_stderr(_, chunk)
    local lines = vim.split(partial .. (chunk or ""), "\r?\n")
    partial = table.remove(lines)
    for _, line in ipairs(lines) do
      table.insert(log, line)
      on_line(vim.trim(line))
    end
  end
  local function on_exit(result)
    if result.code ~= 0 or result.signal ~= 0 then
      local cause = table.concat(log, "\n", math.max(1, #log - FAILURE_LINES))
      return on_done("The build failed. It needs a current Rust and a C compiler. cargo said:\n" .. cause)
    end
    local ok, err = pcall(install, find_artifact(result.stdout), library)
    on_done(not ok and ("The library could not be put in %s: %s"):format(LIBRARY_DIR, err) or nil)
  end
  vim.system(
    { "cargo", "build", "--release", "--locked", "--lib", "--color=never", "--message-format=json-render-diagnostics" },
    { cwd = M.root, stderr = vim.schedule_wrap(on_stderr) },
    vim.schedule_wrap(on_exit)
  )
end

return M
