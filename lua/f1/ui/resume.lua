-- `:F1 resume`: which past conversation is meant, and continuing it. Call these inside `async.run`.
local agents = require("f1.agents")
local notify = require("f1.core.notify")
local picker = require("f1.ui.picker")
local project = require("f1.core.project")
local records = require("f1.session.record")
local saved = require("f1.session.saved")
local saving = require("f1.session.saving")
local sessions = require("f1.session")
local start = require("f1.ui.start")
local worktree = require("f1.review.worktree")

local M = {}

---@param home string? without it, every project's
---@return f1.Record[] records the one used last comes first
function M.past(home)
  return vim.tbl_filter(saving.is_worth_keeping, saved.list(home))
end

---The conversation used last under that name, in this project or else in any.
---@param name string
---@param dir? string
---@return f1.Record?
function M.named(name, dir)
  local function is_named(record)
    return record.name == name
  end
  return vim.iter(M.past(sessions.home(dir))):find(is_named) or vim.iter(M.past()):find(is_named)
end

---@param agent string
---@param dir string
---@param home string
---@return f1.Record? record of what is the CLI's last conversation in `dir`, as far as F1 knows
local function last_of(agent, dir, home)
  return vim.iter(M.past(home)):find(function(record)
    return record.agent == agent and record.dir == dir and record.request ~= nil
  end)
end

---Makes sure that the folder of a record is there. A worktree that was applied and removed is made again.
---@param record f1.Record
local function restore_folder(record)
  if record.worktree and not vim.uv.fs_stat(record.root) then
    record.review = nil
    worktree.open(record.worktree.home, record.worktree.name, true)
    record.dir = vim.uv.fs_stat(record.dir) and record.dir or record.root
  elseif vim.fn.isdirectory(record.dir) == 0 then
    error(("%s ran in %s, which is gone."):format(record.name, record.dir), 0)
  end
end

---Shows the session of a record if it runs, and otherwise starts its agent on that conversation.
---@param record f1.Record
---@param wanted f1.OpenOptions
---@param by_agent? boolean the CLI is to pick its last conversation, which is probably this one
---@return f1.Session?
function M.continue(record, wanted, by_agent)
  local session = sessions.find({ id = record.id }) or record.kept and start.take_over(record)
  if session then
    return session
  elseif not agents.get(record.agent) then
    error(("%s ran with the agent %s, which is no longer set up."):format(record.name, record.agent), 0)
  end
  local claim = saved.claim(record.id) or error(("%s is running in another Neovim."):format(record.name), 0)
  local ok, result = pcall(function()
    record = saved.load(record.id) or record
    restore_folder(record)
    local last = last_of(record.agent, record.dir, records.home(record))
    local is_exact = record.conversation and agents.get(record.agent).resume_id
    if record.request and not (is_exact or by_agent) and last and last.id ~= record.id then
      notify.warn("F1 has no id for %s's conversation, so this is the last one in that folder.", record.name)
    end
    start.close_ended(record)
    local origin = { record = record, claim = claim, worktree = record.worktree, by_agent = by_agent }
    return start.new(record.agent, wanted, origin)
  end)
  if not ok then
    claim.release()
    error(result, 0)
  end
  return result
end

---@param word string? an agent or a session's name; nil asks
---@param wanted f1.OpenOptions
---@return f1.Session?
function M.open(word, wanted)
  local home = sessions.home(wanted.cwd)
  if not word then
    local past = M.past(home)
    local choice = #past == 0 and {} or picker.past(past)
    if choice and choice.record then
      return M.continue(choice.record, wanted)
    end
    local launcher = choice and picker.launcher(false)
    if not launcher then
      return nil
    end
    word, wanted = assert(launcher.agent), vim.tbl_extend("keep", wanted, { mode = launcher.mode })
  end
  if not agents.get(word) then
    if wanted.worktree then
      error(("%s continues where it ran, so it takes no worktree=."):format(word), 0)
    end
    local record = M.named(word, wanted.cwd)
    return M.continue(record or error(("There is no agent or past session named %s."):format(word), 0), wanted)
  end
  local place, origin = worktree.place(home, wanted)
  local record = last_of(word, place.cwd and project.real(place.cwd) or home, home)
  return record and M.continue(record, wanted, true) or start.new(word, place, origin)
end

return M
