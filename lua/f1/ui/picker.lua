-- The two lists that F1 asks the user to choose from. Call them inside `async.run`.
local async = require("f1.core.async")
local config = require("f1.core.options")
local core = require("f1.core")
local known_agents = require("f1.agents")
local project = require("f1.core.project")
local project_settings = require("f1.core.settings")

local M = {}

---A switch in the launcher: the modes in which it is on, and the mode that flipping it leads to.
local TOGGLES = {
  { label = "Smart + Skills", on = { smart = "memory" }, off = "smart" },
  { label = "Memory", on = { smart = "off", memory = "off" }, off = "memory" },
  { label = "Direct (nothing is written in the project)", on = { direct = "smart" }, off = "direct" },
}

---@param items { text: string }[]
---@param prompt string
---@param kind string
---@return table? item
local function select(items, prompt, kind)
  return async.await(function(done)
    vim.ui.select(items, {
      prompt = prompt,
      kind = kind,
      format_item = function(item)
        return item.text
      end,
    }, vim.schedule_wrap(done))
  end)
end

---@return { text: string, agent: string, missing: boolean }[] items installed agents first
local function agent_items()
  local items = {}
  for name, agent in pairs(known_agents.all()) do
    local missing = vim.fn.executable(agent.cmd[1]) == 0
    table.insert(
      items,
      { agent = name, missing = missing, text = agent.label .. (missing and " (not installed)" or "") }
    )
  end
  table.sort(items, function(a, b)
    return a.missing ~= b.missing and b.missing or (a.missing == b.missing and a.text:lower() < b.text:lower())
  end)
  return items
end

---@return string? agent when just one is installed, so that there is nothing to ask
function M.only_agent()
  local items = agent_items()
  return items[1] and not items[1].missing and (not items[2] or items[2].missing) and items[1].agent or nil
end

---@return string? agent
---@return f1.Mode? mode when the user has flipped a switch
function M.agent()
  local mode = core.load() and project_settings.read(project.current_dir(), project.root()).mode or config.get().mode
  local flipped = nil
  while true do
    local items = agent_items()
    for _, toggle in ipairs(TOGGLES) do
      local next_mode = toggle.on[flipped or mode]
      table.insert(
        items,
        { text = ("[%s] %s"):format(next_mode and "x" or " ", toggle.label), mode = next_mode or toggle.off }
      )
    end
    local choice = select(items, ("Start an agent (%s)"):format(flipped or mode), "f1.agent")
    if not choice or choice.agent then
      return choice and choice.agent, flipped
    end
    flipped = choice.mode
  end
end

---@param sessions f1.Session[]
---@return f1.Session?
function M.session(sessions)
  local items = vim.tbl_map(function(session)
    local root = vim.fn.strtrans(vim.fn.fnamemodify(session.root, ":~"))
    return { id = session.id, text = ("%-16s %-9s %s"):format(session.name, session.state, root) }
  end, sessions)
  local choice = select(items, "Sessions", "f1.session")
  return choice
    and vim.iter(sessions):find(function(session)
      return session.id == choice.id and not session.forgotten
    end)
end

return M
