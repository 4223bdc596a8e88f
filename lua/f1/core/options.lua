-- The options that are in force. `f1.config` checks what `setup()` is given and sets them.
local M = {}

---@alias f1.Mode "smart"|"memory"|"direct"|"off"

---What the JSON files can set too.
---@class f1.Settings
---@field mode f1.Mode
---@field ignore_dirs string[]
---@field map_tokens integer
---@field graphify boolean

---@class f1.Options: f1.Settings
---@field rules? string
---@field agent? string
---@field brief boolean
---@field persist boolean
---@field timeout number
---@field window { side: "right"|"left"|"top"|"bottom"|"float", size: number?, keys: string[] }
---@field prompts table<string, f1.Prompt>
---@field agents table<string, f1.Agent|false>

M.MODES = { "smart", "memory", "direct", "off" }
M.MAP_TOKENS = { least = 200, most = 100000 }

---@type f1.Options
local defaults = {
  mode = "smart",
  -- Folder names that the map skips, besides git-ignored ones and the usual build output.
  ignore_dirs = {},
  -- The map's size, at four characters a token.
  map_tokens = 4000,
  -- Add graphify's report, when it is installed.
  graphify = true,
  -- Add the code that a prompt is about to it.
  brief = true,
  -- Run agents in tmux, so that they outlive Neovim.
  persist = false,
  -- A file of your own working rules, instead of the built-in ones.
  rules = nil,
  -- The agent to start for `send` and `compose` when none is running. Without one, F1 asks.
  agent = nil,
  -- Seconds for an agent to take input, and again to confirm. Time at a dialog doesn't count.
  timeout = 120,
  window = {
    side = "right",
    -- A share of the editor, up to 1, or a number of cells. A split takes 0.4, a float 0.85.
    size = nil,
    -- Keys that do in the agent's terminal what they do in normal mode, such as "<C-h>".
    keys = {},
  },
  -- For `:F1 send {name}`.
  prompts = {
    explain = "Explain {this}",
    fix = "Fix the problems in {this}\n{diagnostics}",
    tests = "Write tests for {this}",
    review = "Review this for bugs and unclear code: {this}",
  },
  -- Your own agents, changes to the built-in ones, or `false` to hide one.
  agents = {},
}

local current = defaults

---@return f1.Options
function M.get()
  return current
end

---@param changes table checked options, to lay over the defaults
function M.set(changes)
  current = vim.tbl_deep_extend("force", defaults, changes)
end

return M
