-- `:checkhealth f1`
local build = require("f1.core.build")
local config = require("f1.core.options")
local core = require("f1.core")
local known_agents = require("f1.agents")
local project = require("f1.core.project")
local project_settings = require("f1.core.settings")
local saved = require("f1.session.saved")
local sessions = require("f1.session")
local tmux = require("f1.session.backends.tmux")

local M = {}

local health = vim.health

---@param program string
---@param purpose string
local function optional(program, purpose)
  local path = project.program(program)
  if path then
    health.ok(("%s: %s"):format(program, path))
  else
    health.info(("%s is not on PATH. %s"):format(program, purpose))
  end
end

---@param name string
---@param agent f1.Agent
local function check_hooks(name, agent)
  local root = project.root()
  local call = { cmd = agent.cmd, args = {}, env = agent.env or {}, root = root, dir = root }
  local why = agent.link and agent.link.is_off and core.load() and agent.link.is_off(call)
  if why then
    health.info(("F1 would work from %s's screen, because %s."):format(name, why))
  end
end

local function check_agents()
  health.start("Agents")
  local missing, found = {}, false
  for name, agent in vim.spairs(known_agents.all()) do
    if known_agents.program(agent) then
      found = true
      health.ok(("%s: %s"):format(name, known_agents.program(agent)))
      check_hooks(name, agent)
    else
      table.insert(missing, ("%s: %s"):format(name, agent.install or ("`%s` is not on PATH"):format(agent.cmd[1])))
    end
  end
  if not found then
    health.warn("No agent is installed.", missing)
  elseif #missing > 0 then
    health.info("Not installed:\n" .. table.concat(missing, "\n"))
  end
end

---@param session f1.Session
---@return "ok"|"info"|"warn" level
---@return string text
local function link_state(session)
  local launch, link = require("f1.launch").of(session), session.agent.link
  if session.machine.linked then
    return "ok", "its link is up"
  elseif not link or session.record.mode == "off" then
    return "info", ("F1 works from its screen, because %s"):format(launch.no_link)
  end
  local why = launch.no_link
    or link.is_off and link.is_off(launch.call)
    or session.machine.had_turn and "a turn has passed and its hooks never spoke"
  if why then
    return "warn", "F1 works from its screen, because " .. why
  end
  return "info", "its hooks have yet to speak"
end

local function check_sessions()
  health.start("Sessions")
  local running = vim.tbl_filter(function(session)
    return not session.ended
  end, sessions.all())
  for _, session in ipairs(running) do
    local level, link = link_state(session)
    local record, where = session.record, session.record.kept and " in tmux" or ""
    health[level](("%s in %s is %s%s; %s."):format(record.name, record.root, session.state, where, link))
  end
  local kept = vim.tbl_filter(function(record)
    return not sessions.find({ id = record.id }) and tmux.is_running(record.kept)
  end, saved.list(nil, true))
  for _, record in ipairs(kept) do
    local where = saved.is_claimed(record.id) and "another Neovim shows it" or "no Neovim shows it"
    local advice = ("`:F1 %s` brings it here, and `:F1 stop %s` ends it."):format(record.name, record.name)
    health.info(("%s in %s runs in tmux, and %s. %s"):format(record.name, record.root, where, advice))
  end
  if #running + #kept == 0 then
    health.ok("None is running.")
  end
end

local function check_settings()
  health.start("Settings")
  local root = project.root()
  local settings, warnings = project_settings.read(project.current_dir(), root)
  health.ok(("%s: mode %s, a map of %d tokens"):format(root, settings.mode, settings.map_tokens))
  vim.iter(warnings):each(health.warn)
  if config.get().rules then
    local ok, err = pcall(core.await, core.lib().load_rules(config.get().rules))
    health[ok and "ok" or "warn"](ok and "rules: " .. config.get().rules or err)
  end
end

local function check_workspaces()
  health.start("F1's files in projects")
  local pending = core.await(core.lib().pending(project.journal_dir()))
  for _, entry in ipairs(pending) do
    local paths = table.concat(entry.paths, "\n")
    if entry.live then
      health.info(("%s is in use by a running launch:\n%s"):format(entry.root, paths))
    else
      health.warn(
        ("%s is pending cleanup:\n%s"):format(entry.root, paths),
        #entry.notices > 0 and entry.notices or "Run `:F1 clean`."
      )
    end
  end
  if #pending == 0 then
    health.ok("Nothing is pending.")
  end
end

function M.check()
  health.start("f1.nvim")
  if vim.fn.has("nvim-0.11") == 0 then
    return health.error("F1 needs Neovim 0.11 or later.")
  end
  local library, problem = core.load()
  health[library and "ok" or "error"](problem or ("library: " .. core.loaded_from))
  if library and core.loaded_from ~= build.library() then
    health.warn("F1 was updated while this Neovim was running.", "Restart Neovim.")
  end
  optional("cargo", "`:F1 build` needs it: https://rustup.rs")
  optional("git", "`:F1 review` needs it, and the map ranks better with it.")
  optional("graphify", "It is optional, and adds a code graph: pipx install graphifyy")
  if config.get().persist then
    optional("tmux", "Without it `persist` does nothing.")
  end
  check_agents()
  if library then
    check_sessions()
    check_settings()
    check_workspaces()
  end
end

return M
