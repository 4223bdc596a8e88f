-- Keeps open buffers true to their files, whether an agent changed them or F1 did.
local project = require("f1.project")

local M = {}

local RELOAD_MS = 500

---The lines that F1 put into one file.
---@class f1.Insertion
---@field path fun(self: f1.Insertion): string
---@field strip fun(self: f1.Insertion, text: string): string?

---@type uv.uv_timer_t?
local timer

---@return integer[] bufs the loaded buffers that are files
local function file_buffers()
  return vim.tbl_filter(function(buf)
    return vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].buftype == "" and vim.api.nvim_buf_get_name(buf) ~= ""
  end, vim.api.nvim_list_bufs())
end

---@param buf integer
---@param command string
local function run_in(buf, command)
  vim.api.nvim_buf_call(buf, function()
    vim.cmd("silent! " .. command)
  end)
end

---@param buf integer
local function reload(buf)
  local is_empty = vim.api.nvim_buf_get_offset(buf, vim.api.nvim_buf_line_count(buf)) <= 1
  local stat = is_empty and vim.uv.fs_stat(vim.api.nvim_buf_get_name(buf))
  if stat and stat.type == "file" and (stat.size > 2 or vim.b[buf].f1_no_file) then
    run_in(buf, "edit") -- for a file that is newer than its buffer, :checktime would ask
  else
    vim.cmd("silent! checktime " .. buf)
  end
  if is_empty then
    vim.b[buf].f1_no_file = not stat
  end
end

---Reloads every buffer whose file has changed, unless it has unsaved changes.
function M.reload()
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
function M.keep_reloading(on)
  timer = timer or assert(vim.uv.new_timer())
  if on and not timer:is_active() then
    timer:start(RELOAD_MS, RELOAD_MS, vim.schedule_wrap(M.reload))
  elseif not on and timer:is_active() then
    timer:stop()
    vim.schedule(M.reload) -- for the agent's last edit
  end
end

---Changes only the lines that differ, so that the cursor and the marks stay.
---@param buf integer
---@param old string
---@param new string
local function replace_text(buf, old, new)
  local lines, modifiable = vim.split(new, "\n"), vim.bo[buf].modifiable
  local diff = vim.text.diff or vim.diff ---@diagnostic disable-line: deprecated
  local hunks = diff(old, new, { result_type = "indices" }) --[[@as integer[][] ]]
  vim.bo[buf].modifiable = true
  for hunk in vim.iter(hunks):rev() do
    local from, removed, to, added = unpack(hunk)
    from = removed == 0 and from or from - 1
    vim.api.nvim_buf_set_lines(buf, from, from + removed, false, vim.list_slice(lines, to, to + added - 1))
  end
  vim.bo[buf].modifiable = modifiable
end

---F1's edits keep a file's modification time, so Neovim never sees one and never asks. That
---leaves the buffers that were loaded while F1's lines were in.
---@param cleanup f1.Cleanup
function M.take_out(cleanup)
  local insertions = {}
  for _, insertion in ipairs(cleanup.insertions) do
    insertions[project.real(insertion:path())] = insertion
  end
  local names = vim.iter(cleanup.paths):map(project.real):totable()
  for _, buf in ipairs(file_buffers()) do
    local path = project.real(vim.api.nvim_buf_get_name(buf))
    local old = insertions[path] and table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), "\n") .. "\n"
    local new = old and insertions[path]:strip(old)
    local modified, removed = vim.bo[buf].modified, vim.list_contains(names, path) and not vim.uv.fs_stat(path)
    if new then
      replace_text(buf, old, new)
      vim.bo[buf].modified = modified
    end
    if removed then
      -- Read again, it is the buffer of a new file, and Neovim doesn't miss the old one.
      local typed = modified and vim.api.nvim_buf_get_lines(buf, 0, -1, false)
      run_in(buf, "edit!")
      if typed then
        vim.api.nvim_buf_set_lines(buf, 0, -1, false, typed)
      end
    elseif vim.list_contains(names, path) and not modified then
      run_in(buf, "edit") -- if it was saved meanwhile, only the file knows what is left
    end
  end
end

return M
