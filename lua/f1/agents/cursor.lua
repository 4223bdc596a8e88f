-- This follows the documentation; F1 has not been run with it.
---@type f1.Agent
return {
  label = "Cursor",
  cmd = { "cursor-agent" }, -- not `agent`: Grok installs one too
  install = "see https://cursor.com/docs/cli/installation",
  resume = { "--continue" },
}
