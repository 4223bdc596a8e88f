-- Reloads the buffers whose files an agent has changed: at once if they are in view, else when they
-- are next shown. Neovim itself looks at files only when the user does something, and never from
-- inside a terminal.
local notify = require("f1.core.notify")
local project = require("f1.core.project")

local M = {}

-- A program writes a file in several steps, and one reload after them is enough.
local SETTLE_MS = 30
-- A network or a container's mount sends no events for another machine's writes.
local POLL_MS = 900
-- A file that keeps changing gets at most this share of the editor's time.
local TIME_SHARE = 0.1
-- Each reload keeps a copy of the buffer for undo. Past this many bytes, 'undoreload' has its way.
local UNDO_BYTES = 64 * 1024 * 1024

---@class f1.Watch
---@field handles uv.uv_handle_t[]
---@field seen string the file as of the last look
---@field rest_until number

---@type table<integer, f1.Watch> by buffer
local watches = {}
---@type table<integer, function> the buffers that wait to be reloaded, each with what `answer_for` returned
local stale = {}
local is_on = false
local group = vim.api.nvim_create_augroup("f1.reload", {})

---@param buf integer
---@return boolean
local function is_file(buf)
  return vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].buftype == "" and vim.api.nvim_buf_get_name(buf) ~= ""
end

---F1's own edits keep a file's time, so the size isn't part of this.
---@param buf integer
---@return string version empty if there is no file
local function version_of(buf)
  local stat = vim.uv.fs_stat(vim.api.nvim_buf_get_name(buf))
  return stat and stat.type == "file" and ("%d.%d %d"):format(stat.mtime.sec, stat.mtime.nsec, stat.mode) or ""
end

---@param buf integer
---@return integer
local function size_of(buf)
  return vim.api.nvim_buf_get_offset(buf, vim.api.nvim_buf_line_count(buf))
end

---Lifts 'undoreload' for the reload that is about to happen.
---@param buf integer
local function keep_undo(buf)
  local limit, kept = vim.o.undoreload, (vim.b[buf].f1_undo_bytes or 0) + size_of(buf)
  if limit <= 0 or vim.api.nvim_buf_line_count(buf) <= limit then
    return
  end
  vim.b[buf].f1_undo_bytes = kept <= UNDO_BYTES and kept or 0
  if kept <= UNDO_BYTES then
    vim.cmd("noautocmd set undoreload=-1")
    vim.schedule(function()
      vim.cmd("noautocmd set undoreload=" .. limit)
    end)
  end
end

---Answers Neovim's next look at the file in the user's place, since a question would take their next
---key. With 'autoread' Neovim would not ask, and would drop the undo history of a long buffer.
---@param buf integer
---@return function done puts things back
local function answer_for(buf)
  local autoread = vim.bo[buf].autoread -- nil while the global value applies
  vim.bo[buf].autoread = false
  local id = vim.api.nvim_create_autocmd("FileChangedShell", {
    buffer = buf,
    callback = function()
      local choice = ({ deleted = "", conflict = "ask" })[vim.v.fcs_reason] or "edit"
      if choice == "edit" then
        keep_undo(buf)
      end
      vim.v.fcs_choice = choice
    end,
  })
  return function()
    pcall(vim.api.nvim_del_autocmd, id)
    if vim.api.nvim_buf_is_valid(buf) then
      vim.api.nvim_buf_call(buf, function()
        vim.cmd(autoread == nil and "set autoread<" or autoread and "setlocal autoread" or "setlocal noautoread")
      end)
    end
  end
end

---@param buf integer
local function settle(buf)
  local done = stale[buf]
  stale[buf] = nil
  if done then
    done()
  end
end

---@param buf integer
local function reload(buf)
  if size_of(buf) <= 1 and version_of(buf) ~= "" then
    -- For a file that is newer than its buffer, :checktime would ask.
    vim.api.nvim_buf_call(buf, function()
      vim.cmd("silent! edit")
    end)
  elseif vim.fn.bufwinid(buf) ~= -1 then
    stale[buf] = stale[buf] or answer_for(buf)
    vim.cmd("silent! checktime " .. buf)
    settle(buf)
  elseif watches[buf] then
    stale[buf] = stale[buf] or answer_for(buf)
  end
