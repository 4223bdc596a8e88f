-- Shows an edit that waits for approval beside its file, and takes the user's answer there.
--
-- The cursor stays where it is, and closing the diff answers nothing.
local notify = require("f1.core.notify")
local project = require("f1.core.project")
local windows = require("f1.editor.windows")

local M = {}

-- Neovim's diff of a larger file would hold the editor.
local MAX_BYTES = 512 * 1024

---@class f1.ShownProposal
---@field session f1.Session
---@field proposal f1.Proposal
---@field answered? boolean by a command of F1's
---@field wins integer[] F1's own, which close with it
---@field bufs integer[]
---@field before? string the first file's text
---@field after? string and the proposal for it, as the agent made it

---@type f1.ShownProposal[] the first is on the screen
local queue = {}

---@param path string
---@return string? text with LF line ends; nil if it can't be shown
local function read(path)
  local stat = vim.uv.fs_stat(path)
  if not stat then
    return ""
  end
  local file = stat.type == "file" and stat.size <= MAX_BYTES and io.open(path, "rb")
  local text = file and file:read("*a")
  return file and file:close() and not text:find("%z") and text:gsub("\r\n", "\n") or nil
end

---@param shown f1.ShownProposal
---@param text string
---@param filetype string?
---@return integer buf
local function buffer_of(shown, text, filetype)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].modeline = false
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.split(text:gsub("\n$", ""), "\n", { plain = true }))
  vim.bo[buf].filetype, vim.bo[buf].modifiable = filetype or "", false
  vim.b[buf].f1_root = shown.session.record.root
  table.insert(shown.bufs, buf)
  return buf
end

---Works out both sides. Neovim has one diff for a tab, so the files of one request follow each other in it.
---@param shown f1.ShownProposal
---@return string[]? paths nil if it can't be shown; the CLI's own dialog still has it
local function read_sides(shown)
  local edits, befores, afters, paths = shown.proposal.edits, {}, {}, {}
  for index, edit in ipairs(edits) do
    paths[index] = vim.fn.strtrans(project.relative(shown.session.record.root, edit.path))
    local before = read(edit.path)
    local after = before and edit.apply(before)
    if not after or #after > MAX_BYTES then
      return nil
    end
    local heading = #edits > 1 and ("━━ %s\n"):format(paths[index]) or ""
    befores[index], afters[index] = heading .. before, heading .. after
  end
  shown.before, shown.after = table.concat(befores, "\n"), table.concat(afters, "\n")
  return paths
end

---@param shown f1.ShownProposal
local function close_windows(shown)
  for _, win in ipairs(shown.wins) do
    pcall(vim.api.nvim_win_close, win, true) -- it may be closed already, or be the last
  end
end

---@param shown f1.ShownProposal
---@param buf integer
---@param title string
---@param place vim.api.keyset.win_config
---@return integer win
local function open_window(shown, buf, title, place)
  local win = vim.api.nvim_open_win(buf, false, place)
  table.insert(shown.wins, win)
  for _, option in ipairs({ "diff", "scrollbind", "cursorbind" }) do
    vim.wo[win][option] = false -- a split takes these from its neighbour
  end
  vim.wo[win][0].winbar = " " .. title:gsub("%%", "%%%%") .. "%<"
  vim.api.nvim_create_autocmd("WinClosed", {
    pattern = tostring(win),
    once = true,
    callback = vim.schedule_wrap(function()
      close_windows(shown)
    end),
  })
  return win
end

