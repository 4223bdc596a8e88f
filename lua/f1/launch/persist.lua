-- The part of a launch that lets a later Neovim carry it on, while its agent runs in tmux.
--
-- `launch.json` in the session's scratch folder holds what the launch knows. Hooks that find no
-- editor add what they had to say to `missed`.
local async = require("f1.core.async")
local core = require("f1.core")
local lazy = require("f1.core.lazy")
local notify = require("f1.core.notify")
local options = require("f1.core.options")
local project = require("f1.core.project")
local records = require("f1.session.record")
local saved = require("f1.session.saved")

local modes = lazy("f1.launch.modes") ---@module "f1.launch.modes"
local tmux = lazy("f1.session.backends.tmux") ---@module "f1.session.backends.tmux"
local saving = lazy("f1.session.saving") ---@module "f1.session.saving"

local M = {}

local FORMAT = 1

---@class f1.Persisted
---@field key? string the link's
---@field lasting? { rules: boolean?, map: boolean? }
---@field owed? boolean
---@field no_link? string
---@field primed? boolean
---@field linked? boolean
---@field had_turn? boolean
---@field state? f1.SessionState

local has_warned = false

---@param problem string
local function warn_once(problem)
  if not has_warned then
    has_warned = true
    notify.warn("Agents will end with Neovim, in spite of `persist`, because %s.", problem)
  end
end

---The scratch folder for a session that is to outlive Neovim, if the user wants that and it can be done.
---@return string?
function M.make_folder()
  if not (options.get().persist and core.load()) then
    return nil
  elseif vim.fn.has("unix") == 0 or not project.program("tmux") then
    return warn_once("tmux is not on PATH")
  end
  local ok, folder = pcall(tmux.make_folder)
  return ok and folder or warn_once(notify.cause(folder))
end

---Makes the session an ordinary one if tmux turns out not to work.
---@param session f1.Session
function M.check_tmux(session)
  local problem = tmux.problem(session.scratch)
  if problem then
    warn_once(problem)
    session.record.kept = nil
    session:remember({})
  end
end

---@param folder string
---@return f1.Persisted?
function M.read(folder)
  local known = saved.read_json(folder .. "/launch.json")
  return known and known.format == FORMAT and known or nil
end

---Keeps `launch.json` and the keeper's lease in step with the launch.
---@param launch f1.Launch
function M.follow(launch)
  local session = launch.session
  local function save()
    local known = {
      format = FORMAT,
      key = launch.key,
      lasting = launch.lasting,
      owed = launch.owed,
      no_link = launch.no_link,
      primed = session.primed,
      linked = session.machine.linked,
      had_turn = session.machine.had_turn,
      state = session.state,
    }
    core.lib().write_private(session.scratch .. "/launch.json", vim.json.encode(known))
    if launch.holds[1] and session.backend then
      tmux.hold(session.scratch, launch.holds[1].root)
    end
  end
  for _, event in ipairs({ "spawn", "stage", "ready", "turn_start", "turn_end" }) do
    session:on(event, function()
      return session.record.kept and not session.ended and save()
    end)
  end
  session:on("exit", function()
    return session.left and save()
  end)
  function launch.before_release()
    if not session.left then
      tmux.release(session.scratch)
    end
  end
end

---Takes what the hooks said while no editor was there.
---@param folder string
---@return fun(): { event: string, payload: string }? next
function M.missed(folder)
  local file = io.open(folder .. "/missed", "rb")
  os.remove(folder .. "/missed")
  return function()
    for line in file and file:lines() or next, {} do
      local ok, missed = pcall(vim.json.decode, line)
      if ok and type(missed) == "table" then
        return missed
      end
    end
    if file then
      file:close()
    end
  end
end

---Finishes what the earlier Neovim left undone, and says what has happened since.
---@param launch f1.Launch
function M.carry_on(launch)
  local session, machine, before = launch.session, launch.session.machine, assert(launch.before)
  session:wait(function()
    return machine.activity ~= "starting" and machine.shown == machine.activity
  end, options.get().timeout * 1000)
  if session.state == "idle" and (before.state == "working" or machine.prompts > 0) then
    notify.info("%s finished while you were away.", session.record.name)
    session:emit("note", "finished while you were away")
  end
  local mode = session.record.mode
  if session.primed or not (mode == "smart" or mode == "direct") then
    return
  end
  async.run(function()
    local is_free = session:wait(function()
      return session.state == "idle" and not machine:draft()
    end)
    if is_free then
      tmux.release(session.scratch)
    end
    if is_free and launch.owed then
      modes.prime(launch)
    elseif is_free then
      session:set_primed()
    end
  end)
end

---Turns the record of an agent that has ended unseen into an ordinary one. The caller has its claim.
---@param record f1.Record
---@param agent f1.Agent?
---@return boolean exited it exited by itself; otherwise it was killed, or it never started
function M.bury(record, agent)
  local folder, link = assert(record.kept), agent and agent.link
  local is_ours = tmux.is_folder(folder)
  local exited = is_ours and vim.uv.fs_stat(folder .. "/ended") ~= nil
  for missed in is_ours and link and M.missed(folder) or next, {} do
    local ok, report = pcall(function()
      return assert(link).read(missed.event, vim.json.decode(missed.payload, { luanil = { object = true } }))
    end)
    if ok and report and report.kind == "prompt" and not core.lib().is_priming(report.prompt or "") then
      record.conversation = record.conversation or report.conversation
      record.request = record.request or records.request(report.prompt or "")
    end
  end
  if is_ours then
    vim.fn.delete(folder, "rf")
  end
  record.kept = nil
  if saving.is_worth_keeping(record) then
    saved.save(record)
  else
    saved.remove(record.id)
  end
  return exited
end

return M
