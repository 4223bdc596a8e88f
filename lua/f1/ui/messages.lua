-- Keeps messages readable in a terminal, for those who have no plugin that shows them.
--
-- There "-- TERMINAL --" replaces a message at once, and a long one stops the editor at a hit-enter
-- prompt. So the mode is hidden and the command line grows, until the user presses Enter or leaves.
local M = {}

-- Messages this close together are shown together, as those of one launch are.
local TOGETHER_MS = 2000
local MAX_ROWS = 8
local LISTENER = vim.api.nvim_create_namespace("f1.cmdline")
local HIGHLIGHTS = { [vim.log.levels.WARN] = "WarningMsg", [vim.log.levels.ERROR] = "ErrorMsg" }

---@type { showmode: boolean, cmdheight: integer }? the user's options, while they are changed
local saved
local shown, shown_at = "", 0

local function restore()
  if saved then
    vim.o.showmode, vim.o.cmdheight = saved.showmode, saved.cmdheight
  end
  saved, shown = nil, ""
  vim.on_key(nil, LISTENER)
end

---@param text string
---@return integer
local function rows_for(text)
  local columns = vim.o.columns
  local reserved = columns - vim.v.echospace -- of the last row, for 'showcmd' and the ruler
  return vim.iter(vim.gsplit(text, "\n")):fold(0, function(rows, line)
    return rows + math.ceil((vim.fn.strdisplaywidth(line) + reserved) / columns)
  end)
end

---Whether `vim.notify` is Neovim's own, and the cursor is in a terminal.
---@return boolean
function M.is_needed()
  local in_terminal = vim.bo.buftype == "terminal" or vim.b.f1_session ~= nil
  return in_terminal and debug.getinfo(vim.notify, "S").source:find("^@?vim/") ~= nil
end

---@param text string
---@param level integer
function M.notify(text, level)
  saved = saved or { showmode = vim.o.showmode, cmdheight = vim.o.cmdheight }
  vim.api.nvim_create_autocmd({ "TermLeave", "BufLeave" }, {
    group = vim.api.nvim_create_augroup("f1.cmdline", {}),
    once = true,
    callback = restore,
  })
  vim.on_key(function(key)
    if key == "\r" and vim.api.nvim_get_mode().mode == "t" then
      vim.schedule(restore)
    end
  end, LISTENER)
  local both = shown .. "\n" .. text
  local joins = shown ~= "" and vim.uv.now() - shown_at < TOGETHER_MS and rows_for(both) <= MAX_ROWS
  shown, shown_at = joins and both or text, vim.uv.now()
  vim.o.showmode, vim.o.cmdheight = false, math.max(saved.cmdheight, math.min(rows_for(shown), MAX_ROWS))
  -- Not as an error, which would scroll the last message up and pause for a second.
  vim.cmd.redraw()
  vim.api.nvim_echo({ { text, HIGHLIGHTS[level] } }, true, {})
  if joins then
    vim.cmd.redraw()
    vim.api.nvim_echo({ { shown, "WarningMsg" } }, false, {})
  end
end

return M
