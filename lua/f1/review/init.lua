-- `:F1 review`: every change since the checkpoint in the quickfix list, and each file beside its
-- earlier self. It has a tab of its own, so that closing it gives the user their layout back.
local actions = require("f1.actions")
local async = require("f1.core.async")
local checkpoint = require("f1.review.checkpoint")
local core = require("f1.core")
local notify = require("f1.core.notify")
local project = require("f1.core.project")
local reload = require("f1.editor.reload")

local M = {}

-- Neovim makes a buffer for each file in the list, which takes time.
local FILES_PER_STEP = 50

---@class f1.Change
---@field path string from the root
---@field kind "added"|"modified"|"deleted"
---@field binary boolean
---@field hunks { line: integer, added: integer, removed: integer, text: string }[]

---@class f1.Review
---@field session f1.Session
---@field changes table<string, f1.Change> by path
---@field file_win integer
---@field earlier_win? integer

---@type f1.Review? the one that is open
local review

---@param root string
---@param change f1.Change
---@return vim.quickfix.entry[]
local function entries_for(root, change)
  local filename, entries = vim.fs.joinpath(root, change.path), {}
  for _, hunk in ipairs(change.hunks) do
    local what = change.kind == "modified" and "" or change.kind .. " "
    local text = ("%s+%d -%d  %s"):format(what, hunk.added, hunk.removed, vim.trim(hunk.text))
    table.insert(entries, { filename = filename, lnum = hunk.line, text = text })
  end
  local whole =
    { filename = filename, lnum = 1, text = change.kind .. (change.binary and " (binary or too large)" or "") }
  return #entries > 0 and entries or { whole }
end

---Neovim reads the bytes from a file, so that it decodes them as it did the current version.
---@param buf integer
---@param bytes string
local function fill(buf, bytes)
  local path = vim.fn.tempname()
  local file = assert(io.open(path, "wb"))
  file:write(bytes)
  file:close()
  vim.api.nvim_buf_call(buf, function()
    vim.cmd("silent noautocmd keepalt 0read ++edit " .. vim.fn.fnameescape(path) .. " | silent $delete _")
  end)
  vim.fn.delete(path)
end

---@param win integer?
---@return boolean
local function is_open(win)
  return win ~= nil and vim.api.nvim_win_is_valid(win)
end

---Puts the earlier self of the file that the review shows beside it.
---@param current f1.Review
local function show_earlier(current)
  local buf = vim.api.nvim_win_get_buf(current.file_win)
  local path = project.relative(current.session.root, vim.api.nvim_buf_get_name(buf))
  local change = current.changes[path]
  local bytes = change and not change.binary and (core.await(checkpoint.of(current.session):earlier(path)) or "")
  if not is_open(current.file_win) or vim.api.nvim_win_get_buf(current.file_win) ~= buf then
    return -- the user has moved on
  end
  vim.api.nvim_win_call(current.file_win, function()
    vim.cmd("diffoff!")
  end)
  if is_open(current.earlier_win) then
    vim.api.nvim_win_close(current.earlier_win, true)
  end
  if not bytes then
    return
  end

  local earlier = vim.api.nvim_create_buf(false, true)
  vim.bo[earlier].modeline = false
  fill(earlier, bytes)
  vim.bo[earlier].bufhidden, vim.bo[earlier].modifiable = "wipe", false
  vim.bo[earlier].filetype = vim.bo[buf].filetype
  vim.b[earlier].f1_root = current.session.root
  vim.api.nvim_buf_set_name(earlier, "f1://earlier/" .. path)
  current.earlier_win = vim.api.nvim_open_win(earlier, false, { split = "left", win = current.file_win })
  for _, win in ipairs({ current.earlier_win, current.file_win }) do
    vim.api.nvim_win_call(win, vim.cmd.diffthis)
  end
end

