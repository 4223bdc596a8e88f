-- Opens sessions and shows them. This is where a session's parts are put together: its launch, its
-- view, its link and its review. Call these inside `async.run`; they may raise.
local agents = require("f1.agents")
local follow = require("f1.review.follow")
local keys = require("f1.ui.keys")
local launches = require("f1.launch")
local link = require("f1.link")
local messages = require("f1.ui.messages")
local notify = require("f1.core.notify")
local options = require("f1.core.options")
local picker = require("f1.ui.picker")
local plan = require("f1.launch.plan")
local project = require("f1.core.project")
local reload = require("f1.editor.reload")
local sessions = require("f1.session")
local title = require("f1.ui.title")
local window = require("f1.ui.window")
local windows = require("f1.editor.windows")

local M = {}

-- An exit this soon is a failure to start, whatever its code.
local EARLY_EXIT_MS = 3000

notify.show_first(messages.show)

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

---@param session f1.Session
local function attach_view(session)
  local view, buf = window.new(session.buf), session.buf
  session.view = view
  title.attach(session, view)
  keys.attach(session, view)
  session:on("spawn", function()
    vim.bo[buf].filetype, vim.bo[buf].buflisted, view.live = "f1", false, true
    view:restore_mode()
  end)
  session:on("exit", function(code)
    view.live = false
    local failed = code and (code ~= 0 or session:clock() < EARLY_EXIT_MS)
    if failed and vim.api.nvim_get_current_buf() == buf then
      vim.cmd.stopinsert() -- in terminal mode, the next key would wipe its last words
    elseif failed and vim.api.nvim_buf_is_valid(buf) and not windows.of(buf) then
      notify.warn("%s exited with code %d. `:F1 sessions` shows what it said.", session.record.name, code)
    end
  end)
  vim.api.nvim_create_autocmd("BufUnload", {
    buffer = buf,
    once = true,
    callback = function()
      session:close()
    end,
  })
end

---@param agent string
---@param wanted f1.OpenOptions
---@return f1.Session
local function start(agent, wanted)
  local launch = plan.new(agent, wanted)
  local session = launch.session
  attach_view(session)
  session:set_stage("starting")
  local shown, err = pcall(M.show, session, wanted.focus ~= false)
  if not shown then
    launches.stop(session)
    error(err, 0)
  end
  session:on("edit", reload.file or reload.now)
  follow.attach(session)
  link.attach(launch)
  launches.run(launch)
  return session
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
end

---The session that a command calls up, instead of starting one.
---@param word string an agent, or a session's name
---@param wanted f1.OpenOptions
---@return f1.Session?
local function running(word, wanted)
  local root, dir = project.root(wanted.cwd), wanted.cwd and project.real(wanted.cwd)
  if wanted.new or wanted.resume then
    return nil
  elseif agents.all()[word] then
    local found = sessions.find({ root = root, agent = word, name = wanted.name, dir = dir })
    return found or (not wanted.name and sessions.find({ root = root, name = word, dir = dir })) or nil
  end
  return sessions.find({ root = root, name = word }) or sessions.named(word)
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

---Shows the agent's session in this project, and starts one if need be.
---@param agent string? or a session's name; nil asks
---@param wanted f1.OpenOptions
---@return f1.Session?
function M.open(agent, wanted)
  validate(wanted)
  local session
  if not agent then
    local choice = picker.launcher(not (wanted.new or wanted.resume))
    if not choice then
      return nil
    end
    agent, session = choice.agent, choice.session
    wanted = vim.tbl_extend("keep", wanted, { mode = choice.mode, new = true })
  end
  session = session or running(agent --[[@as string]], wanted)
  if session then
    refuse_other_options(session, wanted)
    if wanted.focus == false then
      M.show(session, false)
    else
      M.go_to_input(session)
    end
    return session
  elseif not agents.all()[agent] then
    local names = vim.fn.sort(vim.tbl_keys(agents.all()))
    error(("There is no agent named %s. Try %s."):format(agent, table.concat(names, ", ")), 0)
  end
  return start(agent --[[@as string]], wanted)
end

function M.toggle()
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
  local session = wanted.session and sessions.existing(wanted.session)
    or not wanted.agent and sessions.current(wanted.cwd)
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
