-- A child Neovim with the plugin, an empty home and a project, driven as a user would.
local files = require("support.files")

local M = {}

M.PLUGIN = vim.fn.getcwd()
local PATIENCE_MS = tonumber(vim.env.PATIENCE_MS or "") or 30000

-- Runs in the child. Messages and events are recorded; vim.ui.select answers from `picks`.
local RECORDER = [[
  vim.o.swapfile = false
  _G.messages, _G.events, _G.picks, _G.menus = {}, {}, {}, {}
  vim.notify = function(text) table.insert(messages, text) end
  vim.api.nvim_create_autocmd("User", { pattern = "F1*", callback = function(event)
    table.insert(events, vim.tbl_extend("force", event.data, { event = event.match }))
  end })
  vim.ui.select = function(items, options, done)
    local texts, wanted = vim.tbl_map(options.format_item or tostring, items), table.remove(picks, 1)
    table.insert(menus, texts)
    local index = wanted and vim.iter(ipairs(texts)):find(function(_, text) return text:find(wanted, 1, true) end)
    done(items[index], index)
  end
]]

local Editor = {}
Editor.__index = Editor
local open = {}

-- A folder with no other agent's or tool's program in reach, but for `git`, `tmux` and the system's own.
local function system_path(dir)
  vim.fn.mkdir(dir .. "/bin", "p")
  vim.uv.fs_symlink(vim.fn.exepath("git"), dir .. "/bin/git")
  vim.uv.fs_symlink(vim.env.TMUX_BIN and vim.env.TMUX_BIN .. "/tmux" or vim.fn.exepath("tmux"), dir .. "/bin/tmux")
  return dir .. "/bin:/usr/bin:/bin"
end

-- options: files or root, setup, env, columns, lines, plugin, before (Lua to run before the plugin loads),
-- and beside (another editor, whose home and project this one shares).
function M.start(options)
  options = options or {}
  local dir = options.beside and options.beside.dir
  if not dir then
    dir = assert(vim.uv.fs_mkdtemp(vim.uv.fs_realpath(vim.fs.dirname(vim.fn.tempname())) .. "/XXXXXX"))
    files.project(dir .. "/project", options.files)
    vim.fn.mkdir(dir .. "/home")
  end
  local self = setmetatable({ dir = dir, root = options.root or dir .. "/project", home = dir .. "/home" }, Editor)
  self.log = dir .. "/agent.log"
  local env = { HOME = self.home, PATH = system_path(dir), LANG = "C.UTF-8", TMPDIR = dir }
  local cmd = { vim.v.progpath, "--clean", "--embed", "--headless", "-n" }
  vim.list_extend(
    cmd,
    { "--cmd", ("lua vim.opt.rtp:prepend(%q) %s"):format(options.plugin or M.PLUGIN, options.before or "") }
  )
  self.job = vim.fn.jobstart(cmd, {
    rpc = true,
    cwd = self.root,
    clear_env = true,
    env = vim.tbl_extend("force", env, options.env or {}),
    on_exit = function()
      self.exited = true
    end,
  })
  table.insert(open, self)
  self:lua(RECORDER)
  self:cmd(("set columns=%d lines=%d"):format(options.columns or 160, options.lines or 40))
  if options.setup or M.persist then
    self:setup(options.setup or {})
  end
  return self
end

-- Runs the tests of another spec file with agents in tmux, but for those whose name matches `skip`.
function M.again_in_tmux(path, skip)
  local busted = getfenv(2)
  local function it(name, test)
    if not vim.iter(skip or {}):any(function(pattern)
      return name:find(pattern)
    end) then
      busted.it(name, test)
    end
  end
  busted.describe("in tmux,", function()
    busted.before_each(function()
      M.persist = true
    end)
    busted.after_each(function()
      M.persist = nil
    end)
    setfenv(assert(loadfile(path)), setmetatable({ it = it }, { __index = busted }))()
  end)
end

function M.stop_all()
  for _, editor in ipairs(open) do
    editor:quit()
  end
  for _, editor in ipairs(open) do
    editor:end_kept_agents()
  end
  for _, editor in ipairs(open) do
    vim.fn.delete(editor.dir, "rf")
  end
  open = {}
end

-- The saved records, the one used last first.
function Editor:records()
  local records = vim.tbl_map(function(path)
    return vim.json.decode(files.read(path) or "{}")
  end, vim.fn.glob(self.home .. "/.local/state/nvim/f1/sessions/*.json", true, true))
  table.sort(records, function(a, b)
    return (a.used or 0) > (b.used or 0)
  end)
  return records
end

function Editor:end_kept_agents()
  for _, path in ipairs(vim.fn.glob(self.home .. "/.local/state/nvim/f1/sessions/*.kept", true, true)) do
    local folder = vim.json.decode(files.read((path:gsub("kept$", "json"))) or "{}").kept
    if folder and os.remove(folder .. "/command") then
      vim.wait(3000, function()
        return not vim.uv.fs_stat(folder)
      end, 10)
      vim.fn.delete(folder, "rf")
    end
  end
end

