-- Runs at every start of Neovim, so it requires nothing until the user asks for something.
if vim.g.loaded_f1 then
  return
end
vim.g.loaded_f1 = true

vim.api.nvim_create_user_command("F1", function(call)
  require("f1.command").run(call)
end, {
  nargs = "*",
  range = true,
  desc = "Start, show or talk to a coding agent",
  complete = function(lead, line, column)
    return require("f1.command").complete(lead, line:sub(1, column))
  end,
})

local group = vim.api.nvim_create_augroup("f1", {})

-- Only the command line shows whether a range is the selection. It is kept while the command runs.
vim.api.nvim_create_autocmd("CmdlineLeave", {
  group = group,
  pattern = ":",
  callback = function()
    local line = vim.fn.getcmdline()
    vim.g.f1_cmdline = line:find("F1", 1, true) and line or nil
    if vim.g.f1_cmdline then
      vim.schedule(function()
        vim.g.f1_cmdline = nil
      end)
    end
  end,
})

-- The launch whose lines are in the file may be another Neovim's.
vim.api.nvim_create_autocmd("BufReadPost", {
  group = group,
  pattern = "*.md",
  callback = function(event)
    if vim.fn.search("^<!-- F1-MEMORY:", "cnw") > 0 then
      require("f1.editor.block").follow(event.buf)
    end
  end,
})

-- A session file brings an agent's window back by its buffer's name.
vim.api.nvim_create_autocmd({ "BufReadCmd", "BufFilePost" }, {
  group = "f1",
  pattern = "f1://session/*",
  callback = function(event)
    require("f1.ui.restored").offer(event.buf)
  end,
})

-- Not vim.keymap.set, which would load a module.
local map = vim.api.nvim_set_keymap
local options = { noremap = true, silent = true }
for _, action in ipairs({ "sessions", "resume", "prime", "stop", "map", "find", "send", "compose", "review" }) do
  map("n", "<Plug>(f1-" .. action .. ")", "<Cmd>F1 " .. action .. "<CR>", options)
end
map("x", "<Plug>(f1-send)", "<Cmd>F1 send<CR>", options)
map("x", "<Plug>(f1-compose)", "<Cmd>F1 compose<CR>", options)
map("n", "<Plug>(f1-toggle)", "<Cmd>F1<CR>", options)
map("t", "<Plug>(f1-toggle)", "<Cmd>F1<CR>", options)

if vim.g.f1_keymap ~= false and vim.g.f1_keymap ~= 0 and vim.fn.maparg("<F1>", "n") == "" then
  map("n", "<F1>", "<Plug>(f1-toggle)", { desc = "Toggle the coding agent" })
end
