-- The agents. All that F1 knows of one CLI is in `agents/<name>.lua`; `common/` has what they share.
local options = require("f1.core.options")
local project = require("f1.core.project")

local M = {}

local NAMES = { "claude", "codex", "opencode", "gemini", "copilot", "cursor", "kiro", "kilo", "grok", "antigravity" }

---@return table<string, f1.Agent>
function M.builtin()
  local agents = {}
  for _, name in ipairs(NAMES) do
    agents[name] = require("f1.agents." .. name)
    local mention = agents[name].mention
    if type(mention) == "function" then -- until editor/context.lua calls it
      local lines = mention("%s", 1, 2):gsub("%d", "%%d")
      local old = { file = "@%s", lines = lines, quoted = name == "claude" and '@"%s"' or nil }
      agents[name].mention = setmetatable(old, {
        __call = function(_, ...)
          return mention(...)
        end,
      })
    end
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

---The built-in agents with the user's changes and additions.
---@return table<string, f1.Agent>
function M.all()
  local builtin = M.builtin()
  local agents = vim.tbl_extend("force", {}, builtin)
  for name, own in pairs(options.get().agents) do
    -- Another name for a program that F1 knows is still that program.
    local program = own and own.cmd and program_name(own.cmd)
    local base = builtin[name]
      or vim.iter(vim.tbl_values(builtin)):find(function(agent)
        return agent.cmd[1] == program
      end)
    -- A `cmd` of the user's own is not looked for in the built-in one's places.
    local changes = vim.tbl_extend("force", builtin[name] and {} or { label = name }, program and { places = {} } or {})
    agents[name] = own and vim.tbl_extend("force", base or {}, changes, own) or nil
  end
  return agents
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
