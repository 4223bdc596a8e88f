-- An agent's process, in a terminal buffer: starts it, carries bytes both ways, and ends it.
local core = require("f1.core")

local M = {}

-- More than any screen is tall, and few enough to read at every change.
local ROWS_READ = 200
local STATUS_QUERY = "\27]7501;?"

---@class f1.Terminal: f1.Backend
---@field buf integer
---@field job integer
---@field package leader integer the process that the job started
---@field package watchdog? { dismiss: function } ends the agent if Neovim is killed
local Terminal = {}
Terminal.__index = Terminal

---@param name string
local function wipe(name)
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    -- Neovim 0.11 puts the current folder before a name that begins with `f1://`.
    if vim.endswith(vim.api.nvim_buf_get_name(buf), name) then
      vim.api.nvim_buf_delete(buf, { force = true })
    end
  end
end

---A session file would run the command in a `term://` name again, without F1 and its arguments.
---@param buf integer
---@param name string
local function rename(buf, name)
  local old = vim.api.nvim_buf_get_name(buf)
  -- A session file may have brought back a buffer of this name.
  wipe(name)
  vim.cmd("silent keepalt noautocmd file " .. vim.fn.fnameescape(name))
  wipe(old)
end

---Makes the current buffer a terminal that runs `cmd`.
---@param cmd string[]
---@param options { cwd: string, env: table<string, string>, name: string } `name` is for the buffer
---@param handlers f1.BackendHandlers
---@return f1.Terminal
function M.start(cmd, options, handlers)
  local self = setmetatable({ buf = vim.api.nvim_get_current_buf(), running = true, takes_paste = false }, Terminal)
  local carried = ""
  self.job = vim.fn.jobstart(cmd, {
    term = true,
    cwd = options.cwd,
    env = next(options.env) and options.env or nil,
    on_stdout = function(_, lines)
      local output = carried .. table.concat(lines, "\n")
      for modes, switch in output:gmatch("\27%[%?([%d;]+)([hl])") do
        if modes:find("%f[%d]2004%f[%D]") then
          self.takes_paste = switch == "h"
        end
      end
      carried = output:sub(-24) -- a sequence may be split between two reads
      handlers.on_output()
    end,
    on_exit = function(_, code)
      self:kill()
      handlers.on_exit(code)
    end,
  })
  if self.job <= 0 then
    error(("%s can't be run"):format(cmd[1]), 0)
  end
  rename(self.buf, options.name)
  self.leader = vim.fn.jobpid(self.job)
  self.pid, self.device = self.leader, vim.api.nvim_get_chan_info(self.job).pty
  self.watchdog = core.load() and core.lib().watchdog(self.leader)

  -- The buffer follows the output a moment later, also while it is hidden.
  vim.api.nvim_buf_attach(self.buf, false, { on_lines = handlers.on_output })
  vim.api.nvim_create_autocmd("TermRequest", {
    buffer = self.buf,
    callback = function(event)
      if event.data.sequence == STATUS_QUERY then
        self:write(STATUS_QUERY .. "\27\\")
      elseif vim.startswith(event.data.sequence, "\27]7501;") then
        handlers.on_status(event.data.sequence:sub(#"\27]7501;" + 1))
      end
    end,
  })
  return self
end

---@param bytes string
function Terminal:write(bytes)
  -- It fails only when the agent has just exited, which on_exit is about to report.
  pcall(vim.fn.chansend, self.job, bytes)
end

---@return string[] rows the end of the buffer
---@return string title
function Terminal:screen()
  local first = math.max(0, vim.api.nvim_buf_line_count(self.buf) - ROWS_READ)
  return vim.api.nvim_buf_get_lines(self.buf, first, -1, false), vim.b[self.buf].term_title or ""
end

---@return { unread: boolean?, cooked: boolean? } input
function Terminal:input()
  return core.lib().tty_input(self.device or "")
end

---Asks the agent to end, as closing its terminal would.
function Terminal:hang_up()
  vim.fn.jobstop(self.job)
end

---Ends the agent and whatever is left of its process group.
function Terminal:kill()
  if self.running then
    self.running = false
    if vim.fn.has("unix") == 1 then
      vim.uv.kill(-self.leader, "sigkill")
    end
    if self.watchdog then
      self.watchdog:dismiss()
    end
  end
end

return M
