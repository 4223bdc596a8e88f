-- `:F1 compose`: a Markdown buffer for a long prompt. Writing it submits it.
local async = require("f1.core.async")
local completion = require("f1.ui.compose.completion")
local context = require("f1.editor.context")
local delivery = require("f1.session.delivery")
local drafts = require("f1.ui.compose.drafts")
local notify = require("f1.core.notify")
local places = require("f1.editor.place")
local project = require("f1.core.project")
local send = require("f1.ui.send")
local sessions = require("f1.session")
local ui = require("f1.ui.sessions")
local windows = require("f1.editor.windows")

local M = {}

local HEIGHT = 12

---@type table<string, true> the projects whose draft is on its way
local sending = {}
---@type table<string, f1.Place> by root: where the user last opened the prompt from
local origins = {}

---@param buf integer
---@return string[]
local function lines_of(buf)
  return vim.api.nvim_buf_get_lines(buf, 0, -1, false)
end

---The buffer never counts as modified. It has no reason to stop `:qa`, and `:wa`, 'autowrite' and
---auto-save plugins pass it over, where they would submit half a prompt.
---@param buf integer
local function keep(buf)
  if vim.api.nvim_buf_is_loaded(buf) then
    drafts.save(vim.b[buf].f1_root, lines_of(buf))
    vim.bo[buf].modified = false
  end
end

---@param buf integer
---@param root string
---@param sent string[]
local function forget(buf, root, sent)
  local loaded = vim.api.nvim_buf_is_loaded(buf)
  if not vim.deep_equal(loaded and lines_of(buf) or drafts.load(root), sent) then
    return -- the user has written more since
  elseif loaded then
    vim.api.nvim_buf_set_lines(buf, 0, -1, false, {})
    vim.bo[buf].modified = false
  end
  drafts.save(root, {})
end

---@param buf integer
local function submit(buf)
  local root, lines, id = vim.b[buf].f1_root, lines_of(buf), vim.b[buf].f1_session_id
  local text = vim.trim(table.concat(lines, "\n"))
  if text == "" then
    return
  elseif sending[root] then
    return notify.info("The last prompt is still waiting for the agent. This one is kept.")
  end
  delivery.check_size(#text)
  async.sleep(0) -- `:wq` has yet to close the window
  local session = id and sessions.find({ id = id }) or ui.recipient({ cwd = root })
  if not session then
    return
  end
  local origin = origins[root]
  local place = origin and vim.api.nvim_buf_is_loaded(origin.buf) and origin or places.capture()
  -- The draft may quote code that has braces of its own.
  local message = send.render(text, place, session, true)
  if session.state == "working" then
    notify.info("The prompt goes to %s when its turn ends.", session.record.name)
  end
  sending[root] = true
  local ok, err = pcall(delivery.send, session, message, true, function(why_not)
    sending[root] = nil
    if why_not then
      return notify.warn(
        "Nothing was submitted to %s, because %s. `:F1 compose` has the draft.",
        session.record.name,
        why_not
      )
    end
    forget(buf, root, lines)
  end)
  if not ok then
    sending[root] = nil
    error(err, 0)
  end
  local win = windows.of(buf)
  ui.go_to_input(session)
  if win and vim.api.nvim_win_is_valid(win) then
    vim.api.nvim_win_close(win, true)
  end
end

---@param root string
---@return integer buf
local function buffer_for(root)
  local buf = vim.fn.bufadd("f1://compose/" .. root:gsub("^/", ""))
  if vim.api.nvim_buf_is_loaded(buf) and vim.b[buf].f1_root then
    return buf
  end
  vim.bo[buf].buftype, vim.bo[buf].bufhidden, vim.bo[buf].swapfile = "acwrite", "hide", false
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, drafts.load(root))
  vim.b[buf].f1_root = root
  vim.bo[buf].filetype, vim.bo[buf].modified = "markdown", false
  completion.attach(buf)
  vim.keymap.set("n", "ZZ", "<Cmd>wq<CR>", { buffer = buf, desc = "Submit the prompt" })

  local group = vim.api.nvim_create_augroup("f1.compose." .. buf, {})
  local function on(events, callback)
    vim.api.nvim_create_autocmd(events, { group = group, buffer = buf, callback = callback })
  end
  on({ "BufLeave", "BufUnload", "QuitPre", "InsertLeave", "TextChanged", "TextChangedI", "TextChangedP" }, function()
    keep(buf)
  end)
  on("BufWriteCmd", function(event)
    if event.match ~= vim.api.nvim_buf_get_name(buf) then
      vim.fn.writefile(lines_of(buf), event.match) -- `:w notes.md`
      return
    end
    keep(buf)
    async.run(submit, buf)
  end)
  on("BufReadCmd", function()
    vim.api.nvim_buf_set_lines(buf, 0, -1, false, drafts.load(root))
  end)
  return buf
end

---@param range? f1.Range lines to quote in the prompt
function M.open(range)
  local place, session = places.capture(range), sessions.current()
  local root = session and session.record.root or project.root()
  local buf = buffer_for(root)
  vim.b[buf].f1_session_id = session and session.record.id
  origins[root] = place.buf ~= buf and place or origins[root]
  if place.first or #(place.paths or {}) > 0 then
    local reader = session and send.reader(session) or { dir = root, agent = { cmd = {} } }
    local quoted = vim.split(context.render("{this}", place, reader), "\n")
    vim.api.nvim_buf_set_lines(buf, vim.deep_equal(lines_of(buf), { "" }) and 0 or -1, -1, false, quoted)
    keep(buf)
  end

  if not windows.of(buf) then
    windows.enter_editing()
    vim.api.nvim_open_win(buf, true, { split = "below", height = HEIGHT })
  end
  vim.api.nvim_set_current_win(assert(windows.of(buf)))
  local name = session and vim.fn.strtrans(session.record.name):gsub("%%", "%%%%") or "a new agent"
  vim.wo[0][0].winbar, vim.wo[0][0].linebreak = (" to %s · :w submits, :q keeps the draft"):format(name), true
  vim.fn.cursor(vim.fn.line("$"), vim.v.maxcol)
  completion.refresh(root)
end

return M
