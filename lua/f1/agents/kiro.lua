-- This follows the documentation; F1 has not been run with it.
---@type f1.Agent
return {
  label = "Kiro",
  cmd = { "kiro-cli" },
  install = "see https://kiro.dev/docs/cli",
  resume = { "chat", "--resume" },
}
