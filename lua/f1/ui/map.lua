-- `:F1 map`: the map in a buffer, where <CR> goes to a file or a name.
local async = require("f1.core.async")
local map = require("f1.core.index")
local project = require("f1.core.project")
local windows = require("f1.editor.windows")

local M = {}

local NAME = "f1://map"

function M.open()
  local root, started = project.root(), async.now()
  local built = map.on_request({})
  local summary = ("%d files · %d tokens · %d ms · <CR> opens, q closes"):format(
    built.files,
    math.ceil(vim.fn.strchars(built.text) / 4),
    async.now() - started
  )

  local buf = vim.fn.bufadd(NAME)
  vim.bo[buf].buftype, vim.bo[buf].bufhidden, vim.bo[buf].swapfile = "nofile", "wipe", false
  vim.bo[buf].modeline, vim.bo[buf].modifiable = false, true
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.split(built.text, "\n", { trimempty = true }))
  vim.bo[buf].modifiable = false
  vim.b[buf].f1_root = root

  local win = windows.of(buf)
  if not win then
    windows.enter_editing()
    win = vim.api.nvim_open_win(buf, false, { split = "above" })
  end
  vim.api.nvim_set_current_win(win)
  vim.bo[buf].filetype = "markdown"
  vim.wo[win][0].winbar, vim.wo[win][0].linebreak, vim.wo[win][0].spell = " " .. summary, true, false

  vim.keymap.set("n", "q", "<C-w>q", { buffer = buf, desc = "Close the map" })
  vim.keymap.set("n", "<CR>", function()
    local path, line = built:link_at(unpack(vim.api.nvim_win_get_cursor(0)))
    if path then
      windows.edit(vim.fs.joinpath(root, path), line)
    end
  end, { buffer = buf, desc = "Go to the file or the name" })
end

return M
