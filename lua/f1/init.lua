-- The public API. Each function requires what it needs, so `require("f1")` costs nothing.
local M = {}

---Runs `work` without blocking the editor; an error in it becomes a message.
---@param work fun(): any
---@return any result if `work` ended without having to wait
local function run(work)
  local result
  require("f1.launch.recovery").soon()
  require("f1.core.async").run(function()
    result = work()
  end)
  return result
end

---Optional. See `:help f1-options`.
---@param options? table
function M.setup(options)
  require("f1.config").setup(options)
end

---Shows the agent's session in this project, and starts one if need be.
---@param agent? string without one, F1 asks
---@param options? f1.OpenOptions
---@return f1.SessionInfo?
function M.open(agent, options)
  return run(function()
    local session = require("f1.ui.sessions").open(agent, options or {})
    return session and session:info()
  end)
end

---Hides or shows the last session, or asks which agent to start.
function M.toggle()
  run(require("f1.ui.sessions").toggle)
end

---Puts text, or mentions of files, in an agent's input box, after its priming.
---@param text string|string[]
---@param options? { submit: boolean?, session: string|integer?, agent: string?, focus: boolean? }
function M.send(text, options)
  run(function()
    require("f1.ui.send").from_script(text, options or {})
  end)
end

---@return f1.SessionInfo[] sessions oldest first
function M.sessions()
  local sessions = package.loaded["f1.session"]
  return vim.tbl_map(function(session)
    return session:info()
  end, sessions and sessions.all() or {})
end

---For a statusline: "claude working · codex blocked", or "" with no session.
---@return string
function M.status()
  local parts = vim.tbl_map(function(session)
    return session.name .. " " .. session.state
  end, M.sessions())
  return table.concat(parts, " · ")
end

---Calls `on_done` with the text of what `build` returns, or with its error.
---@param build fun(): { text: string }
---@param on_done fun(err: string?, text: string?)
local function answer(build, on_done)
  vim.validate("on_done", on_done, "function")
  run(function()
    local ok, result = pcall(build)
    vim.schedule(function()
      on_done(not ok and require("f1.core.notify").cause(result) or nil, ok and result.text or nil)
    end)
  end)
end

---Builds a project's map. Writes nothing in the project.
---@param options? { root: string?, tokens: integer? }
---@param on_done fun(err: string?, text: string?)
function M.map(options, on_done)
  answer(function()
    return require("f1.core.index").on_request(options or {}, { unlisted = require("f1.agents").instruction_files() })
  end, on_done)
end

---Finds the code that a request is about. Writes nothing in the project.
---@param options { root: string?, query: string, chars: integer? }
---@param on_done fun(err: string?, text: string?)
function M.find(options, on_done)
  answer(function()
    return (
      require("f1.core.index").find_on_request((options or {}) --[[@as table]])
    )
  end, on_done)
end

return M
