-- Tells the project's history of each session's start, turns and edits, and of the user's saves.
--
-- Call these inside `async.run`. None raises: a session goes on without its review, and `:F1 review`
-- says what went wrong.
local async = require("f1.core.async")
local core = require("f1.core")
local history = require("f1.review.history")
local notify = require("f1.core.notify")
local project = require("f1.core.project")

local M = {}

-- A larger file isn't read before it is saved, which would hold up the editor.
local MAX_SAVED_BYTES = 2 ^ 20

---@type table<string, string> why a session has no starting point, by its record's id
M.problems = {}
---Called with the root when a turn or a save has changed a project.
---@type fun(root: string)?
M.on_change = nil
---@type table<string, true> the projects in which a session has begun
local roots = {}

---The id under which the history knows a session.
---@param record f1.Record
---@return string
function M.id(record)
  return record.review and record.review.id or record.id
end

---@param record f1.Record
---@return { id: string, name: string }
local function agent_of(record)
  return { id = M.id(record), name = record.name }
end

---Calls `method` in order, with the session first. Without a starting point it does nothing.
---@param record f1.Record
---@param method string
---@param argument any
---@return any
local function tell(record, method, argument)
  local ok, result = pcall(history.in_order, record.root, function()
    return record.review and history.call(record.root, method, agent_of(record), argument)
  end)
  return ok and result or nil
end

---@param moment? number on the clock of `async.now`; now, unless given
---@return number ms since 1970, the clock that files' times are on
local function time_of(moment)
  local ago = moment and async.now() - moment or 0
  local now = assert(vim.uv.clock_gettime("realtime"))
  return now.sec * 1e3 + now.nsec / 1e6 - ago
end

---@param root string
local function changed(root)
  if M.on_change then
    M.on_change(root)
  end
end

---@param path string
---@return string? bytes
local function read_small(path)
  local stat = vim.uv.fs_stat(path)
  local file = stat and stat.type == "file" and stat.size <= MAX_SAVED_BYTES and io.open(path, "rb")
  local bytes = file and file:read("*a")
  return file and file:close() and bytes or nil
end

---Without this, what the user saves during a turn would count as the agent's.
local function watch_saves()
  local group = vim.api.nvim_create_augroup("f1.review.saves", {})
  ---@type { name: string, path: string, roots: string[], before: string? }?
  local saving
  vim.api.nvim_create_autocmd("BufWritePre", {
    group = group,
    callback = function(event)
      local path = project.real(event.match)
      local holding = vim.tbl_filter(function(root)
        return vim.startswith(path, root .. "/")
      end, vim.tbl_keys(roots))
      saving = #holding > 0 and { name = event.match, path = path, roots = holding, before = read_small(path) } or nil
    end,
  })
  vim.api.nvim_create_autocmd("BufWritePost", {
    group = group,
    callback = function(event)
      local save = saving
      saving = nil
      if not save or save.name ~= event.match then
        return
      end
      for _, root in ipairs(save.roots) do
        async.run(function()
          pcall(history.queue, root, "saved", save.path, save.before)
          changed(root)
        end)
      end
    end,
  })
end

---Takes the session's starting point, unless it has one. Returns when it is safe for the agent to edit.
---@param record f1.Record
---@param moment? number when it was launched, by `async.now`, if that was a while ago
function M.begin(record, moment)
  local launch = time_of(moment)
  local ok, problem = pcall(history.in_order, record.root, function()
    if history.call(record.root, "begin", agent_of(record), launch) and record.review then
      notify.warn("F1 no longer has %s's starting point, so its review starts from here.", record.name)
    end
    record.review = { format = 1, id = M.id(record) }
  end)
  M.problems[record.id] = not ok and notify.cause(problem) or nil
  if not ok then
    return
  end
  if not next(roots) then
    watch_saves()
  end
  roots[record.root] = true
end

---@param record f1.Record
---@param moment? number when the prompt was submitted, by `async.now`, if that was a while ago
function M.turn_started(record, moment)
  tell(record, "turn_started", time_of(moment))
end

---The agent is about to edit `path`. What has happened to the file until now is not that edit.
---@param record f1.Record
---@param path string absolute
function M.editing(record, path)
  if record.review then
    pcall(history.queue, record.root, "editing", path)
  end
end

---@param record f1.Record
---@param path string absolute
function M.edited(record, path)
  tell(record, "edited", path)
end

---@param record f1.Record
---@return string? summary such as "3 files, +40 −12"; nil if the turn changed nothing
function M.turn_ended(record)
  local summary = tell(record, "turn_ended", time_of())
  if not summary or summary.files + summary.unsure == 0 then
    return nil
  end
  changed(record.root)
  if summary.files == 0 then
    return "perhaps " .. history.counted(summary.unsure, "file")
  end
  local sure = ("%s, +%d −%d"):format(history.counted(summary.files, "file"), summary.added, summary.removed)
  return summary.unsure > 0 and ("%s, perhaps %d more"):format(sure, summary.unsure) or sure
end

---@param record f1.Record
---@return string? news what the agent has yet to be told of rejections
function M.take_news(record)
  local ok, news = pcall(function()
    return record.review and history.call(record.root, "take_news", M.id(record))
  end)
  return ok and news or nil
end

---Gives up the session's starting point, and with it the review of its changes.
---@param record f1.Record
function M.forget(record)
  if record.review then
    pcall(history.queue, record.root, "forget", M.id(record))
  end
  record.review, M.problems[record.id] = nil, nil
end

---Drops the sessions that are too old or take too much room, in every project.
function M.prune()
  pcall(function()
    core.await(core.lib().prune_reviews(history.dir()))
  end)
end

return M
