-- Grok has no hooks for one launch, and its `--rules` would show the map in the process list.
local deny = require("f1.agents.common.deny")
local invocation = require("f1.agents.common.invocation")

---@param call f1.Invocation
---@param config table
---@return string[] patterns from its `[permission]` section, which has two forms
local function permission_patterns(call, config)
  local patterns = deny.permissions(call, config.permission, call.dir)
  local rules = vim.tbl_get(config, "permission", "rules")
  for _, rule in ipairs(vim.islist(rules) and rules or {}) do
    local text = rule.pattern and ("%s(%s)"):format(rule.tool, rule.pattern) or rule.tool
    vim.list_extend(patterns, deny.permissions(call, { [rule.action or ""] = { text } }, call.dir))
  end
  return patterns
end

---@param call f1.Invocation
---@return string[]
local function denied(call)
  local home = invocation.config_dir(call, "GROK_HOME", ".grok")
  local patterns = vim.list_extend(deny.options(call, { "--deny", "--disallowedTools" }), deny.claude_settings(call))
  local folders = { "/etc/grok", home }
  for _, folder in ipairs(invocation.folders(call)) do
    table.insert(folders, folder .. "/.grok")
  end
  local profile = invocation.values(call, { "--sandbox" })[1] or invocation.variable(call, "GROK_SANDBOX")
  local sandboxes = {}
  for _, folder in ipairs(folders) do
    for _, name in ipairs({ "managed_config.toml", "requirements.toml", "config.toml" }) do
      local config = invocation.settings(folder .. "/" .. name)
      vim.list_extend(patterns, permission_patterns(call, config))
      profile = profile or invocation.strings(config, "sandbox", "profile")[1]
    end
    table.insert(sandboxes, invocation.settings(folder .. "/sandbox.toml"))
  end
  for _, sandbox in ipairs(profile and sandboxes or {}) do
    for _, glob in ipairs(invocation.strings(sandbox, "profiles", profile, "deny")) do
      vim.list_extend(patterns, deny.glob(call, glob))
    end
  end
  return patterns
end

---@type f1.Agent
return {
  label = "Grok",
  cmd = { "grok" },
  install = "curl -fsSL https://x.ai/cli/install.sh | bash",
  places = { "~/.grok/bin/grok" },
  resume = { "-c" },
  resume_id = { "--resume", "{id}" },
  new_id = { "--session-id", "{id}" },
  flags = {
    resume = { "--continue", "-c", "--resume", "-r" },
    task = { "-p", "--single", "--prompt-file", "--prompt-json" },
    elsewhere = { "--cwd", "-w", "--worktree" },
    valued = vim.split(
      "--agent --agents --allow --deny --disallowed-tools --tools -m --model --max-turns --permission-mode --effort "
        .. "--reasoning-effort --rules --sandbox --system-prompt-override -s --session-id --resume -r --cwd -w --worktree",
      " "
    ),
  },
  -- An AGENTS.md makes it ask whether to trust the folder, so F1 makes none.
  reads = {},
  tool_limit = 20000,
  denied = denied,
  mention = function(path, first, last)
    return not path:find("[%s@]") and (first and ("@%s:%d-%d"):format(path, first, last) or "@" .. path) or nil
  end,
  screen = {
    boxes = {
      { top = [[^\s*╭─]], prompt = [[^\s*│ ❯]], bottom = [[^\s*╰─]], status_line = true },
      { top = [[^minimal · |^\s*[⠀-⣿] ]], prompt = "^❯", bottom = [[^\S.* · \d]] },
    },
    suggests = true,
    working = [=[^[⠀-⣿] .*\[stop\]]=],
  },
}