local function close()
  local tab = review and is_open(review.file_win) and vim.api.nvim_win_get_tabpage(review.file_win)
  review = nil
  if tab then
    vim.api.nvim_win_call(vim.api.nvim_tabpage_get_win(tab), function()
      vim.cmd("diffoff!")
    end)
    pcall(vim.cmd.tabclose, vim.api.nvim_tabpage_get_number(tab)) -- it may be the last
  end
end

---@param session f1.Session
---@param changes f1.Change[]
local function open_tab(session, changes)
  close()
  vim.cmd.tabnew()
  vim.bo.bufhidden = "wipe"
  vim.cmd.tcd(vim.fn.fnameescape(session.root))
  local current = { session = session, changes = {}, file_win = vim.api.nvim_get_current_win() }
  for _, change in ipairs(changes) do
    current.changes[vim.fs.normalize(change.path, { expand_env = false })] = change
  end
  review = current

  local group = vim.api.nvim_create_augroup("f1.review", {})
  local function on(event, callback)
    vim.api.nvim_create_autocmd(event, {
      group = group,
      callback = function(args)
        if review == current and vim.api.nvim_get_current_win() == current.file_win then
          callback(args)
        end
      end,
    })
  end
  on("BufWinEnter", function()
    async.run(show_earlier, current)
  end)
  on("BufWritePre", function(args)
    vim.fn.mkdir(vim.fs.dirname(args.match), "p") -- a deleted file's folder may be gone too
  end)
  vim.cmd("botright copen")
  vim.api.nvim_set_current_win(current.file_win)
  -- With 'switchbuf', the list would jump to the tab that the user came from.
  local switchbuf = vim.o.switchbuf
  vim.o.switchbuf = "uselast"
  vim.cmd("silent! cfirst")
  vim.o.switchbuf = switchbuf
end

---@return f1.Session
local function reviewed_session()
  local here = review
    and is_open(review.file_win)
    and vim.api.nvim_win_get_tabpage(review.file_win) == vim.api.nvim_get_current_tabpage()
  return here and review and review.session or actions.existing()
end

function M.open()
  local session = reviewed_session()
  ---@type f1.Change[]
  local changes = core.await(checkpoint.of(session):changes())
  reload.now()
  vim.fn.setqflist({}, " ", { title = "F1 review: " .. session.name })
  local id = vim.fn.getqflist({ id = 0 }).id
  for first = 1, #changes, FILES_PER_STEP do
    local items = {}
    for _, change in ipairs(vim.list_slice(changes, first, first + FILES_PER_STEP - 1)) do
      vim.list_extend(items, entries_for(session.root, change))
    end
    vim.fn.setqflist({}, "a", { id = id, items = items })
    async.sleep(0)
  end
  if #changes == 0 then
    close()
    return notify.info("Nothing has changed.")
  end
  open_tab(session, changes)
end

---Makes the project as it is now the checkpoint.
function M.accept()
  local session = reviewed_session()
  checkpoint.of(session)
  local err = async.await(function(done)
    checkpoint.take(session, done)
  end)
  if err then
    error(err, 0)
  end
  close()
  if vim.startswith(vim.fn.getqflist({ title = 0 }).title, "F1 review") then
    vim.fn.setqflist({}, "r", { items = {} })
  end
  notify.info("Accepted. The next review starts from here.")
end

---Brings back the deleted file that is open, or that the quickfix list's cursor is on.
function M.restore()
  local session = reviewed_session()
  local item = vim.bo.buftype == "quickfix" and vim.fn.getqflist()[vim.fn.line(".")]
  local buf = item and item.bufnr or vim.api.nvim_get_current_buf()
  if review and vim.api.nvim_get_current_win() == review.earlier_win then
    buf = vim.api.nvim_win_get_buf(review.file_win)
  end
  local path = project.relative(session.root, vim.api.nvim_buf_get_name(buf))
  core.await(checkpoint.of(session):restore(path))
  reload.now()
  notify.info("Restored %s.", path)
end

return M
