-- A session's record of the project's files, which `:F1 review` compares them with.
local async = require("f1.core.async")
local core = require("f1.core")
local notify = require("f1.core.notify")
local project = require("f1.core.project")

local M = {}

---@class f1.Checkpoint
---@field changes fun(self: f1.Checkpoint): f1.Task
---@field earlier fun(self: f1.Checkpoint, path: string): f1.Task
---@field restore fun(self: f1.Checkpoint, path: string): f1.Task
---@field close fun(self: f1.Checkpoint): f1.Task

---@param session f1.Session
function M.drop(session)
  local old = session.checkpoint
  session.checkpoint = "The session has ended."
  if old and type(old) ~= "string" then
    async.run(core.await, old:close())
  end
end

---Takes a new one in the background. The old one stays if that fails.
---@param session f1.Session
---@param on_done? fun(err: string?)
function M.take(session, on_done)
  async.run(function()
    local ok, result = pcall(function()
      if project.off_limits(session.root) then
        error(("There is nothing to review: %s."):format(project.off_limits(session.root)), 0)
      end
      return core.await(core.lib().take_checkpoint(core.dir("state"), session.root), session.review_tasks)
    end)
    if ok then
      M.drop(session)
    end
    session.checkpoint = ok and result or session.checkpoint or notify.cause(result)
    if session.forgotten then
      M.drop(session)
    end
    session.changed:fire()
    if on_done then
      on_done(not ok and notify.cause(result) or nil)
    end
  end)
end

---Waits for it if need be, and raises if there is none.
---@param session f1.Session
---@return f1.Checkpoint
function M.of(session)
  while not session.checkpoint do
    session.changed:wait()
  end
  local checkpoint = session.checkpoint
  return type(checkpoint) == "string" and error(checkpoint, 0) or checkpoint --[[@as f1.Checkpoint]]
end

return M
