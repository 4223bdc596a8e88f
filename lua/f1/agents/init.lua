-- The agents. All that F1 knows of one CLI is in `agents/<name>.lua`; `common/` has what they share.
local fields = require("f1.agents.common.fields")
local options = require("f1.core.options")
local project = require("f1.core.project")

local M = {}

local NAMES = vim.split("claude codex opencode gemini copilot qwen pi aider kilo grok cursor kiro antigravity", " ")

---@return table<string, f1.Agent>
function M.builtin()
  local agents = {}
  for _, name in ipairs(NAMES) do
    agents[name] = require("f1.agents." .. name)
  end
  return agents
end

---@param cmd string[]
---@return string name of the program, without its folder or the extension that Windows gives it
local function program_name(cmd)
  local name = cmd[1]:match("[^/\\]*$")
  local stem, extension = name:match("^(.+)%.(%a+)$")
  return vim.list_contains({ "cmd", "bat", "exe", "ps1" }, (extension or ""):lower()) and stem:lower() or name
end

---@param name string
---@param own f1.Agent|table what the user set
---@return f1.Agent
local function define(name, own)
  local builtin = vim.list_contains(NAMES, name) and require("f1.agents." .. name)
  -- Another name for a program that F1 knows is still that program.
  local program = own.cmd and program_name(own.cmd)
  local base = builtin
    or vim.iter(vim.tbl_values(M.builtin())):find(function(agent)
      return agent.cmd[1] == program
    end)
  -- A `cmd` of the user's own is not looked for in the built-in one's places.
  local implied = { label = not builtin and name or nil, places = program and {} or nil }
  return fields.guard(fields.merge(base or {}, vim.tbl_extend("force", implied, own), name), name)
end

---@type { from: table?, agents: table<string, f1.Agent> }
local known = { agents = {} }

---A built-in agent with the user's changes, or one of their own. Only that one's file is loaded.
---@param name string
---@return f1.Agent?
function M.get(name)
  local wanted = options.get().agents
  known = known.from == wanted and known or { from = wanted, agents = {} }
  if not known.agents[name] and (wanted[name] or (wanted[name] == nil and vim.list_contains(NAMES, name))) then
    known.agents[name] = define(name, wanted[name] or {})
  end
  return known.agents[name]
end

---@return table<string, f1.Agent>
function M.all()
  local agents = {}
  for _, name in ipairs(vim.list_extend(vim.tbl_keys(options.get().agents), NAMES)) do
    agents[name] = M.get(name)
  end
  return agents
end

---The agent as its own settings and arguments make it for one launch. What the user set in F1 stays.
---@param name string
---@param call f1.Invocation
---@return f1.Agent
function M.for_launch(name, call)
  local agent = assert(M.get(name))
  local overrides = agent.overrides and agent.overrides(call) or {}
  local own = options.get().agents[name] or {}
  for key in pairs(own.overrides and {} or own) do
    overrides[key] = key == "screen" and overrides.screen and vim.tbl_extend("force", overrides.screen, own.screen)
      or nil
  end
  return fields.merge(agent, overrides, name)
end

---@return string[] names of the files in which a project instructs any agent
function M.instruction_files()
  local names = {}
  for _, agent in ipairs(vim.list_extend(vim.tbl_values(M.builtin()), vim.tbl_values(M.all()))) do
    vim.list_extend(vim.list_extend(names, agent.reads or {}), { (agent.import or {}).file })
  end
  return vim.fn.uniq(vim.fn.sort(names)) --[[@as string[] ]]
end

---@param word string
---@return string word with a leading `~/` as a shell would give it
function M.expand_home(word)
  return word:match("^~/") and vim.uv.os_homedir() .. word:sub(2) or word
end

---@param agent f1.Agent
---@return string? path of its program, if it is installed
function M.program(agent)
  for _, name in ipairs(vim.list_extend({ agent.cmd[1] }, agent.places or {})) do
    local path = project.program(M.expand_home(name))
    if path then
      return path
    end
  end
end

return M
