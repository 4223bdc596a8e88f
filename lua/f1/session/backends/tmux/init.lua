-- An agent that outlives Neovim. Each has a tmux server of its own, which reads none of the user's
-- config and has that launch's environment.
--
--   agent <-> keeper.lua <-> tmux <-> bridge.lua <-> Neovim's terminal
--
-- tmux is driven in control mode, so it draws nothing and takes no key: the agent's own bytes reach
-- Neovim's terminal, and back. tmux's copy of the screen is for the next Neovim to start from.
--
-- All of them meet in the session's scratch folder, whose files are:
--   tmux      the server's socket
--   command   what the keeper runs, with its `format`. Removing it ends the agent.
--   agent     the agent's pid and terminal
--   modes     the sequences that put a new terminal in the agent's modes
--   hold      asks the keeper for a lease on F1's files in the project; `held` says that it has one
--   ended     the agent's exit code, if it has exited by itself
local async = require("f1.core.async")
local build = require("f1.core.build")
local core = require("f1.core")
local project = require("f1.core.project")
local saved = require("f1.session.saved")
local terminal = require("f1.session.backends.terminal")

local M = {}

local FORMAT = 1
local PROGRAMS = build.root .. "/lua/f1/session/backends/tmux/"
-- macOS allows 104 bytes for a socket's path.
local MAX_FOLDER_BYTES = 95
local PATIENCE_MS, POLL_MS = 3000, 2

---@type table<string, true> the programs that have been seen to work
local working = {}

---@param folder string
---@param arguments string[]
---@return vim.SystemCompleted
local function run(folder, arguments)
  local cmd = { assert(project.program("tmux"), "tmux is not on PATH"), "-f", "/dev/null", "-S", folder .. "/tmux" }
  return async.await(function(done)
    vim.system(vim.list_extend(cmd, arguments), { timeout = PATIENCE_MS }, vim.schedule_wrap(done))
  end)
end

---A private folder that outlasts Neovim and a logout, and is short enough to hold sockets.
---@return string
function M.make_folder()
  local template = core.dir("state") .. "/running/f1-XXXXXX"
  template = #template > MAX_FOLDER_BYTES and "/tmp/f1-XXXXXX" or template
  vim.fn.mkdir(vim.fs.dirname(template), "p", "0700")
  return (assert(vim.uv.fs_mkdtemp(template)))
end

---Whether `make_folder` could have given this path to this user. A record names it, and F1 deletes it.
---@param folder string
---@return boolean
function M.is_folder(folder)
  local stat = folder:match("/f1%-%w%w%w%w%w%w$") and vim.uv.fs_lstat(folder)
  return stat ~= nil and stat.type == "directory" and stat.uid == vim.uv.getuid()
end

---Why tmux can't run an agent, if it can't.
---@param folder string
---@return string?
function M.problem(folder)
  local program = project.program("tmux")
  if not program then
    return "tmux is not on PATH"
  elseif not working[program] then
    local result = run(folder, { "-S", folder .. "/probe", "start-server", ";", "display", "-p", "#{version}" })
    local version = vim.trim(result.stdout or "")
    if result.code ~= 0 or version == "" then
      return ("tmux failed (%s)"):format(vim.trim(result.stderr or ""):match("^[^\n]+") or "with no message")
    elseif version:match("^[0-2]%.") then
      return ("tmux %s is older than 3.0"):format(version)
    end
    working[program] = true
  end
end

---@param folder string
---@return boolean
function M.is_running(folder)
  if not (M.is_folder(folder) and vim.uv.fs_stat(folder .. "/command")) then
    return false
  end
  local connected, channel = pcall(vim.fn.sockconnect, "pipe", folder .. "/tmux", vim.empty_dict())
  return connected and channel > 0 and vim.fn.chanclose(channel) == 1
end

---Ends the agent, whether or not a Neovim shows it.
---@param folder string
function M.stop(folder)
  os.remove(folder .. "/command")
end

---Makes the Neovim that shows the agent let go of it.
---@param folder string
function M.detach_others(folder)
  run(folder, { "detach-client", "-s", "f1" })
end

---Keeps F1's files in `root` for as long as the agent runs, whatever happens to Neovim.
---@param folder string
---@param root string
function M.hold(folder, root)
  local lease = { library = core.loaded_from, state = project.journal_dir(), root = root }
  core.lib().write_private(folder .. "/hold", vim.json.encode(lease))
end

---Undoes `hold`, and returns when the keeper has let go.
---@param folder string
function M.release(folder)
  os.remove(folder .. "/hold")
  local deadline = async.now() + PATIENCE_MS
  while vim.uv.fs_stat(folder .. "/held") and async.now() < deadline do
    async.sleep(POLL_MS)
  end
end

---Makes the current buffer a terminal that shows the agent.
---@param cmd string[]? starts it; without this it is already running
---@param options { cwd: string, env: table<string, string>, name: string, folder: string }
---@param handlers f1.BackendHandlers
---@return f1.Backend
function M.start(cmd, options, handlers)
  local folder = options.folder
  if cmd then
    -- In a file, since tmux's arguments are there for every user of the machine to read.
    assert(core.lib().write_private(folder .. "/command", vim.json.encode({ format = FORMAT, cmd = cmd })))
  end
  local tmux = assert(project.program("tmux"), "tmux is not on PATH")
  local bridge = { vim.v.progpath, "-l", PROGRAMS .. "bridge.lua", tmux, folder, cmd and "start" or "attach" }
  local backend, agent
  backend = terminal.start(
    vim.list_extend(bridge, { vim.o.background }),
    options,
    vim.tbl_extend("force", handlers, {
      on_output = function()
        agent = agent or saved.read_json(folder .. "/agent")
        backend.pid, backend.device = agent and agent.pid, agent and agent.device
        handlers.on_output()
      end,
    })
  )
  backend.pid, backend.device = nil, nil
  function backend.goes_on()
    return M.is_running(folder)
  end
  return backend
end

return M
