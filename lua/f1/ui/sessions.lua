-- Which session a command means, and showing it. Call these inside `async.run`; they may raise.
local agents = require("f1.agents")
local lazy = require("f1.core.lazy")
local notify = require("f1.core.notify")
local options = require("f1.core.options")
local plan = require("f1.launch.plan")
local project = require("f1.core.project")
local saved = require("f1.session.saved")
local sessions = require("f1.session")
local start = require("f1.ui.start")
local windows = require("f1.editor.windows")
local worktree = require("f1.review.worktree")

local picker = lazy("f1.ui.picker") ---@module "f1.ui.picker"
local resume = lazy("f1.ui.resume") ---@module "f1.ui.resume"

local M = {}

---@param session f1.Session
---@param focus boolean
function M.show(session, focus)
  session:emit("show")
  session.view:show(focus)
end

---Puts the cursor in the agent's input box, however the user left it.
---@param session f1.Session
function M.go_to_input(session)
  session:emit("show")
  session.view:go_to_input()
end

---The session with that name, which may be an agent in tmux that this Neovim doesn't show yet.
---@param name string|integer
---@return f1.Session?
function M.named(name)
  start.adopt(sessions.home())
  local session = sessions.named(name)
  if session and not session.ended then
    return session
  end
  local function is_named(record)
    return record.name == name
  end
  local record = vim.iter(saved.list(sessions.home(), true)):find(is_named)
    or vim.iter(saved.list(nil, true)):find(is_named)
  return record and start.take_over(record) or session
end

---The session that `name` or the cursor means, running or not. Raises if there is none.
---@param name? string|integer
---@return f1.Session
function M.existing(name)
  start.adopt(sessions.home())
  return name and M.named(name) or sessions.existing(name)
end

---@param wanted f1.OpenOptions
local function validate(wanted)
  if wanted.mode and not vim.list_contains(options.MODES, wanted.mode) then
    error(("mode must be one of %s, not %s."):format(table.concat(options.MODES, ", "), wanted.mode), 0)
  elseif wanted.cwd and vim.fn.isdirectory(wanted.cwd) == 0 then
    error(("cwd must be a folder, and %s is not."):format(wanted.cwd), 0)
  end
  vim.validate("args", wanted.args, vim.islist, true, "a list of strings")
  vim.validate("name", wanted.name, "string", true)
  vim.validate("worktree", wanted.worktree, "string", true)
end

---The session that a command calls up, instead of starting one.
---@param word string an agent, or a session's name
---@param wanted f1.OpenOptions
---@return f1.Session?
local function running(word, wanted)
  local root, dir = project.root(wanted.cwd), wanted.cwd and project.real(wanted.cwd)
  if wanted.new then
    return nil
  elseif not agents.get(word) then
    return sessions.find({ root = root, name = word }) or M.named(word)
  end
  local found = sessions.find({ root = root, agent = word, name = wanted.name, dir = dir })
  return found or (not wanted.name and sessions.find({ root = root, name = word, dir = dir })) or nil
end

---@param word string that is neither an agent nor a running session
local function refuse_name(word)
  if resume.named(word) then
    error(("%s is not running here. `:F1 resume %s` continues it."):format(word, word), 0)
  end
  local names = vim.fn.sort(vim.tbl_keys(agents.all()))
  error(("There is no agent named %s. Try %s."):format(word, table.concat(names, ", ")), 0)
end

---A running agent can't take other options, and they must not be dropped in silence.
---@param session f1.Session
---@param wanted f1.OpenOptions
local function refuse_other_options(session, wanted)
  local record = session.record
  local has_other_args = #(wanted.args or {}) > 0 and not vim.deep_equal(wanted.args, record.args)
  if has_other_args or (wanted.mode or record.mode) ~= record.mode then
    local advice = ("`:F1 new %s …` starts another with them, or `:F1 stop` ends this one."):format(record.agent)
    notify.warn("%s is already running, so those options were not applied. %s", record.name, advice)
  end
end

---@param agent string?
---@param wanted f1.OpenOptions
---@return f1.Session?
local function find_or_start(agent, wanted)
  if not agent then
    local choice = picker.launcher(not (wanted.new or wanted.worktree))
    if not (choice and choice.agent) then
      return choice and (choice.session or resume.continue(assert(choice.record), wanted))
    end
    agent, wanted = choice.agent, vim.tbl_extend("keep", wanted, { mode = choice.mode, new = true })
  end
  ---@cast agent string
  if not agents.get(agent) then
    return running(agent, wanted) or refuse_name(agent)
  end
  if wanted.worktree then
    plan.program(assert(agents.get(agent))) -- no worktree is made for an agent that can't start
  end
  local place, origin = worktree.place(sessions.home(wanted.cwd), wanted)
  return running(agent, place) or start.new(agent, place, origin)
end

---Shows the agent's session in this project, and starts one if need be.
---@param agent string? or a session's name; nil asks
---@param wanted f1.OpenOptions
---@return f1.Session?
function M.open(agent, wanted)
  validate(wanted)
  start.adopt(sessions.home(wanted.cwd))
  local before = sessions.all()
  local session = (wanted.resume and resume.open or find_or_start)(agent, wanted)
  if not session or session.closed then
    return nil
  elseif vim.list_contains(before, session) then
    refuse_other_options(session, wanted)
  end
  if wanted.focus == false then
    M.show(session, false)
  else
    M.go_to_input(session)
  end
  return session
end

function M.pick()
  start.adopt(sessions.home())
  local choice = picker.session()
  local session = choice and (choice.session or resume.continue(assert(choice.record), {}))
  if session and not session.closed then
    M.go_to_input(session)
  end
end

function M.toggle()
  start.adopt(sessions.home())
  local session = sessions.in_view() or sessions.current()
  if session and windows.of(session.buf) then
    session.view:hide()
  elseif session and not session.ended then
    M.show(session, true)
  else
    M.open(nil, {})
  end
end

---The running session that text is to go to, started if there is none.
---@param wanted { session: string|integer?, agent: string?, cwd: string? } `cwd` picks the project
---@return f1.Session?
function M.recipient(wanted)
  start.adopt(sessions.home(wanted.cwd))
  local session = wanted.session and M.existing(wanted.session) or not wanted.agent and sessions.current(wanted.cwd)
  if session and (wanted.session or not session.ended) then
    return session
  end
  local agent, root = wanted.agent or options.get().agent or picker.only_agent(), project.root(wanted.cwd)
  return M.open(agent, { focus = false, cwd = root ~= project.root() and root or nil })
end

-- When the tab line goes, Neovim shrinks and regrows a terminal in one step. That moves the cursor
-- by a row behind the agent's back, and it then draws beside its input box.
vim.api.nvim_create_autocmd("TabClosed", {
  group = vim.api.nvim_create_augroup("f1.sessions", {}),
  callback = vim.schedule_wrap(function()
    for _, session in ipairs((vim.fn.tabpagenr("$") == 1 and vim.o.showtabline == 1) and sessions.all() or {}) do
      session.view:redraw()
    end
  end),
})

return M
