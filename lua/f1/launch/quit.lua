-- Quitting Neovim with agents running. None is touched until Neovim is really leaving.
--
-- `:wqa` refuses to quit while a terminal's job runs (E948), though `:qa` doesn't. So F1 turns it
-- into `:wall` and `:qall`, which Neovim is free to refuse for any reason of its own.
local core = require("f1.core")
local sessions = require("f1.session")

local M = {}

-- Time for an agent to save its state after SIGHUP.
local GRACE_MS = 100

---@return boolean
local function only_agents_are_running()
  local running = vim.tbl_filter(function(buf)
    return vim.bo[buf].buftype == "terminal" and vim.fn.jobwait({ vim.bo[buf].channel }, 0)[1] == -1
  end, vim.api.nvim_list_bufs())
  return #running > 0 and vim.iter(running):all(function(buf)
    return vim.b[buf].f1_session ~= nil
  end)
end

local function rewrite_typed_command()
  local name, bang = vim.fn.getcmdline():match("^[%s:]*(%a+)(!?)%s*$")
  local command = name and not vim.v.event.abort and vim.fn.fullcommand(name)
  if (command == "wqall" or command == "xall") and only_agents_are_running() then
    vim.fn.setcmdline(("wall%s | qall"):format(bang))
  end
end

local is_quitting = false

---A mapping or a script runs `:wqa` without a command line. Of the commands that quit, only that
---one then tries to write a running terminal, which is the moment to finish it.
local function finish_refused_command()
  if not (is_quitting and only_agents_are_running()) then
    return
  end
  is_quitting = false
  -- The buffers before this one have had their turn, and `:wall` would stop at the terminal again.
  local later = vim.tbl_filter(function(buf)
    return buf > vim.api.nvim_get_current_buf() and vim.bo[buf].modified
  end, vim.api.nvim_list_bufs())
  pcall(function()
    for _, buf in ipairs(later) do
      vim.api.nvim_buf_call(buf, vim.cmd.update)
    end
    vim.cmd.qall()
  end)
end

local function note_quit()
  is_quitting = true
  vim.api.nvim_create_autocmd("SafeState", {
    once = true,
    callback = function()
      is_quitting = false
    end,
  })
end

local function end_agents()
  local backends = {}
  for _, session in ipairs(sessions.all()) do
    table.insert(backends, session.backend)
    session:close()
  end
  vim.wait(GRACE_MS, function()
    return not vim.iter(backends):any(function(backend)
      return backend.running
    end)
  end, 2)
  for _, backend in ipairs(backends) do
    backend:kill()
  end
end

function M.watch()
  local group = vim.api.nvim_create_augroup("f1.quit", {})
  vim.api.nvim_create_autocmd("CmdlineLeave", { group = group, pattern = ":", callback = rewrite_typed_command })
  vim.api.nvim_create_autocmd("ExitPre", { group = group, callback = note_quit })
  vim.api.nvim_create_autocmd("BufWriteCmd", {
    group = group,
    pattern = "f1://session/*",
    nested = true,
    callback = finish_refused_command,
  })
  core.on_quit(end_agents)
end

return M
