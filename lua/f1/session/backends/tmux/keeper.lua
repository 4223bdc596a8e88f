-- What runs in tmux's pane: nvim -l keeper.lua FOLDER. It starts the agent, passes bytes both ways,
-- and does what can't wait for an editor to be there. `init.lua` lists the folder's files.
local common = dofile((arg[0]:gsub("keeper%.lua$", "common.lua")))
local follow_modes = dofile((arg[0]:gsub("keeper%.lua$", "modes.lua")))

-- tmux drops what it has yet to pass on when its pane ends.
local LINGER_MS = 300
-- For a system that is out of file watches.
local CHECK_MS = 1000

local folder = arg[1]
local job, lease, last_modes

---@param task f1.Task
---@return any result nil if it failed
local function await(task)
  local ok, result = task:poll()
  while ok == nil do
    vim.uv.sleep(1)
    ok, result = task:poll()
  end
  return ok and result or nil
end

---@param wanted string? the text of `hold`
local function set_lease(wanted)
  if wanted and not lease then
    local hold = vim.json.decode(wanted)
    local open = package.loadlib(hold.library, "luaopen_f1_core")
    lease = open and await(open().acquire(hold.state, hold.root))
    if lease then
      common.write(folder .. "/held", "")
    else
      os.remove(folder .. "/hold")
    end
  elseif lease and not wanted then
    await(lease:release())
    lease = nil
    os.remove(folder .. "/held")
  end
end

local function obey_folder()
  set_lease(common.read(folder .. "/hold"))
  if not vim.uv.fs_stat(folder .. "/command") then
    vim.fn.jobstop(job)
  end
end

---@param code integer
local function finish(code)
  set_lease(nil)
  if os.rename(folder .. "/command", folder .. "/ended") then
    common.write(folder .. "/ended", tostring(code))
    vim.uv.sleep(LINGER_MS)
  else
    vim.fn.delete(folder, "rf") -- the editor that stopped the agent may have quit since
  end
  os.exit(0)
end

---@return table<string, string>
local function environment()
  local env = vim.fn.environ()
  for _, name in ipairs(common.TMUX_SETS) do
    env[name], env[common.SAVED_AS .. name] = env[common.SAVED_AS .. name], nil
  end
  -- With these the agent's own `tmux` commands would go to F1's server.
  env.TMUX, env.TMUX_PANE = nil, nil
  return env
end

---@param lines string[] in which a newline stands for NUL
local function on_output(_, lines)
  for index, line in ipairs(lines) do
    lines[index] = line:gsub("\n", "\0")
  end
  local output = table.concat(lines, "\n")
  -- An agent takes tmux's answer to a later question to mean that none is coming, so these go first.
  local answers, modes = follow_modes(output)
  pcall(vim.api.nvim_chan_send, job, answers)
  if modes and modes ~= last_modes then
    last_modes = modes
    common.write(folder .. "/modes", modes)
  end
  common.show(output)
end

local tty = common.terminal(function(columns, rows)
  pcall(vim.fn.jobresize, job, columns, rows)
end)
local columns, rows = tty:get_winsize()
local pid
local started, problem = pcall(function()
  job = vim.fn.jobstart(vim.json.decode(assert(common.read(folder .. "/command"))).cmd, {
    pty = true,
    width = columns,
    height = rows,
    clear_env = true,
    env = environment(),
    on_stdout = on_output,
    on_exit = function(_, code)
      vim.uv.kill(-pid, "sigkill")
      finish(code)
    end,
  })
  pid = vim.fn.jobpid(job)
end)
if not started then
  common.show(("F1: the agent didn't start: %s\r\n"):format(problem))
  finish(127)
end
common.write(folder .. "/agent", vim.json.encode({ pid = pid, device = vim.api.nvim_get_chan_info(job).pty }))

tty:read_start(vim.schedule_wrap(function(_, bytes)
  if bytes then
    pcall(vim.api.nvim_chan_send, job, bytes)
  else
    vim.fn.jobstop(job)
  end
end))
assert(vim.uv.new_fs_event()):start(folder, {}, vim.schedule_wrap(obey_folder))
assert(vim.uv.new_timer()):start(0, CHECK_MS, vim.schedule_wrap(obey_folder))
common.wait_for_ever()
