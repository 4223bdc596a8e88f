-- This follows the documentation; F1 has not been run with it.
local deny = require("f1.agents.common.deny")

---@type f1.Agent
return {
  label = "Kiro",
  cmd = { "kiro-cli" },
  install = "see https://kiro.dev/docs/cli",
  resume = { "chat", "--resume" },
  denied = function(call)
    return deny.ignore_files(call, { ".kiroignore" })
  end,
}
