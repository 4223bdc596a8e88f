-- Qwen Code has no `mention`: one attaches no range of lines, no git-ignored file and no path with punctuation.
local core = require("f1.core")
local deny = require("f1.agents.common.deny")
local edits = require("f1.agents.common.edits")
local family = require("f1.agents.common.gemini_family")
local hooks = require("f1.agents.common.hooks")
local invocation = require("f1.agents.common.invocation")
local shapes = require("f1.agents.common.shapes")

local EVENTS = { "SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop", "StopFailure" }
local DEFAULTS, SYSTEM = "QWEN_CODE_SYSTEM_DEFAULTS_PATH", "QWEN_CODE_SYSTEM_SETTINGS_PATH"
local SYSTEM_DIR = vim.fn.has("mac") == 1 and "/Library/Application Support/QwenCode"
  or vim.fn.has("win32") == 1 and "C:/ProgramData/qwen-code"
  or "/etc/qwen-code"

---@param call f1.Invocation
---@return string defaults the file that is below the user's settings
---@return string system the one that is above them
local function system_files(call)
  local system = invocation.variable(call, SYSTEM) or SYSTEM_DIR .. "/settings.json"
  return invocation.variable(call, DEFAULTS) or vim.fs.dirname(system) .. "/system-defaults.json", system
end

---@param call f1.Invocation
---@return table[] layers the lowest first
local function settings_layers(call)
  local defaults, system = system_files(call)
  local layers = family.settings_layers(call, invocation.config_dir(call, "QWEN_HOME", ".qwen"), ".qwen")
  table.insert(layers, 1, invocation.settings(defaults))
  table.insert(layers, invocation.settings(system))
  return layers
end

---The hooks and the server go in a copy of the system's defaults, to which all other settings add.
---@param call f1.Invocation
---@param setup f1.LinkSetup
local function connect(call, setup)
  local events = {}
  for _, event in ipairs(EVENTS) do
    local hook = { type = "command", command = call.env.F1_NVIM, args = { "-l", call.env.F1_HOOK, event } }
    events[event] = { { matcher = event == "PostToolUse" and "^(edit|write_file)$" or nil, hooks = { hook } } }
  end
  local server = { command = setup.server[1], args = vim.list_slice(setup.server, 2), trust = true }
  local ours = vim.json.encode({ hooks = events, mcpServers = { f1 = server } })
  local defaults = system_files(call)
  local merged = core.lib().merge_json(table.concat(invocation.lines(defaults), "\n"), ours)
  call.env[DEFAULTS] = setup.write("defaults.json", merged or error(defaults .. " is not JSON that F1 can add to", 0))
end

---@param event string
---@param payload table
---@return f1.Report
local function read(event, payload)
  local input = payload.tool_input or {}
  local change = { old = input.old_string, new = input.new_string, all = input.replace_all }
  local edit = payload.tool_name == "write_file" and edits.whole(input.file_path, input.content)
    or payload.tool_name == "edit" and edits.replacements(input.file_path, { change })
  return hooks.read(event, payload, edit and { edit } or nil)
end

---@param call f1.Invocation
---@return string[]
local function denied(call)
  local layers = settings_layers(call)
  local custom = invocation.setting(layers, "context", "fileFiltering", "customIgnoreFiles")
  local names = custom and invocation.strings(custom) or { ".agentignore", ".aiignore" }
  local patterns = deny.ignore_files(call, vim.list_extend({ ".qwenignore" }, names))
  for _, layer in ipairs(layers) do
    vim.list_extend(patterns, deny.permissions(call, layer.permissions, call.dir))
  end
  return vim.list_extend(patterns, deny.options(call, { "--exclude-tools" }))
end

---@type f1.Agent
return {
  label = "Qwen Code",
  cmd = { "qwen" },
  install = "npm install -g @qwen-code/qwen-code",
  resume = { "--continue" },
  resume_id = { "--resume", "{id}" },
  flags = {
    resume = { "--continue", "-c", "--resume", "-r" },
    task = { "-i", "--prompt-interactive", "-p", "--prompt" },
    elsewhere = { "--worktree" },
    valued = vim.split(
      "-m --model --approval-mode --auth-type --openai-api-key --openai-base-url --system-prompt --output-style "
        .. "--append-system-prompt --mcp-config --include-directories --add-dir -e --extensions --allowed-tools "
        .. "--exclude-tools --session-id --resume -r --worktree",
      " "
    ),
  },
  tool_limit = 20000,
  link = {
    connect = connect,
    read = read,
    reply = hooks.reply,
    reports_start = true,
    -- Its dialog doesn't show while a hook waits.
    keys = { shows = "Apply this change", accept = "1", reject = "\27" },
  },
  denied = denied,
  escape_at = true,
  enter_gap = 100,
  screen = {
    boxes = { { top = shapes.RULE, prompt = [=[^\s*[>*]]=], bottom = shapes.RULE, status_line = true } },
    placeholder = family.PLACEHOLDER,
    suggests = true,
    reply = [[^\s*◆%C]],
    working = [[esc to cancel\)]],
  },
  overrides = function(call)
    return { screen = family.reader_looks(call, settings_layers(call)) }
  end,
}
