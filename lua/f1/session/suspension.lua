-- Brings back an agent that has suspended itself. No shell is behind it, so nobody could type `fg`.
--
-- A CLI hands the terminal back first, which turns bracketed paste off, and then waits for SIGCONT.
-- It does the same to run an editor or a command, but there the signal does no harm.
local async = require("f1.core.async")

local M = {}

-- When the signal goes, after paste was turned off. The first may come before the agent has stopped.
local DELAYS_MS = { 200, 1000, 3000 }

---@param session f1.Session
function M.wake(session)
  local pid = session.backend and session.backend.pid
  if pid and not session.ended and vim.fn.has("unix") == 1 then
    vim.uv.kill(-pid, "sigcont")
  end
end

---Call it once the session has a backend.
---@param session f1.Session
function M.watch(session)
  ---@param wanted boolean
  local function await_paste(wanted)
    return session:wait(function()
      return session.backend.takes_paste == wanted
    end)
  end
  async.run(function()
    while await_paste(true) and await_paste(false) do
      for _, delay in ipairs(DELAYS_MS) do
        async.sleep(delay)
        if session.backend.takes_paste then
          break
        end
        M.wake(session)
      end
    end
  end)
end

return M
