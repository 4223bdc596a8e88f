-- The lists that F1 asks the user to choose from. Call them inside `async.run`.
local agents = require("f1.agents")
local async = require("f1.core.async")
local core = require("f1.core")
local notify = require("f1.core.notify")
local options = require("f1.core.options")
local project = require("f1.core.project")
local saved = require("f1.session.saved")
local sessions = require("f1.session")
local settings = require("f1.core.settings")
local tmux = require("f1.session.backends.tmux")

local M = {}

local REQUEST_CHARS = 80
local MODES = {
  smart = "reads the rules and the map, then confirms",
  memory = "finds the map through its instruction file",
  direct = "gets both with no turn spent and no file written",
  off = "a plain terminal",
}

---@generic T: { text: string }
---@param items T[]
---@param prompt string
---@param kind string
---@return T? item
function M.select(items, prompt, kind)
  -- Pickers copy and inspect their items, so they get only the text.
  local shown = {}
  for index, item in ipairs(items) do
    shown[index] = { text = item.text, index = index }
  end
  local choice = async.await(function(done)
    vim.ui.select(shown, {
      prompt = prompt,
      kind = kind,
      format_item = function(item)
        return item.text
      end,
    }, vim.schedule_wrap(done))
  end)
  return choice and items[choice.index]
end

---@alias f1.Choice { text: string, agent: string?, session: f1.Session?, record: f1.Record?, mode: f1.Mode?, others: boolean? }

---@return f1.Choice[] installed
---@return f1.Choice[] missing
local function agent_items()
  local installed, missing = {}, {}
  for name, agent in vim.spairs(agents.all()) do
    local found = agents.program(agent)
    table.insert(
      found and installed or missing,
      { agent = name, text = agent.label .. (found and "" or " (not installed)") }
    )
  end
  return installed, missing
end

---@param session f1.Session
---@return f1.Choice
local function session_item(session)
  local root = vim.fn.strtrans(vim.fn.fnamemodify(session.record.root, ":~"))
  return { session = session, text = ("%-16s %-9s %s"):format(session.record.name, session.state, root) }
end

---@param seconds number
---@return string
local function age(seconds)
  for _, unit in ipairs({ { 86400, "d" }, { 3600, "h" }, { 60, "min" } }) do
    if seconds >= unit[1] then
      return ("%d %s ago"):format(seconds / unit[1], unit[2])
    end
  end
  return "just now"
end

---A record in one row: its name, its age or where it runs, and its first request.
---@param record f1.Record
---@return string
function M.describe(record)
  local when = sessions.find({ id = record.id }) and "running"
    or saved.is_claimed(record.id) and "in another Neovim"
    or record.kept and "in tmux"
    or age(os.time() - record.used)
  local agent = record.name == record.agent and "" or (" (%s)"):format(record.agent)
  local request = vim.fn.strcharpart((record.request or ""):gsub("%s+", " "), 0, REQUEST_CHARS)
  return vim.trim(vim.fn.strtrans(("%-16s %-11s %s"):format(record.name .. agent, when, request)))
end

---The agents that run in tmux and that this Neovim doesn't show.
---@param home string? one project's; without it, every project's
---@return f1.Choice[]
local function kept_items(home)
  local items = {}
  for _, record in ipairs(saved.list(home, true)) do
    if not sessions.find({ id = record.id }) and tmux.is_running(record.kept) then
      local root = vim.fn.strtrans(vim.fn.fnamemodify(record.root, ":~"))
      table.insert(items, { record = record, text = ("%s  %s"):format(M.describe(record), root) })
    end
  end
  return items
end

---@param records f1.Record[]
---@return f1.Choice? choice without a record if the user wants an agent's last conversation instead
function M.past(records)
  local items = vim.tbl_map(function(record)
    return { record = record, text = M.describe(record) }
  end, records)
  table.insert(items, { text = "An agent's last conversation…" })
  return M.select(items, "Continue a conversation", "f1.past")
end

---@return string? agent when just one is installed, so that there is nothing to ask
function M.only_agent()
  local installed = agent_items()
  return #installed == 1 and installed[1].agent or nil
end

---Running sessions, then installed agents, then the modes.
---@param with_sessions boolean
---@return f1.Choice? choice a session, or an agent with the `mode` that the user switched to
function M.launcher(with_sessions)
  local usual = core.load() and settings.read(project.current_dir(), project.root()).mode or options.get().mode
  local installed, missing = agent_items()
  local switched, show_missing = nil, #installed == 0
  while true do
    local items = {}
    for _, session in ipairs(with_sessions and sessions.all() or {}) do
      items[#items + 1] = not session.ended and session_item(session) or nil
    end
    vim.list_extend(items, with_sessions and kept_items(sessions.home()) or {})
    vim.list_extend(items, installed)
    local others = { text = ("%d more, not installed…"):format(#missing), others = true }
    vim.list_extend(items, (show_missing or #missing == 0) and missing or { others })
    for _, mode in ipairs(options.MODES) do
      local mark = mode == (switched or usual) and "x" or " "
      table.insert(items, { text = ("(%s) %s: %s"):format(mark, mode, MODES[mode]), mode = mode })
    end
    local choice = M.select(items, "Start an agent", "f1.agent")
    if not choice or choice.agent or choice.session or choice.record then
      return choice and vim.tbl_extend("force", choice, { mode = switched })
    end
    switched, show_missing = choice.mode or switched, show_missing or choice.others == true
  end
end

---This Neovim's sessions, then the agents that run in tmux.
---@return f1.Choice? choice
function M.session()
  local items = vim.list_extend(vim.tbl_map(session_item, sessions.all()), kept_items())
  if #items == 0 then
    return notify.info("There are no sessions.")
  end
  return M.select(items, "Sessions", "f1.session")
end

return M
