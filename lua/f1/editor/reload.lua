-- Reloads the buffers whose files an agent has changed.
local M = {}

local RELOAD_MS = 500

---@type uv.uv_timer_t?
local timer

---@return integer[] bufs the loaded buffers that are files
local function file_buffers()
  return vim.tbl_filter(function(buf)
    return vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].buftype == "" and vim.api.nvim_buf_get_name(buf) ~= ""
  end, vim.api.nvim_list_bufs())
end

---@param buf integer
local function reload(buf)
  local is_empty = vim.api.nvim_buf_get_offset(buf, vim.api.nvim_buf_line_count(buf)) <= 1
  local stat = is_empty and vim.uv.fs_stat(vim.api.nvim_buf_get_name(buf))
  if stat and stat.type == "file" and (stat.size > 2 or vim.b[buf].f1_no_file) then
    -- For a file that is newer than its buffer, :checktime would ask.
    vim.api.nvim_buf_call(buf, function()
      vim.cmd("silent! edit")
    end)
  else
    vim.cmd("silent! checktime " .. buf)
  end
  if is_empty then
    vim.b[buf].f1_no_file = not stat
  end
end

---Reloads every buffer whose file has changed, unless it has unsaved changes.
function M.now()
  -- Answers in the user's place, whatever 'autoread' is: a question would take their next key.
  local answer = vim.api.nvim_create_autocmd("FileChangedShell", {
    callback = function()
      vim.v.fcs_choice = vim.v.fcs_reason == "deleted" and "" or "edit"
    end,
  })
  for _, buf in ipairs(file_buffers()) do
    if vim.api.nvim_buf_is_valid(buf) and not vim.bo[buf].modified then
      reload(buf)
    end
  end
  vim.api.nvim_del_autocmd(answer)
end

---Neovim looks at files only when the user does something, and never from inside a terminal.
---@param on boolean
function M.keep_on(on)
  timer = timer or assert(vim.uv.new_timer())
  if on and not timer:is_active() then
    timer:start(RELOAD_MS, RELOAD_MS, vim.schedule_wrap(M.now))
  elseif not on and timer:is_active() then
    timer:stop()
    vim.schedule(M.now) -- for the agent's last edit
  end
end

return M
