-- This follows the documentation; F1 has not been run with it.
---@type f1.Agent
return {
  label = "Grok",
  cmd = { "grok" },
  install = "curl -fsSL https://x.ai/cli/install.sh | bash",
  resume = { "-c" },
}
