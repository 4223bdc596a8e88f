-- Makes `:w` exact after `do`. Neovim would write the whole buffer with one encoding and one kind of line
-- end, and through a link. So F1 works out where each line came from, and the library joins their bytes.
local buffers = require("f1.review.buffers")
local history = require("f1.review.history")
local notify = require("f1.core.notify")

local M = {}

local LINE_ENDS = { unix = "\n", dos = "\r\n", mac = "\r" }

---A file as it was put beside its earlier self.
---@class f1.Shown
---@field root string
---@field scope f1.Scope
---@field path string from the root
---@field sides { earlier: string, now: string, is_single: boolean } bytes
---@field earlier string[] the lines in the other window
---@field on_saved function

---@type table<integer, f1.Shown> by buffer
M.shown = {}

---The options with which the earlier bytes read like the buffer, so that equal lines look equal.
---@param buf integer
---@param sides { earlier: string, now: string }
---@return string
function M.earlier_options(buf, sides)
  local encoding = vim.bo[buf].fileencoding
  local is_legacy = encoding ~= "" and not encoding:match("^u[tc]")
  local has_mark = sides.earlier:match("^\239\187\191") or sides.earlier:match("^[\254\255][\254\255]")
  local ends = sides.now:find("[\r\n]") and "++ff=" .. vim.bo[buf].fileformat or ""
  return is_legacy and not has_mark and ("%s ++bad=keep ++enc=%s"):format(ends, encoding) or ends
end

