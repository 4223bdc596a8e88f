-- What a CLI runs as a hook: nvim -l hook.lua EVENT [NUMBER], with the event's JSON as its input.
-- Whatever goes wrong, it prints nothing and succeeds, which every CLI takes as "carry on".
local PATIENCE_MS = 500

pcall(function()
  local ask = dofile(arg[0]:gsub("hook%.lua$", "wire.lua"))
  local request = { ask = "hook", event = arg[1], number = tonumber(arg[2]), payload = io.read("*a") }
  local result = ask(request, PATIENCE_MS)
  io.write(result and vim.json.encode(result) or "")
  io.flush()
end)
