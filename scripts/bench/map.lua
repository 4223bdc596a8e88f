-- Builds one map in this Neovim, and prints what it took as JSON. Run by map.py.
-- Usage: nvim --clean -l map.lua ROOT whole|launch
local root, kind = arg[1], arg[2]
vim.opt.runtimepath:prepend(vim.fn.fnamemodify(arg[0], ":p:h:h:h"))

local result
local started = vim.uv.hrtime()
local function finish(err, text)
  result = { error = err, text = text, seconds = (vim.uv.hrtime() - started) / 1e9 }
end

if kind == "launch" then
  require("f1.core.async").run(function()
    finish(nil, require("f1.core.index").in_time(root, require("f1.core.settings").resolve(root, root)).text)
  end)
else
  require("f1").map({ root = root }, finish)
end
vim.wait(3600 * 1000, function()
  return result ~= nil
end)

assert(result and not result.error, result and result.error)
result.peak_mb = assert(vim.uv.getrusage()).maxrss / 1024
io.write(vim.json.encode(result))