end

---@param buf integer
local function look(buf)
  if not is_file(buf) then
    return
  end
  local watch, version = watches[buf], version_of(buf)
  if watch and watch.seen == version and not stale[buf] then
    return
  elseif not vim.bo[buf].modified then
    local started = vim.uv.hrtime()
    reload(buf)
    vim.uv.update_time()
    watch = watches[buf]
    if watch then
      watch.rest_until = vim.uv.now() + (vim.uv.hrtime() - started) / 1e6 / TIME_SHARE
    end
  elseif watch and watch.seen ~= version and not vim.b[buf].f1_conflict then
    vim.b[buf].f1_conflict = true
    local name = vim.fn.fnamemodify(vim.api.nvim_buf_get_name(buf), ":~:.")
    local advice = version == "" and "`:w` makes it again" or "`:e!` takes that version, and `:w` yours"
    notify.warn(
      "%s was %s on disk under your unsaved edits. %s.",
      name,
      version == "" and "deleted" or "changed",
      advice
    )
  end
  if watch then
    watch.seen = version
  end
end

---@param buf integer
local function unwatch(buf)
  for _, handle in ipairs(watches[buf] and watches[buf].handles or {}) do
    handle:close()
  end
  watches[buf] = nil
end

---Starts afresh from the file as it is now.
---@param buf integer
local function watch(buf)
  local rest_until = watches[buf] and watches[buf].rest_until or 0
  unwatch(buf)
  if not (is_on and is_file(buf)) then
    return
  end
  local path = project.real(vim.api.nvim_buf_get_name(buf))
  local events, poll, timer = assert(vim.uv.new_fs_event()), assert(vim.uv.new_fs_poll()), assert(vim.uv.new_timer())
  local own = { handles = { events, poll, timer }, seen = version_of(buf), rest_until = rest_until }
  watches[buf] = own
  local function on_change()
    if not timer:is_active() then
      timer:start(
        math.max(SETTLE_MS, math.ceil(own.rest_until - vim.uv.now())),
        0,
        vim.schedule_wrap(function()
          look(buf)
        end)
      )
    end
  end
  -- The folder is watched, since many programs replace a file instead of writing into it.
  local file_name = vim.fs.basename(path)
  events:start(vim.fs.dirname(path), {}, function(_, name)
    if name == nil or name == file_name then
      on_change()
    end
  end)
  poll:start(path, POLL_MS, on_change)
end

vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile", "BufWritePost", "BufFilePost" }, {
  group = group,
  callback = function(event)
    vim.b[event.buf].f1_conflict = nil
    settle(event.buf)
    watch(event.buf)
  end,
})
vim.api.nvim_create_autocmd("BufUnload", {
  group = group,
  callback = function(event)
    settle(event.buf)
    unwatch(event.buf)
  end,
})
vim.api.nvim_create_autocmd({ "BufWinEnter", "TabEnter" }, {
  group = group,
  callback = vim.schedule_wrap(function()
    vim.iter(vim.tbl_keys(stale)):each(look)
  end),
})

---Looks at every buffer's file now.
function M.now()
  vim.iter(vim.api.nvim_list_bufs()):each(look)
end

---Looks at one file now, since an agent says that it has edited it.
---@param path string
function M.file(path)
  path = project.real(path)
  for _, buf in ipairs(vim.api.nvim_list_bufs()) do
    if is_file(buf) and project.real(vim.api.nvim_buf_get_name(buf)) == path then
      look(buf)
    end
  end
end

---@param on boolean whether any agent runs
function M.keep_on(on)
  if on == is_on then
    return
  end
  is_on = on
  if on then
    M.now()
    vim.iter(vim.api.nvim_list_bufs()):each(watch)
  else
    vim.schedule(function()
      M.now() -- The agent may have made one last edit.
      vim.iter(is_on and {} or vim.tbl_keys(watches)):each(unwatch)
    end)
  end
end

return M
