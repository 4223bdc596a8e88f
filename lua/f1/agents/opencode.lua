return require("f1.agents.common.opencode_family")("opencode", {
  label = "OpenCode",
  install = "npm install -g opencode-ai",
  places = { "~/.opencode/bin/opencode" },
})
