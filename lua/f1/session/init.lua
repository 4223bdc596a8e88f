-- The registry of this Neovim's sessions, and which one a command means.
local live = require("f1.session.live")
local project = require("f1.core.project")
local records = require("f1.session.record")
local windows = require("f1.editor.windows")

local M = {}

---@type f1.Session[] the one used last comes last
local sessions = {}

---@param session f1.Session
local function remove(session)
  sessions = vim.tbl_filter(function(other)
    return other ~= session
  end, sessions)
end

---The project of `dir`, or of the cursor. For a session's worktree that is the user's own checkout.
---@param dir? string
---@return string
function M.home(dir)
  local root = project.root(dir)
  local session = vim.iter(sessions):find(function(candidate)
    return candidate.record.root == root and candidate.record.worktree
  end)
  return session and records.home(session.record) or root
end

---`wanted`, with a number if another running session of that project has the name.
---@param home string
---@param wanted string
---@param elsewhere f1.Record[] those that run in tmux, which a name must find too
---@return string
function M.free_name(home, wanted, elsewhere)
  local taken, name, number = {}, wanted, 1
  for _, record in ipairs(elsewhere) do
    taken[record.name] = true
  end
  for _, session in ipairs(sessions) do
    taken[session.record.name] = taken[session.record.name]
      or not session.ended and records.home(session.record) == home
  end
  while taken[name] do
    number = number + 1
    name = ("%s-%d"):format(wanted, number)
  end
  return name
end

---@param record f1.Record
---@param agent f1.Agent
---@param settings f1.Settings
---@param resumes boolean the agent is loading an old conversation
---@return f1.Session
function M.add(record, agent, settings, resumes)
  local session = live.new(record, agent, settings, resumes)
  table.insert(sessions, session)
  session:on("show", function()
    remove(session)
    table.insert(sessions, session)
  end)
  session:on("close", function()
    remove(session)
  end)
  return session
end

---@return f1.Session[] sessions oldest first
function M.all()
  local all = vim.list_slice(sessions)
  table.sort(all, function(a, b)
    return a.id < b.id
  end)
  return all
end

---The running session, used last, whose record has the fields of `wanted`.
---@param wanted table<string, any>
---@return f1.Session?
function M.find(wanted)
  return vim.iter(sessions):rfind(function(session)
    return not session.ended
      and vim.iter(pairs(wanted)):all(function(key, value)
        return session.record[key] == value
      end)
  end)
end

---The session with that name or id, in any project. This project's and running ones come first.
---@param name string|integer
---@return f1.Session?
function M.named(name)
  local home = M.home()
  return vim.iter(sessions):rfind(function(session)
    return not session.ended and session.record.name == name and records.home(session.record) == home
  end) or M.find({ name = name }) or vim.iter(sessions):rfind(function(session)
    return session.record.name == name or session.id == name
  end)
end

---@param session f1.Session
---@return boolean
local function is_in_view(session)
  return windows.of(session.buf) ~= nil
end

---@return f1.Session? session that shows in this tab
function M.in_view()
  return vim.iter(sessions):rfind(is_in_view)
end

---@param root string
---@return f1.Session? session the one in view or used last in that project or in its worktrees
local function current_in(root)
  local here = vim.tbl_filter(function(session)
    local own = session.record.root
    -- Without git a project has no edge, and 'autochdir' wanders through its folders.
    return own == root
      or records.home(session.record) == root
      or (vim.startswith(root, own .. "/") and not vim.uv.fs_stat(root .. "/.git"))
  end, sessions)
  return vim.iter(here):rfind(is_in_view)
    or vim.iter(here):rfind(function(session)
      return not session.ended
    end)
    or here[#here]
end

---The session that a command means when it names none: the one under the cursor, else that of the
---project of `dir`. Without `dir` it is the current file's project, or failing that the current folder's.
---@param dir? string
---@return f1.Session?
function M.current(dir)
  local file = not dir and vim.bo.buftype == "" and vim.api.nvim_buf_get_name(0) or ""
  return vim.iter(sessions):find(function(session)
    return session.id == vim.b.f1_session
  end) or vim.fn.isabsolutepath(file) == 1 and current_in(project.root(vim.fs.dirname(file))) or current_in(
    project.root(dir)
  )
end

---The session that `name` or the cursor means, running or not. Raises if there is none.
---@param name? string|integer
---@return f1.Session
function M.existing(name)
  if name then
    return M.named(name) or error(("There is no session named %s."):format(name), 0)
  end
  return M.current() or error("No agent is running in this project.", 0)
end

return M
