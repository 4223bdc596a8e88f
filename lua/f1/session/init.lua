-- The registry of this Neovim's sessions, and which one a command means.
local live = require("f1.session.live")
local project = require("f1.core.project")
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

---`wanted`, with a number if a running session of that project has the name.
---@param root string
---@param wanted string
---@return string
function M.free_name(root, wanted)
  local name, number = wanted, 1
  while M.find({ root = root, name = name }) do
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
  return M.find({ name = name, root = project.root() })
    or M.find({ name = name })
    or vim.iter(sessions):rfind(function(session)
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

---The session that a command means when it names none: the one under the cursor, else the one in
---view or used last in the project of `dir`.
---@param dir? string
---@return f1.Session?
function M.current(dir)
  local root = project.root(dir)
  local here = vim.tbl_filter(function(session)
    local own = session.record.root
    -- Without git a project has no edge, and 'autochdir' wanders through its folders.
    return own == root or (vim.startswith(root, own .. "/") and not vim.uv.fs_stat(root .. "/.git"))
  end, sessions)
  return vim.iter(sessions):find(function(session)
    return session.id == vim.b.f1_session
  end) or vim.iter(here):rfind(is_in_view) or vim.iter(here):rfind(function(session)
    return not session.ended
  end) or here[#here]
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
