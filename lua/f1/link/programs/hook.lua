-- What a CLI runs as a hook: nvim -l hook.lua EVENT [NUMBER], with the event's JSON as its input.
-- Whatever goes wrong, it prints nothing and succeeds, which every CLI takes as "carry on".
local PATIENCE_MS = 500
local MAX_KEPT_BYTES = 256 * 1024

---An agent that outlives its editor leaves its reports in a file, for the next editor to read.
---@param request { event: string, number: integer?, payload: string }
local function keep_for_later(request)
  local path = os.getenv("F1_MISSED")
  if path and (request.number or 1) == 1 and #request.payload < MAX_KEPT_BYTES then
    local file = assert(vim.uv.fs_open(path, "a", tonumber("600", 8)))
    vim.uv.fs_write(file, vim.json.encode({ event = request.event, payload = request.payload }) .. "\n")
  end
end

pcall(function()
  local ask = dofile((arg[0]:gsub("hook%.lua$", "wire.lua")))
  local request = { ask = "hook", event = arg[1], number = tonumber(arg[2]), payload = io.read("*a") }
  local result, gone = ask(request, PATIENCE_MS)
  if gone then
    keep_for_later(request)
  end
  io.write(result and vim.json.encode(result) or "")
  io.flush()
end)
