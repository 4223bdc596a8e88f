-- The config of `make run`: this plugin, and an agent launching.
local root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")
vim.opt.runtimepath:prepend(root)

local agents = require("f1.agents").all()
local agent = vim.iter(vim.spairs(agents)):find(function(_, spec)
  return vim.fn.executable(spec.cmd[1]) == 1
end)
if not agent then
  agent = "stand-in"
  local cmd = { vim.v.progpath, "--clean", "-l", root .. "/scripts/demo/stand_in.lua", "delay=1000" }
  require("f1").setup({ agents = { [agent] = { cmd = cmd } } })
end

vim.api.nvim_create_autocmd("VimEnter", {
  callback = vim.schedule_wrap(function()
    if vim.uv.fs_stat("README.md") then
      vim.cmd.edit("README.md")
    end
    vim.cmd.F1(agent)
  end),
})
