-- This follows the documentation; F1 has not been run with it.
local deny = require("f1.agents.common.deny")
local invocation = require("f1.agents.common.invocation")

---@param call f1.Invocation
---@return string[]
local function denied(call)
  local patterns = deny.ignore_files(call, { ".cursorignore" })
  local paths = {
    invocation.config_dir(call, "CURSOR_CONFIG_DIR", ".cursor") .. "/cli-config.json",
    invocation.config_dir(call, "XDG_CONFIG_HOME", ".config") .. "/cursor/cli-config.json",
  }
  for _, folder in ipairs(invocation.folders(call)) do
    table.insert(paths, folder .. "/.cursor/cli.json")
  end
  for _, path in ipairs(paths) do
    vim.list_extend(patterns, deny.permissions(call, invocation.settings(path).permissions, call.dir))
  end
  return patterns
end

---@type f1.Agent
return {
  label = "Cursor",
  cmd = { "cursor-agent" }, -- not `agent`: Grok installs one too
  install = "see https://cursor.com/docs/cli/installation",
  resume = { "--continue" },
  denied = denied,
}
