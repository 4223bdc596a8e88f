-- What the command and the public API both do. Each runs inside `async.run`, and may raise.
local config = require("f1.core.options")
local core = require("f1.core")
local known_agents = require("f1.agents")
local launch = require("f1.launch")
local memory = require("f1.memory")
local notify = require("f1.core.notify")
local picker = require("f1.ui.picker")
local project = require("f1.core.project")
local recovery = require("f1.launch.recovery")
local sessions = require("f1.session")
local window = require("f1.ui.window")
local windows = require("f1.editor.windows")

local M = {}

---@param options f1.OpenOptions
local function validate(options)
  if options.mode and not vim.list_contains(config.MODES, options.mode) then
    error(("mode must be one of %s, not %s."):format(table.concat(config.MODES, ", "), options.mode), 0)
  elseif options.cwd and vim.fn.isdirectory(options.cwd) == 0 then
    error(("cwd must be a folder, and %s is not."):format(options.cwd), 0)
  end
  vim.validate("args", options.args, vim.islist, true, "a list of strings")
  vim.validate("name", options.name, "string", true)
end

---Shows the agent's session in this project, and starts one if need be.
---@param agent string? nil asks
---@param options f1.OpenOptions
---@return f1.Session?
function M.open(agent, options)
  validate(options)
  if not agent then
    local cwd, mode = project.current_dir(), nil
    agent, mode = picker.agent()
    options = vim.tbl_extend("keep", options, { mode = mode, cwd = cwd })
  end
  if not agent then
    return nil
  end
  local root = project.root(options.cwd)
  local running = not (options.new or options.resume)
    and (
      sessions.find({ root = root, agent = agent, name = options.name }) or sessions.find({ root = root, name = agent })
    )
  if running and (running.name == options.name or not options.name) then
    running:show(options.focus ~= false)
    return running
  elseif not known_agents.all()[agent] then
    local names = vim.tbl_keys(known_agents.all())
    table.sort(names)
    error(("There is no agent named %s. Try %s."):format(agent, table.concat(names, ", ")), 0)
  end
  return launch.start(agent, options)
end

function M.toggle()
  local session = sessions.in_view() or sessions.current()
  if session and windows.of(session.buf) then
    window.hide(session)
  elseif session and not session.ended then
    session:show(true)
  else
    M.open(nil, {})
  end
end

---The session that `name` or the cursor means, running or not.
---@param name? string|integer its name or its id
---@return f1.Session
function M.existing(name)
  local root = project.root()
  local named = vim.tbl_filter(function(session)
    return session.name == name or session.id == name
  end, sessions.all())
  local session = not name and sessions.current()
    or sessions.find({ name = name or false, root = root })
    or named[#named]
  return session
    or error(name and ("There is no session named %s."):format(name) or "No agent is running in this project.", 0)
end

---The running session that text is to go to, started if there is none.
---@param options { session: string|integer?, agent: string?, cwd: string? }
---@return f1.Session?
function M.recipient(options)
  local session = options.session and M.existing(options.session) or not options.agent and sessions.current(options.cwd)
  if session and (options.session or not session.ended) then
    return session
  end
  return M.open(options.agent or config.get().agent or picker.only_agent(), { focus = false, cwd = options.cwd })
end

---Restores what dead launches and scripts left, and lets graphify try this project again.
function M.clean()
  local root = project.root()
  local restored = recovery.now()
  local cleaned = #memory.cleanup(root) > 0
  local forgiven = core.await(core.lib().forgive_graph(core.dir("cache"), root))
  if cleaned or forgiven then
    notify.info(forgiven and "graphify will be tried again here." or "F1's files are gone from this project.")
  elseif not restored then
    notify.info("There is nothing to clean.")
  end
end

return M
