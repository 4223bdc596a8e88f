-- The editor's end of the link: one socket for each session. `programs/wire.lua` is the other end.
--
-- The socket is in a folder that only the user can enter, and a request must carry the session's
-- key, which only that agent's processes have. So a request can speak for no other session.
local async = require("f1.core.async")

local M = {}

-- A hook's payload can hold a whole file twice.
local MAX_REQUEST_BYTES = 32 * 1024 * 1024
local BACKLOG = 128

---Whoever sent a request.
---@class f1.Caller
---@field gone boolean it has given up, and nothing that is sent to it arrives
---@field wait fun(ms: integer) asks it to wait that much longer; 0 is until it has its answer
---@field answer fun(result: any)

---@param pipe uv.uv_pipe_t
---@param key string
---@param handle fun(request: table, caller: f1.Caller)
local function serve(pipe, key, handle)
  local chunks, bytes, caller = {}, 0, { gone = false }
  local function close()
    caller.gone = true
    if not pipe:is_closing() then
      pipe:close()
    end
  end
  function caller.wait(ms)
    if not caller.gone then
      pipe:write(vim.json.encode({ wait = ms }) .. "\n")
    end
  end
  function caller.answer(result)
    if not caller.gone then
      caller.gone = true
      pipe:write(result and vim.json.encode({ result = result }) .. "\n" or "{}\n", close)
    end
  end

  pipe:read_start(function(_, chunk)
    bytes = bytes + #(chunk or "")
    if not chunk or bytes > MAX_REQUEST_BYTES then
      return close()
    end
    table.insert(chunks, chunk)
    if chunk:sub(-1) == "\n" then
      local ok, request = pcall(vim.json.decode, table.concat(chunks), { luanil = { object = true } })
      if not (ok and type(request) == "table" and request.key == key) then
        return close()
      end
      vim.schedule(function()
        async.run(handle, request, caller)
      end)
    end
  end)
end

---@param folder string private
---@param key string
---@return string
function M.address(folder, key)
  return vim.fn.has("win32") == 1 and [[\\.\pipe\f1-]] .. vim.fn.sha256(key) or folder .. "/link"
end

---@param address string
---@param key string
---@param handle fun(request: table, caller: f1.Caller) runs in a coroutine
---@return uv.uv_pipe_t server which is to be closed
function M.listen(address, key, handle)
  local server = assert(vim.uv.new_pipe())
  -- A name that is too long for a socket would be cut short, perhaps to outside the private folder.
  local ok, err = server:bind2(address, { no_truncate = true })
  if not ok then
    server:close()
    error(("F1 can't listen at %s (%s)"):format(address, err), 0)
  end
  server:listen(BACKLOG, function()
    local pipe = assert(vim.uv.new_pipe())
    server:accept(pipe)
    serve(pipe, key, handle)
  end)
  return server
end

return M
