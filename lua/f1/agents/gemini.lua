-- Gemini CLI has no hooks or channel for one launch: its system settings must be root's,
-- `--include-directories` brings up a trust dialog, and `$GEMINI_SYSTEM_MD` replaces its own prompt.
local deny = require("f1.agents.common.deny")
local family = require("f1.agents.common.gemini_family")
local invocation = require("f1.agents.common.invocation")
local keys = require("f1.agents.common.keys")
local shapes = require("f1.agents.common.shapes")

-- A mention attaches the start of the file, up to this line.
local ATTACHED_LINES = 2000
local ADMIN_POLICIES = vim.fn.has("mac") == 1 and "/Library/Application Support/GeminiCli/policies"
  or vim.fn.has("win32") == 1 and "C:/ProgramData/gemini-cli/policies"
  or "/etc/gemini-cli/policies"

---@param call f1.Invocation
---@return string
local function home(call)
  return invocation.config_dir(call, "GEMINI_CLI_HOME", "") .. "/.gemini"
end

---A policy's rule matches a tool's arguments, not paths, so F1 can't tell which files it means.
---@param call f1.Invocation
---@return boolean
local function policy_denies_reading(call)
  for _, folder in ipairs({ home(call) .. "/policies", ADMIN_POLICIES }) do
    for name in vim.fs.dir(folder) do
      local rules = vim.endswith(name, ".toml") and invocation.settings(folder .. "/" .. name).rule
      for _, rule in ipairs(type(rules) == "table" and rules or {}) do
        local tools = invocation.strings(rule, "toolName")
        local reads = vim.list_contains(tools, "read_file") or vim.list_contains(tools, "*")
        if reads and rule.decision == "deny" and not rule.mcpName then
          return true
        end
      end
    end
  end
  return false
end

---@param call f1.Invocation
---@return string[] names of the keys that submit
local function submit_keys(call)
  local bound, unbound = { "enter" }, {}
  local text = table.concat(invocation.lines(home(call) .. "/keybindings.json"), "\n")
  for _, entry in ipairs(invocation.json(text)) do
    local command = invocation.strings(entry, "command")[1]
    local list = command == "input.submit" and bound or command == "-input.submit" and unbound or {}
    vim.list_extend(vim.list_extend(list, invocation.strings(entry, "key")), invocation.strings(entry, "keys"))
  end
  return vim.tbl_filter(function(key)
    return not vim.list_contains(unbound, key)
  end, bound)
end

---A mention ends at a space or a punctuation mark, unless a backslash is before it.
---@param path string
---@return string?
local function file_mention(path)
  local escaped, marks = path:gsub("[%s,;!?()%[%]{}\"'`\\]", "\\%0")
  -- On Windows a backslash is no escape. Two dots anywhere, as in `[...slug]`, count as leaving the project.
  local attaches = not (marks > 0 and vim.fn.has("win32") == 1 or path:match("%.$") or path:find("..", 1, true))
  return attaches and vim.fn.isabsolutepath(path) == 0 and "@" .. escaped or nil
end

---@type f1.Agent
return {
  label = "Gemini CLI",
  cmd = { "gemini" },
  install = "npm install -g @google/gemini-cli",
  resume = { "--resume", "latest" },
  resume_id = { "--resume", "{id}" },
  new_id = { "--session-id", "{id}" },
  flags = {
    resume = { "--resume", "-r", "--session-file" },
    task = { "-i", "--prompt-interactive", "-p", "--prompt" },
    elsewhere = { "-w", "--worktree" },
    valued = vim.split(
      "-m --model --approval-mode --include-directories -e --extensions --resume -r --session-id --session-file "
        .. "--policy --allowed-tools --allowed-mcp-server-names -w --worktree",
      " "
    ),
  },
  import = { file = "GEMINI.md", targets = { "./.f1/smart-rules.md", "./.f1/project-map.md" } },
  skips_ignored = true,
  denied = function(call)
    local names = { ".geminiignore" }
    for _, layer in ipairs(family.settings_layers(call, home(call), ".gemini")) do
      vim.list_extend(names, invocation.strings(layer, "context", "fileFiltering", "customIgnoreFilePaths"))
    end
    return policy_denies_reading(call) and { "*" } or deny.ignore_files(call, names)
  end,
  mention = function(path, first, last)
    local mention = (last or 0) <= ATTACHED_LINES and file_mention(path) or nil
    return mention and first and ("%s (lines %d-%d)"):format(mention, first, last) or mention
  end,
  escape_at = true,
  enter_gap = 100,
  screen = {
    boxes = {
      { top = shapes.HALF_TOP, prompt = [=[^ ?[>*]]=], bottom = shapes.HALF_BOTTOM, unless_below = "^✦" },
      { top = shapes.RULE, prompt = [=[^ ?[>*]]=], bottom = shapes.RULE },
      -- Without true colour, only its background marks the box.
      { prompt = [=[^ [>*] ]=], footer = true, just_below = shapes.RULE },
    },
    placeholder = family.PLACEHOLDER,
    reply = "^✦",
    working = [[^[⠀-⣿] .*\(esc|\(esc to cancel, \d|^Queued \(]],
    working_title = "^✦",
  },
  overrides = function(call)
    local layers = family.settings_layers(call, home(call), ".gemini")
    local changes = {
      submit_key = keys.submit(submit_keys(call)),
      screen = family.reader_looks(call, layers),
    }
    if invocation.setting(layers, "ui", "escapePastedAtSymbols") == true then
      changes.mention, changes.escape_at = false, false
    end
    return changes
  end,
}
