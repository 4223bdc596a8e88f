-- Gets the Rust library and says where it is. Requires none of F1, so `build.lua` can run it alone.
local M = {}

---The plugin's folder.
M.root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h:h")

local LIBRARY_DIR = M.root .. "/lib"
local EXTENSION = vim.fn.has("win32") == 1 and "dll" or "so"
local FAILURE_LINES = 15

---@param path string
---@return string
local function read(path)
  local file = io.open(path, "rb")
  local text = file and file:read("*a")
  return file and file:close() and text or ""
end

---@return string[] paths from the plugin's folder
local function sources()
  local paths = { "Cargo.lock", "Cargo.toml", "scripts/link_args.rs" }
  for name, kind in vim.fs.dir(M.root .. "/src", { depth = math.huge }) do
    -- Data that is compiled in counts too, but not the hidden files and backups of editors.
    if kind ~= "directory" and not (("/" .. name):find("/%.") or name:find("~$")) then
      table.insert(paths, "src/" .. name)
    end
  end
  return paths
end

---The same for the same sources, whatever line ends git checked them out with.
---@param paths string[]
---@return string
local function hash_of(paths)
  local parts = {}
  table.sort(paths)
  for _, path in ipairs(paths) do
    local text = read(M.root .. "/" .. path)
    text = text:find("\r", 1, true) and text:gsub("\r\n", "\n") or text
    table.insert(parts, ("%s %d\n%s"):format(path, #text, text))
  end
  return vim.fn.sha256(table.concat(parts)):sub(1, 32)
end

---The hash of the sources. Reading them all would delay the first `:F1`, so it is noted in a file,
---with the sizes and times for which it holds.
---@return string
function M.version()
  local paths, facts = sources(), {}
  for index, path in ipairs(paths) do
    local stat = vim.uv.fs_stat(M.root .. "/" .. path)
    facts[index] = stat and ("%s %d %d %d"):format(path, stat.size, stat.ctime.sec, stat.ctime.nsec) or path
  end
  local stamp, note = table.concat(facts, "\n"), LIBRARY_DIR .. "/sources"
  local noted, noted_stamp = read(note):match("^(%x+)\n(.*)")
  if noted_stamp == stamp then
    return noted
  end
  local version = hash_of(paths)
  -- A note that is cut short, or can't be written, only costs the time of the hash.
  local file = io.open(note, "wb")
  if file then
    file:write(version, "\n", stamp)
    file:close()
  end
  return version
end

---The library is named after its sources. An update therefore can't be paired with an older
---build, and a build never overwrites a file that a running Neovim has loaded.
---@return string
function M.library()
  return ("%s/f1_core-%s.%s"):format(LIBRARY_DIR, M.version(), EXTENSION)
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

---Loads another file of this folder, which must require none of F1 either.
---@param name string
---@return table
local function sibling(name)
  return dofile(("%s/lua/f1/core/%s.lua"):format(M.root, name))
end

---Runs a program, and waits for it inside the current coroutine.
---@param cmd string[]
---@param on_line? fun(line: string) gets what it says on its standard error
---@return string output
local function run(cmd, on_line)
  local program = sibling("project").program(cmd[1]) or error(cmd[1] .. " is not on PATH", 0)
  local thread, log, partial = coroutine.running(), {}, ""
  local function on_stderr(_, chunk)
    local lines = vim.split(partial .. (chunk or "\n"), "\r?\n")
    partial = table.remove(lines)
    for _, line in ipairs(lines) do
      log[#log + 1] = line ~= "" and line or nil
      if on_line and line ~= "" then
        on_line(vim.trim(line))
      end
    end
  end
  local options = { cwd = M.root, stderr = vim.schedule_wrap(on_stderr) }
  vim.system(
    { program, unpack(cmd, 2) },
    options,
    vim.schedule_wrap(function(result)
      assert(coroutine.resume(thread, result))
    end)
  )
  local result = coroutine.yield()
  if result.code ~= 0 or result.signal ~= 0 then
    error(table.concat(log, "\n", math.max(1, #log - FAILURE_LINES)), 0)
  end
  return result.stdout
end

---@param file string where the library is to be put
---@param on_line fun(line: string)
local function compile(file, on_line)
  local cmd =
    vim.split("cargo build --release --locked --lib --color=never --message-format=json-render-diagnostics", " ")
  local ok, result = pcall(run, cmd, on_line)
  if not ok then
    error("The build failed. It needs a current Rust and a C compiler. cargo said:\n" .. result, 0)
  end
  assert(vim.uv.fs_copyfile(assert(find_artifact(result), "cargo made no library"), file))
end

---@param file string where the library is to be put
---@param version string
---@param on_line fun(line: string)
local function obtain(file, version, on_line)
  local why_not = "$F1_FROM_SOURCE is set"
  if not vim.env.F1_FROM_SOURCE then
    on_line("Looking for a built library")
    local ok, err = pcall(sibling("download").fetch, run, M.root, version, file)
    if ok then
      return on_line("Downloaded the library")
    end
    why_not = err
  end
  local missing = ("No built library was used, because %s."):format(why_not)
  if not sibling("project").program("cargo") then
    error(missing .. " cargo is not on PATH. Install Rust from https://rustup.rs, then run `:F1 build`.", 0)
  end
  on_line(missing)
  compile(file, on_line)
end

---Downloads the library for these sources, or else builds it.
---@param on_line fun(line: string) gets the progress
---@param on_done fun(err: string?)
function M.run(on_line, on_done)
  local fresh = ("%s/fresh.%d"):format(LIBRARY_DIR, vim.uv.os_getpid())
  local function install()
    if vim.fn.isdirectory(LIBRARY_DIR) == 0 and not vim.uv.fs_mkdir(LIBRARY_DIR, tonumber("777", 8)) then
      error(("The library could not be put in %s, which can't be made."):format(LIBRARY_DIR), 0)
    end
    local library = M.library()
    obtain(fresh, M.version(), on_line)
    vim.iter(M.libraries()):each(vim.uv.fs_unlink)
    -- Copying over a loaded library crashes Neovim; a rename is safe.
    assert(vim.uv.fs_rename(fresh, library))
  end
  coroutine.wrap(function()
    local ok, err = pcall(install)
    vim.uv.fs_unlink(fresh)
    on_done(not ok and tostring(err) or nil)
  end)()
end

return M
