-- This follows the documentation; F1 has not been run with it.
---@type f1.Agent
return {
  label = "Antigravity",
  cmd = { "agy" },
  install = "curl -fsSL https://antigravity.google/cli/install.sh | bash",
  resume = { "--continue" },
}
