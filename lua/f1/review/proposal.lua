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
---@param path string
---@param text string
---@param editable boolean
---@return integer buf
local function buffer_of(shown, path, text, editable)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.bo[buf].modeline, vim.bo[buf].bufhidden = false, "wipe"
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.split(text:gsub("\n$", ""), "\n", { plain = true }))
  vim.bo[buf].filetype, vim.bo[buf].modifiable = vim.filetype.match({ filename = path }) or "", editable
  vim.b[buf].f1_root = shown.session.record.root
  table.insert(shown.bufs, buf)
  return buf
end

---Both sides are copies in windows of their own, so the user's buffers, folds and unsaved text stay
---as they are. Neovim has one diff for a tab, so the files of one request follow each other in it.
---@param shown f1.ShownProposal
local function open(shown)
  local proposal, befores, afters, paths = shown.proposal, {}, {}, {}
  for index, edit in ipairs(proposal.edits) do
    paths[index] = project.relative(shown.session.record.root, edit.path)
    local before = read(edit.path)
    local after = before and edit.apply(before)
    if not after or #after > MAX_BYTES then
      return -- the CLI's own dialog still shows it
    end
    local heading = #proposal.edits > 1 and ("━━ %s\n"):format(vim.fn.strtrans(paths[index])) or ""
    befores[index], afters[index] = heading .. before, heading .. after
  end
  local beside = windows.editing()
  if not beside then
    return
  end
  shown.before, shown.after = table.concat(befores, "\n"), table.concat(afters, "\n")
  local editable = proposal.takes_changes and #paths == 1
  local old = buffer_of(shown, paths[1], shown.before, false)
  local new = buffer_of(shown, paths[1], shown.after, editable)
  local height = math.max(1, math.floor(vim.api.nvim_win_get_height(beside) * 0.75))
  shown.wins[1] = vim.api.nvim_open_win(old, false, { split = "above", win = beside, height = height })
  shown.wins[2] = vim.api.nvim_open_win(new, false, { split = "right", win = shown.wins[1] })

  local titles = {
    table.concat(paths, ", "),
    ("%s proposes · :F1 review accept | reject%s"):format(
      shown.session.record.name,
      editable and " · editable" or ""
    ),
  }
  for index, win in ipairs(shown.wins) do
    vim.wo[win][0].winbar = " " .. vim.fn.strtrans(titles[index]):gsub("%%", "%%%%") .. "%<"
    vim.api.nvim_win_call(win, vim.cmd.diffthis)
  end
  vim.api.nvim_win_call(shown.wins[2], function()
    vim.cmd("silent! normal! G[c")
    vim.cmd("silent! normal! gg" .. (vim.fn.diff_hlID(1, 1) == 0 and "]c" or "") .. "zz")
  end)
end

---@param shown f1.ShownProposal
local function close(shown)
  local had_cursor = vim.list_contains(shown.bufs, vim.api.nvim_get_current_buf())
  for _, buf in ipairs(shown.bufs) do
    if vim.api.nvim_buf_is_valid(buf) then
      vim.api.nvim_buf_delete(buf, { force = true })
    end
  end
  local was_first = queue[1] == shown
  queue = vim.tbl_filter(function(other)
    return other ~= shown
  end, queue)
  if had_cursor then
    vim.cmd.stopinsert() -- or the rest of the user's typing would go into another buffer
  end
  if was_first and queue[1] then
    open(queue[1])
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
    open(shown)
  end
end

---@param shown f1.ShownProposal
---@return { before: string, after: string }? changed the user's version, if they made one
local function users_version(shown)
  if not vim.api.nvim_buf_is_valid(shown.bufs[2]) then
    return nil
  end
  local lines = vim.api.nvim_buf_get_lines(shown.bufs[2], 0, -1, false)
  local after = table.concat(lines, "\n") .. shown.after:match("\n?$")
  return after ~= shown.after and { before = shown.before, after = after } or nil
end

---Answers the proposal that the cursor is in, or that the agent under the cursor is waiting on.
---@param verb "accept"|"reject"
---@return boolean meant there was one
function M.answer(verb)
  local shown = queue[1]
  local is_here = shown
    and #shown.bufs > 0
    and (vim.list_contains(shown.bufs, vim.api.nvim_get_current_buf()) or vim.b.f1_session == shown.session.id)
  if not is_here then
    return false
  end
  local why_not = shown.proposal.answer(verb == "accept", verb == "accept" and users_version(shown) or nil)
  if why_not then
    notify.warn("%s was not answered, because %s.", shown.session.record.name, why_not)
  end
  return true
end

return M
