return require("f1.agents.common.opencode_family")("kilo", {
  label = "Kilo Code",
  install = "npm install -g @kilocode/cli",
})
