-- Coroutines, so that a launch reads from top to bottom and still never blocks the editor.
local notify = require("f1.core.notify")

local M = {}

---F1's own coroutines. Someone else's, such as a plugin manager's, must never be yielded.
---@type table<thread, true>
local ours = setmetatable({}, { __mode = "k" })

---@param thread thread
local function resume(thread, ...)
  local ok, err = coroutine.resume(thread, ...)
  if not ok then
    notify.error("%s", notify.cause(err))
  end
end

---Runs `work` until it first waits. An error in it becomes a message.
---@param work function
function M.run(work, ...)
  local thread = coroutine.create(work)
  ours[thread] = true
  resume(thread, ...)
end

---Calls `start`, and returns what its callback is first given. Outside `run` it waits in place,
---which lets scripts call the services as plain functions.
---@param start fun(done: function)
---@return any ...
function M.await(start)
  local thread, results, suspended = coroutine.running(), nil, false
  start(function(...)
    if not results then
      results = vim.F.pack_len(...)
      if suspended then
        resume(thread)
      end
    end
  end)
  if not results and thread and ours[thread] then
    suspended = true
    coroutine.yield()
  end
  while not results do
    local _, why = vim.wait(1000, function()
      return results ~= nil
    end, 1)
    if why == -2 then
      error("Interrupted.", 0)
    end
  end
  return vim.F.unpack_len(results)
end

---@param ms integer
function M.sleep(ms)
  M.await(function(done)
    vim.defer_fn(done, ms)
  end)
end

---@return number ms on a clock that only goes forward
function M.now()
  return vim.uv.hrtime() / 1e6
end

---Something that coroutines can wait for, again and again.
---@class f1.Signal
---@field private waiters table<function, true>
local Signal = {}
Signal.__index = Signal

---@return f1.Signal
function M.signal()
  return setmetatable({ waiters = {} }, Signal)
end

---Returns at the next `fire`, or after `ms`.
---@param ms? number
function Signal:wait(ms)
  local timer, waiter
  M.await(function(done)
    waiter = done
    self.waiters[done] = true
    timer = ms and vim.defer_fn(done, math.ceil(ms))
  end)
  self.waiters[waiter] = nil
  if timer and not timer:is_closing() then
    timer:close()
  end
end

function Signal:fire()
  for _, waiter in ipairs(vim.tbl_keys(self.waiters)) do
    waiter()
  end
end

return M