---@param old string[]
---@param new string[]
---@return table<integer, integer> origins for each line of `new` that is unchanged, its place in `old`
function M.origins(old, new)
  local function text(lines)
    return #lines > 0 and table.concat(lines, "\n") .. "\n" or ""
  end
  local compare = vim.text.diff or vim.diff ---@diagnostic disable-line: deprecated
  local hunks = compare(text(old), text(new), { result_type = "indices" }) --[[@as integer[][] ]]
  table.insert(hunks, { 0, 0, #new + 1, 1 })
  local found, line, shift = {}, 1, 0
  for _, hunk in ipairs(hunks) do
    local _, removed, start, added = unpack(hunk)
    start = added == 0 and start + 1 or start
    for unchanged = line, start - 1 do
      found[unchanged] = unchanged + shift
    end
    line, shift = start + added, shift + removed - added
  end
  return found
end

---@param buf integer
---@param line string
---@return string bytes
local function encode(buf, line)
  local text, encoding = line .. LINE_ENDS[vim.bo[buf].fileformat], vim.bo[buf].fileencoding
  if encoding == "" or encoding == "utf-8" then
    return text
  end
  local bytes = vim.iconv(text, "utf-8", encoding)
  if not bytes or vim.iconv(bytes, encoding, "utf-8") ~= text then
    error(("Nothing was written, because %s cannot hold this line: %s"):format(encoding, line), 0)
  end
  return bytes
end

---@param buf integer
---@param shown f1.Shown
---@return table[]? pieces as `Piece` in src/review/sides.rs; nil if nothing was taken back
local function pieces_of(buf, shown)
  local options, earlier = vim.bo[buf], shown.earlier
  local read_as = options.fileencoding ~= "" and "++bad=keep ++enc=" .. options.fileencoding or ""
  local now = buffers.decode(shown.sides.now, ("++ff=%s %s"):format(options.fileformat, read_as))
  local lines = vim.api.nvim_buf_get_lines(buf, 0, -1, false)
  -- An empty buffer shows one line too.
  lines = #lines == 1 and vim.api.nvim_buf_call(buf, vim.fn.wordcount).bytes == 0 and {} or lines
  local is_earlier = vim.deep_equal(lines, earlier) or (#earlier == 0 and vim.deep_equal(lines, { "" }))
  if vim.deep_equal(lines, now) then
    return nil
  elseif is_earlier and (shown.sides.is_single or #earlier == 0 or options.fileformat == "mac") then
    return { "all_earlier" }
  elseif options.fileformat == "mac" then
    return nil -- the library sees such a file as one line
  end

  local kept, restored, by_text = M.origins(now, lines), M.origins(earlier, lines), {}
  for number = #earlier, 1, -1 do
    by_text[earlier[number]] = number
  end
  if kept[#lines] ~= #now and restored[#lines] == #earlier then
    kept[#lines] = nil -- the file's end was taken back, and with it the want of a last line end
  end
  local pieces, has_typed, has_restored = {}, false, false
  for number, line in ipairs(lines) do
    local side, origin = kept[number] and "now" or "earlier", kept[number] or restored[number] or by_text[line]
    local run = pieces[#pieces] and pieces[#pieces][side]
    if run and run[1] + run[2] == origin then
      run[2] = run[2] + 1
    else
      table.insert(pieces, origin and { [side] = { origin, 1 } } or { typed = line })
    end
    has_typed = has_typed or not (kept[number] or restored[number])
    has_restored = has_restored or (not kept[number] and restored[number] ~= nil)
  end
  if has_typed and not has_restored and shown.sides.now ~= "" and not buffers.stood_for(buf) then
    return nil
  end
  for _, piece in ipairs(pieces) do
    piece.typed = piece.typed and encode(buf, piece.typed)
  end
  return pieces
end

---@param buf integer
function M.detach(buf)
  if M.shown[buf] then
    M.shown[buf] = nil
    vim.api.nvim_del_augroup_by_name("f1.review.saving." .. buf)
    pcall(vim.keymap.del, "n", "do", { buffer = buf })
  end
end

---Lets Neovim write as it would have, with the user's own autocommands.
---@param buf integer
---@param file string
local function write_plainly(buf, file)
  local shown, is_own = M.shown[buf], file == vim.api.nvim_buf_get_name(buf)
  if is_own and buffers.stood_for(buf) then
    vim.bo[buf].modified = false
    return
  end
  local command = ("write%s %s %s"):format(
    vim.v.cmdbang == 1 and "!" or "",
    vim.v.cmdarg,
    is_own and "" or vim.fn.fnameescape(file)
  )
  M.detach(buf)
  local ok, err = pcall(vim.api.nvim_command, command)
  if not (ok and is_own) then
    M.attach(buf, shown)
  end
  assert(ok, err)
end

---It waits in place, since `:wq` must know whether the file was written.
---@param buf integer
---@param file string
local function write(buf, file)
  local shown = M.shown[buf]
  local pieces = file == vim.api.nvim_buf_get_name(buf) and pieces_of(buf, shown)
  if not pieces then
    return write_plainly(buf, file)
  end
  -- Otherwise F1 would warn that its own write has changed the file under unsaved edits.
  vim.bo[buf].modified = false
  local ok, err = pcall(history.call, shown.root, "save", shown.scope, shown.path, shown.sides, pieces)
  if not ok then
    vim.bo[buf].modified = true
    error(err, 0)
  end
  M.detach(buf)
  buffers.reread(buf)
  if vim.uv.fs_stat(file) then
    vim.api.nvim_exec_autocmds("BufWritePost", { buffer = buf, modeline = false })
  end
  shown.on_saved()
end

---`do`, and where the diff shows nothing, as for a byte order mark or a last line end, a rejection.
---@param buf integer
local function obtain(buf)
  local shown, tick, line = M.shown[buf], vim.b[buf].changedtick, vim.fn.line(".")
  vim.cmd(("normal! %sdo"):format(vim.v.count > 0 and vim.v.count or ""))
  if vim.b[buf].changedtick == tick and not vim.bo[buf].modified then
    local choice = { path = shown.path, line = line }
    if history.call(shown.root, "reject", shown.scope, choice, {}).taken:count() > 0 then
      buffers.reread(buf)
      shown.on_saved()
      notify.info("Rejected a change that the diff can't show. `:F1 review undo` puts it back.")
    end
  end
end

---@param work function
local function reporting(work, ...)
  local ok, err = pcall(work, ...)
  if not ok then
    notify.error("%s", notify.cause(err))
  end
end

---It stays so until the buffer is written or read again, even if the review is closed before that.
---@param buf integer
---@param shown f1.Shown
function M.attach(buf, shown)
  M.shown[buf] = shown
  local group = vim.api.nvim_create_augroup("f1.review.saving." .. buf, {})
  vim.api.nvim_create_autocmd("BufWriteCmd", {
    group = group,
    buffer = buf,
    nested = true,
    callback = function(event)
      reporting(write, buf, event.match)
    end,
  })
  vim.api.nvim_create_autocmd({ "BufReadPre", "BufUnload" }, {
    group = group,
    buffer = buf,
    callback = function()
      M.detach(buf)
    end,
  })
  vim.keymap.set("n", "do", function()
    reporting(obtain, buf)
  end, { buffer = buf, desc = "Take this change back" })
end

return M
