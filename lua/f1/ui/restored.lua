-- The window that a session file brings back. It offers to continue, and starts nothing by itself.
local async = require("f1.core.async")

local M = {}

---@param id string
---@return string[] lines
local function offer_for(id)
  local record = require("f1.session.saved").load(id)
  if not record then
    return { "F1 has nothing to continue here.", "", "<CR> starts an agent. q closes this window." }
  end
  local row = require("f1.ui.picker").describe(record)
  return { row, "", ("<CR> %s. q closes this window."):format(record.kept and "shows it" or "continues it") }
end

---@param buf integer
---@param id string
local function accept(buf, id)
  -- Sessions take turns in the window that has this mark.
  vim.w.f1_buf = buf
  local record, ui = require("f1.session.saved").load(id), require("f1.ui.sessions")
  local session = record and require("f1.ui.resume").continue(record, {}) or ui.open(nil, {})
  if session and not session.closed then
    ui.go_to_input(session)
  end
end

---@param buf integer named `f1://session/{id}/{name}`
function M.offer(buf)
  local id = vim.api.nvim_buf_get_name(buf):match("f1://session/(%x+)")
  if not id or vim.b[buf].f1_session or vim.bo[buf].buftype == "terminal" then
    return
  end
  -- It is a terminal with no program, since a session file may go on to `:setlocal buftype=terminal`.
  local channel = vim.api.nvim_open_term(buf, {})
  vim.keymap.set({ "n", "t" }, "q", "<Cmd>quit<CR>", { buffer = buf, desc = "Close this window" })
  vim.keymap.set({ "n", "t" }, "<CR>", function()
    async.run(accept, buf, id)
  end, { buffer = buf, desc = "Continue the conversation" })
  -- By then the window has its size, and the options that the session file gives it.
  vim.schedule(function()
    if vim.api.nvim_buf_is_valid(buf) then
      vim.api.nvim_chan_send(channel, table.concat(offer_for(id), "\r\n"))
      vim.bo[buf].buflisted, vim.bo[buf].bufhidden = false, "wipe"
      for _, win in ipairs(vim.fn.win_findbuf(buf)) do
        vim.w[win].f1_buf, vim.wo[win][0].winbar = buf, ""
        vim.api.nvim_win_set_cursor(win, { 1, 0 })
      end
    end
  end)
end

return M
