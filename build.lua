-- Downloads or builds the library. lazy.nvim finds this file by itself; `make build` runs it with `nvim -l`.
local here = vim.fs.dirname(vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p"))
-- Not `require`: the plugin may be off the runtimepath, or loaded from before an update.
local build = dofile(here .. "/lua/f1/core/build.lua")

local lines, done, failure = {}, false, nil
build.run(function(line)
  table.insert(lines, line)
end, function(err)
  done, failure = true, err
end)

-- lazy.nvim runs this in a coroutine, and shows what it yields.
local in_lazy = coroutine.running() ~= nil
while not done or #lines > 0 do
  local line = table.remove(lines, 1)
  if in_lazy then
    coroutine.yield(line)
  elseif line then
    io.stderr:write(line, "\n")
  else
    vim.wait(50)
  end
end
if failure then
  error(failure, 0)
end
