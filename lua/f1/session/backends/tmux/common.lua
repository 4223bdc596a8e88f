-- What the bridge and the keeper share. They run under `nvim -l`, so they require nothing of F1.
local M = {}

-- tmux sets these for its panes. The agent gets what it would have without tmux.
M.TMUX_SETS = { "TERM", "COLORTERM", "TERM_PROGRAM", "TERM_PROGRAM_VERSION", "SHELL" }
M.SAVED_AS = "F1_OUTSIDE_TMUX_"

---@param path string
---@return string?
function M.read(path)
  local file = io.open(path, "rb")
  local text = file and file:read("*a")
  return file and file:close() and text or nil
end

---Replaces the file all at once. It fails only when the editor has removed the folder.
---@param path string
---@param text string
function M.write(path, text)
  local file = io.open(path .. ".new", "wb")
  if file then
    file:write(text)
    file:close()
    os.rename(path .. ".new", path)
  end
end

---@param bytes string
function M.show(bytes)
  io.stdout:write(bytes)
  io.stdout:flush()
end

---This program's terminal, made to pass every byte as it is.
---@param on_resize fun(columns: integer, rows: integer)
---@return uv.uv_tty_t
function M.terminal(on_resize)
  vim.fn.serverstop(vim.v.servername)
  local tty = assert(vim.uv.new_tty(0, true))
  tty:set_mode(2)
  assert(vim.uv.new_signal()):start(
    "sigwinch",
    vim.schedule_wrap(function()
      local columns, rows = tty:get_winsize()
      if columns then
        on_resize(columns, rows --[[@as integer]])
      end
    end)
  )
  return tty
end

function M.wait_for_ever()
  while true do
    vim.wait(2 ^ 31 - 1, nil, 2 ^ 31 - 1)
  end
end

return M