---Both sides are copies in windows of their own, so the user's buffers, folds and unsaved text stay as they are.
---@param shown f1.ShownProposal
local function open(shown)
  local paths = read_sides(shown)
  if not paths then
    return
  end
  local beside, name = windows.editing(), vim.fn.strtrans(shown.session.record.name)
  local place = beside and { split = "above", win = beside, height = math.ceil(vim.fn.winheight(beside) * 0.7) }
    or { split = "left", win = -1 }
  local files, question = table.concat(paths, ", "), ":F1 review accept | reject"
  local has_diff = windows.find(function(win)
    return vim.wo[win].diff
  end)
  if has_diff then
    -- It would join the diff that the user is reading.
    local compare = vim.text.diff or vim.diff ---@diagnostic disable-line: deprecated
    local patch = compare(shown.before, shown.after, { ctxlen = 3 }) --[[@as string]]
    open_window(
      shown,
      buffer_of(shown, patch, "diff"),
      ("%s · %s proposes for %s"):format(question, name, files),
      place
    )
    return
  end

  local filetype = vim.filetype.match({ filename = paths[1] })
  local old, new = buffer_of(shown, shown.before, filetype), buffer_of(shown, shown.after, filetype)
  vim.bo[new].modifiable = shown.proposal.takes_changes and #paths == 1
  local left = open_window(shown, old, ("%s proposes for %s"):format(name, files), place)
  local right = open_window(
    shown,
    new,
    question .. (vim.bo[new].modifiable and " · or edit first" or ""),
    { split = "right", win = left }
  )
  vim.api.nvim_win_call(left, vim.cmd.diffthis)
  vim.api.nvim_win_call(right, function()
    vim.cmd.diffthis()
    vim.cmd("silent! normal! " .. (vim.fn.diff_hlID(1, 1) == 0 and "]c" or "") .. "zz")
  end)
end

---@param shown f1.ShownProposal
---@return { before: string, after: string }? changed the user's version, if they made one
local function users_version(shown)
  local buf = shown.bufs[2]
  if not (buf and vim.api.nvim_buf_is_loaded(buf) and vim.bo[buf].modifiable) then
    return nil
  end
  local text = table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), "\n")
  return text ~= shown.after:gsub("\n$", "") and { before = shown.before, after = text .. shown.after:match("\n?$") }
    or nil
end

---@param shown f1.ShownProposal
local function close(shown)
  if vim.list_contains(shown.bufs, vim.api.nvim_get_current_buf()) then
    vim.cmd.stopinsert() -- or the rest of the user's typing would go into another buffer
  end
  close_windows(shown)
  if not shown.answered and users_version(shown) then
    local kept = table.remove(shown.bufs)
    vim.bo[kept].buflisted = true
    notify.info("Your changes to the proposal were not sent. `:buffer %d` has them.", kept)
  end
  for _, buf in ipairs(shown.bufs) do
    pcall(vim.api.nvim_buf_delete, buf, { force = true })
  end
  local was_first = queue[1] == shown
  queue = vim.tbl_filter(function(other)
    return other ~= shown
  end, queue)
  if was_first and queue[1] then
    pcall(open, queue[1])
  end
end

---@param session f1.Session
---@param proposal f1.Proposal
function M.show(session, proposal)
  local shown = { session = session, proposal = proposal, wins = {}, bufs = {} }
  table.insert(queue, shown)
  function proposal.on_settled()
    close(shown)
  end
  if #queue == 1 then
    pcall(open, shown) -- there may be no room, or the user may be in the command-line window
  end
end

---A diff in view is what the user means, wherever their cursor is: the same words would otherwise
---accept the whole review. Beside another diff they must be in the proposal, or in its agent's window.
---@param shown f1.ShownProposal
---@return boolean
local function is_meant(shown)
  local is_inside = vim.list_contains(shown.bufs, vim.api.nvim_get_current_buf())
    or vim.b.f1_session == shown.session.id
  return #shown.bufs > 0 and (is_inside or (shown.bufs[2] ~= nil and windows.of(shown.bufs[2]) ~= nil))
end

---@param verb "accept"|"reject"
---@return boolean meant the user was answering a proposal
function M.answer(verb)
  local shown = queue[1]
  if not (shown and is_meant(shown)) then
    return false
  end
  shown.answered = true
  local why_not = shown.proposal.answer(verb == "accept", verb == "accept" and users_version(shown) or nil)
  if why_not then
    shown.answered = false
    notify.warn("%s was not answered, because %s.", shown.session.record.name, why_not)
  end
  return true
end

return M
