-- Runs busted inside Neovim: nvim -l tests/support/busted.lua [OPTION...] FOLDER
local tree = assert(vim.env.BUSTED, "BUSTED must name the folder that `scripts/tool busted` prints")
package.path = ("%s/share/lua/5.1/?.lua;%s/share/lua/5.1/?/init.lua;tests/?.lua;%s"):format(tree, tree, package.path)
package.cpath = ("%s/lib/lua/5.1/?.so;%s"):format(tree, package.cpath)
vim.opt.runtimepath:prepend(vim.fn.getcwd())

table.insert(arg, 1, "--output=support.output")
require("busted.runner")({ standalone = false })
