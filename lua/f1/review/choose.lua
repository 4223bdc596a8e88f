-- Works out which review a command means: which project, and whose changes.
local history = require("f1.review.history")
local project = require("f1.core.project")
local sessions = require("f1.session")
local turns = require("f1.review.turns")

local M = {}

---@param root string
---@return f1.Session[] sessions of this Neovim, running or not
function M.sessions_in(root)
  return vim.tbl_filter(function(session)
    return session.record.root == root
  end, sessions.all())
end

---The id of the session called `name`, or used last, among those of other and earlier Neovims.
---@param root string
---@param name? string
---@return { id: string, name: string }
local function remembered(root, name)
  local agent = vim.iter(history.queue(root, "agents")):rfind(function(known)
    return known.name == (name or known.name)
  end)
  return agent
    or error(name and ("There is no session named %s."):format(name) or "No agent has run in this project.", 0)
end

---@param name? string a session's
---@param is_turn boolean only the last turn of that session, or of the current one
---@param root? string the project, if the cursor is in its review
---@return f1.Review
function M.review(name, is_turn, root)
  local session = name and sessions.named(name) or not name and sessions.current(root) or nil
  root = session and session.record.root or root or project.root()
  -- A starting point may still be on its way.
  history.in_order(root, function() end)
  if session and turns.problems[session.record.id] then
    error(turns.problems[session.record.id], 0)
  end
  local ours = vim.tbl_map(function(other)
    return turns.id(other.record)
  end, M.sessions_in(root))
  if not (name or is_turn) then
    return { root = root, ours = ours, scope = { project = ours } }
  end
  local agent = session and { id = turns.id(session.record), name = session.record.name } or remembered(root, name)
  return {
    root = root,
    ours = ours,
    scope = { [is_turn and "turn" or "session"] = agent.id },
    about = ("%s's %s"):format(agent.name, is_turn and "last turn" or "work"),
  }
end

return M
