-- Quitting Neovim with agents running: none survives, and `:wqa` works.
local core = require("f1.core")
local sessions = require("f1.session")

local M = {}

-- Time for an agent to save its state after SIGHUP.
local GRACE_MS = 100

---@return f1.Terminal[]
local function running_terminals()
  return vim
    .iter(sessions.all())
    :map(function(session)
      return session.terminal and session.terminal.running and session.terminal or nil
    end)
    :totable()
end

---@return integer[] bufs with changes that would stop `:qa`
local function unsaved()
  return vim.tbl_filter(function(buf)
    local kind = vim.bo[buf].buftype
    return vim.bo[buf].modified and (kind == "" or kind == "acwrite")
  end, vim.api.nvim_list_bufs())
end

---@return boolean
local function other_terminal_runs()
  return vim.iter(vim.api.nvim_list_bufs()):any(function(buf)
    return vim.bo[buf].buftype == "terminal"
      and not vim.b[buf].f1_session
      and vim.fn.jobwait({ vim.bo[buf].channel }, 0)[1] == -1
  end)
end

---@param buf integer
---@return boolean
local function can_be_written(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  return not vim.bo[buf].readonly and vim.fn.filewritable(name) == 1
end

---`:wqa` refuses to quit while a terminal's job runs (E948), and Neovim doesn't say which command
---is quitting. An agent must never be lost to a quit that then fails, so they are hung up on
---beforehand only when it is sure to succeed; otherwise a `:wqa` that they stopped is finished.
---@param typed_wqa boolean
local function before_exit(typed_wqa)
  if #running_terminals() == 0 or other_terminal_runs() then
    return
  end
  local changed = unsaved()
  -- With files left to edit, `:q` asks to be repeated.
  if (typed_wqa and vim.iter(changed):all(can_be_written)) or (#changed == 0 and vim.fn.argc(-1) <= 1) then
    return vim.iter(running_terminals()):each(function(terminal)
      terminal:hang_up()
    end)
  end
  vim.v.errmsg = ""
  vim.schedule(function()
    if #unsaved() == 0 and (#changed > 0 or vim.v.errmsg:find("E948")) then
      vim.cmd.quitall()
    end
  end)
end

---@param close fun(session: f1.Session)
function M.watch(close)
  local group, typed_wqa = vim.api.nvim_create_augroup("f1.quit", {}), false
  vim.api.nvim_create_autocmd("CmdlineLeave", {
    group = group,
    pattern = ":",
    callback = function()
      local command = vim.fn.fullcommand(vim.trim(vim.fn.getcmdline()):match("^%a*"))
      typed_wqa = not vim.v.event.abort and (command == "wqall" or command == "xall")
      vim.schedule(function()
        typed_wqa = false
      end)
    end,
  })
  vim.api.nvim_create_autocmd("ExitPre", {
    group = group,
    callback = function()
      before_exit(typed_wqa)
    end,
  })
  core.on_quit(function()
    local terminals = running_terminals()
    vim.iter(sessions.all()):each(close)
    vim.wait(GRACE_MS, function()
      return not vim.iter(terminals):any(function(terminal)
        return terminal.running
      end)
    end, 2)
    for _, terminal in ipairs(terminals) do
      terminal:kill()
    end
  end)
end

return M