function Editor:lua(code, ...)
  local mode = vim.rpcrequest(self.job, "nvim_get_mode")
  assert(not mode.blocking or mode.mode:sub(1, 1) ~= "r", "Neovim is waiting at a prompt")
  local result = vim.rpcrequest(self.job, "nvim_exec_lua", code, { ... })
  if result ~= vim.NIL then
    return result
  end
end

function Editor:get(expression, ...)
  return self:lua("return " .. expression, ...)
end

function Editor:cmd(command)
  self:lua("vim.cmd(...)", command)
end

-- Each argument is typed after Neovim has dealt with the one before.
function Editor:press(...)
  for _, keys in ipairs({ ... }) do
    vim.rpcrequest(self.job, "nvim_input", keys)
    vim.wait(30)
  end
end

function Editor:setup(options)
  self:lua("require('f1').setup(...)", vim.tbl_extend("keep", options, { persist = M.persist }))
end

-- The command of a stand-in agent with these faults. It logs to `self.log`.
function Editor:stand_in(...)
  return { vim.v.progpath, "--clean", "-l", M.PLUGIN .. "/scripts/demo/stand_in.lua", "log=" .. self.log, ... }
end

-- Puts a stand-in on PATH under the name of a real CLI.
function Editor:install(name, ...)
  local words = vim.tbl_map(vim.fn.shellescape, self:stand_in(...))
  files.script(self.dir .. "/bin/" .. name, "exec " .. table.concat(words, " ") .. ' "$@"')
end

-- What the stand-ins logged of one kind: start, paste, key, message, read or resize.
function Editor:logged(kind)
  return vim.tbl_filter(function(entry)
    return entry.event == kind
  end, files.json_lines(self.log))
end

function Editor:texts(kind)
  return vim.tbl_map(function(entry)
    return entry.text
  end, self:logged(kind))
end

function Editor:sessions()
  return self:get("require('f1').sessions()")
end

function Editor:session()
  local sessions = self:sessions()
  return sessions[#sessions] or {}
end

function Editor:lines(buf)
  return self:get("vim.api.nvim_buf_get_lines(..., 0, -1, false)", buf or 0)
end

function Editor:screen()
  local buf = self:session().buf
  return buf and table.concat(self:lines(buf), "\n") or ""
end

-- "rows columns\n", as the program in the current terminal sees it.
function Editor:pty_size()
  return self:get("vim.fn.system({ 'stty', 'size', '-F', vim.api.nvim_get_chan_info(vim.bo.channel).pty })")
end

function Editor:messages()
  return self:get("messages")
end

function Editor:events(name)
  return vim.tbl_filter(function(event)
    return event.event == name
  end, self:get("events"))
end

function Editor:states()
  return vim.tbl_map(function(event)
    return event.state
  end, self:events("F1State"))
end

function Editor:mode()
  return vim.rpcrequest(self.job, "nvim_get_mode").mode
end

function Editor:wait(what, condition, patience)
  local result
  local deadline = vim.uv.hrtime() + (patience or PATIENCE_MS) * 1e6
  repeat
    result = condition()
  until result or vim.uv.hrtime() > deadline or vim.wait(15)
  if not result then
    local ok, seen = pcall(function()
      return ("%s\n%s\n%s"):format(vim.inspect(self:sessions()), vim.inspect(self:messages()), self:screen())
    end)
    error(("Timed out waiting for %s.\n%s"):format(what, ok and seen:gsub(" +\n", "\n") or seen), 2)
  end
  return result
end

function Editor:wait_state(state, patience)
  self:wait("the state " .. state, function()
    return self:session().state == state
  end, patience)
end

function Editor:wait_ready(count, patience)
  self:wait("F1Ready", function()
    return #self:events("F1Ready") >= (count or 1)
  end, patience)
end

function Editor:wait_message(part)
  return self:wait("a message with " .. part, function()
    return vim.iter(self:messages()):find(function(message)
      return message:find(part, 1, true)
    end)
  end)
end

function Editor:wait_screen(part)
  self:wait(part .. " on the screen", function()
    return self:screen():find(part, 1, true)
  end)
end

function Editor:wait_logged(kind, count)
  return self:wait(("%d of %s"):format(count or 1, kind), function()
    return self:logged(kind)[count or 1]
  end)
end

function Editor:wait_file(name)
  return self:wait(name, function()
    return files.read(self.root .. "/" .. name)
  end)
end

function Editor:snapshot()
  return files.snapshot(self.root)
end

function Editor:wait_restored(snapshot)
  pcall(self.wait, self, "the workspace", function()
    return vim.deep_equal(snapshot, self:snapshot())
  end, 5000)
  require("luassert").same(snapshot, self:snapshot())
end

function Editor:wait_exit()
  assert(
    vim.wait(PATIENCE_MS, function()
      return self.exited
    end),
    "Neovim is still running"
  )
end

function Editor:quit()
  if not self.exited then
    pcall(vim.rpcnotify, self.job, "nvim_input", "<C-\\><C-n><Cmd>qa!<CR>")
    if not vim.wait(5000, function()
      return self.exited
    end, 5) then
      self:kill()
    end
  end
end

function Editor:kill(signal)
  vim.uv.kill(vim.fn.jobpid(self.job), signal or "sigkill")
  self:wait_exit()
end

return M
