-- The lists that F1 asks the user to choose from. Call them inside `async.run`.
local agents = require("f1.agents")
local async = require("f1.core.async")
local core = require("f1.core")
local options = require("f1.core.options")
local project = require("f1.core.project")
local sessions = require("f1.session")
local settings = require("f1.core.settings")

local M = {}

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

---@alias f1.Choice { text: string, agent: string?, session: f1.Session?, mode: f1.Mode?, others: boolean? }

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
    vim.list_extend(items, installed)
    local others = { text = ("%d more, not installed…"):format(#missing), others = true }
    vim.list_extend(items, (show_missing or #missing == 0) and missing or { others })
    for _, mode in ipairs(options.MODES) do
      local mark = mode == (switched or usual) and "x" or " "
      table.insert(items, { text = ("(%s) %s: %s"):format(mark, mode, MODES[mode]), mode = mode })
    end
    local choice = M.select(items, "Start an agent", "f1.agent")
    if not choice or choice.agent or choice.session then
      return choice and vim.tbl_extend("force", choice, { mode = switched })
    end
    switched, show_missing = choice.mode or switched, show_missing or choice.others == true
  end
end

---@return f1.Session?
function M.session()
  local choice = M.select(vim.tbl_map(session_item, sessions.all()), "Sessions", "f1.session")
  return choice and not choice.session.closed and choice.session or nil
end

return M
