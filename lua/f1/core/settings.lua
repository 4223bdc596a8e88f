-- The settings that hold for one project.
local core = require("f1.core")
local notify = require("f1.core.notify")

local M = {}

---The options, then the user's JSON file, the nearest project's, and F1_MODE.
---@param dir string
---@param root string
---@return f1.Settings
---@return string[] warnings
function M.read(dir, root)
  local options = require("f1.core.options").get()
  local base = {
    mode = options.mode,
    ignore_dirs = options.ignore_dirs,
    map_tokens = options.map_tokens,
    graphify = options.graphify,
  }
  local home = vim.env.XDG_CONFIG_HOME or vim.fs.joinpath(vim.uv.os_homedir(), ".config")
  return core.lib().resolve_config(dir, root, home .. "/f1/config.json", vim.env.F1_MODE, base)
end

---The same, with the warnings shown.
---@param dir string
---@param root string
---@return f1.Settings
function M.resolve(dir, root)
  local settings, warnings = M.read(dir, root)
  notify.each(warnings)
  return settings
end

return M
