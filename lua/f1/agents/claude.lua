local deny = require("f1.agents.common.deny")
local edits = require("f1.agents.common.edits")
local hooks = require("f1.agents.common.hooks")
local invocation = require("f1.agents.common.invocation")
local keys = require("f1.agents.common.keys")

local EVENTS = { "SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop", "StopFailure" }
-- Claude Code takes 10,000 characters from a hook, and several hooks add up.
local HOOK_BYTES = 10000
local A_DAY = 86400
-- A status line is indented, so its rules are not taken for the box's.
local EDGE = "^─"
local FOR_SCREEN_READER = {
  boxes = { { prompt = [[^\$(\s|%xa0|$)]] } },
  reply = "^claude: ",
  dialog = "^Select with numbers|^Permission Required:",
}

---@param event string
---@param parts integer
---@return integer hooks
---@return integer bytes
local function capacity(event, parts)
  local counts = { SessionStart = parts, UserPromptSubmit = parts + 1 }
  return counts[event] or 1, HOOK_BYTES
end

---A plugin adds to the user's hooks, where a second `--settings` would replace their first.
---@param call f1.Invocation
---@param setup f1.LinkSetup
local function connect(call, setup)
  local events = {}
  for _, event in ipairs(EVENTS) do
    local commands = {}
    for number = 1, (capacity(event, setup.parts)) do
      local command = ('"$F1_NVIM" -l "$F1_HOOK" %s %d'):format(event, number)
      -- Most prompts need only the first, so the others end before they have started Neovim.
      command = (event == "UserPromptSubmit" and number > 1) and '[ ! -e "$F1_OWED" ] || ' .. command or command
      -- A request to edit waits for as long as its dialog is up. The hook limits its other waits itself.
      commands[number] = { type = "command", command = command, timeout = A_DAY }
    end
    events[event] =
      { { matcher = event == "PostToolUse" and "Edit|MultiEdit|Write|NotebookEdit" or nil, hooks = commands } }
  end
  setup.write("plugin/hooks/hooks.json", vim.json.encode({ hooks = events }))
  local manifest = setup.write("plugin/.claude-plugin/plugin.json", '{"name": "f1"}')
  vim.list_extend(call.cmd, { "--plugin-dir", vim.fs.dirname(vim.fs.dirname(manifest)) })

  -- Where an administrator lists the servers, Claude Code refuses to start with another.
  if not vim.uv.fs_stat(deny.CLAUDE_MANAGED .. "/managed-mcp.json") then
    local server = { command = setup.server[1], args = vim.list_slice(setup.server, 2), alwaysLoad = true }
    local config = setup.write("mcp.json", vim.json.encode({ mcpServers = { f1 = server } }))
    local allowed = "mcp__f1__" .. table.concat(setup.tools, ",mcp__f1__")
    -- With a space for the `=`, these would swallow the user's next argument.
    vim.list_extend(call.cmd, { "--mcp-config=" .. config, "--allowedTools=" .. allowed })
  end
end

---@param tool string?
---@param input table?
---@return f1.Edit[]?
local function edit_of(tool, input)
  if not (input and input.file_path) then
    return nil
  elseif tool == "Write" then
    return { edits.whole(input.file_path, input.content) }
  elseif tool == "Edit" or tool == "MultiEdit" then
    local changes = vim.tbl_map(function(edit)
      return { old = edit.old_string, new = edit.new_string, all = edit.replace_all }
    end, input.edits or { input })
    return { edits.replacements(input.file_path, changes) }
  end
end

---@param payload table
---@param accepted boolean
---@param changed { before: string, after: string }?
---@return table
local function verdict(payload, accepted, changed)
  local decision = accepted and { behavior = "allow" }
    or { behavior = "deny", message = "The user rejected this edit." }
  if accepted and changed then
    local replacement = { old_string = changed.before, new_string = changed.after }
    local inputs = { Write = { content = changed.after }, MultiEdit = { edits = { replacement } }, Edit = replacement }
    decision.updatedInput =
      vim.tbl_extend("error", inputs[payload.tool_name], { file_path = payload.tool_input.file_path })
  end
  return { hookSpecificOutput = { hookEventName = "PermissionRequest", decision = decision } }
end

---@param call f1.Invocation
---@return { settings: table, anchor: string }[] layers from `--settings`, each with the folder that its `/path` rules start from
local function given_settings(call)
  return vim.tbl_map(function(value)
    local path = not value:match("^%s*{") and invocation.absolute(call, value)
    return {
      settings = path and invocation.settings(path) or invocation.json(value),
      anchor = path and vim.fs.dirname(path) or call.dir,
    }
  end, invocation.values(call, { "--settings" }))
end

---@param call f1.Invocation
---@return string[]
local function denied(call)
  local patterns = deny.claude_settings(call)
  for _, layer in ipairs(given_settings(call)) do
    vim.list_extend(patterns, deny.permissions(call, layer.settings.permissions, layer.anchor))
  end
  return vim.list_extend(patterns, deny.options(call, { "--disallowedTools", "--disallowed-tools" }))
end

---@param call f1.Invocation
---@return table
local function overrides(call)
  local home, actions = invocation.config_dir(call, "CLAUDE_CONFIG_DIR", ".claude"), { enter = "chat:submit" }
  for _, block in ipairs(invocation.settings(home .. "/keybindings.json").bindings or {}) do
    for key, action in pairs(block.context == "Chat" and block.bindings or {}) do
      actions[key:lower():gsub("^return$", "enter")] = action
    end
  end
  local submitting = vim.tbl_filter(function(key)
    return actions[key] == "chat:submit"
  end, vim.tbl_keys(actions))
  local variable = invocation.variable(call, "CLAUDE_AX_SCREEN_READER")
  local layers = vim.tbl_map(invocation.settings, {
    home .. "/settings.json",
    call.dir .. "/.claude/settings.json",
    call.dir .. "/.claude/settings.local.json",
  })
  local has_reader = invocation.has(call, { "--ax-screen-reader" })
    or (variable and variable ~= "0" and variable ~= "false")
    or (not variable and invocation.setting(layers, "axScreenReader") == true)
  return { submit_key = keys.submit(submitting), screen = has_reader and FOR_SCREEN_READER or nil }
end

---The option takes one value, so what the user passes on it goes in the same file.
---@param call f1.Invocation
---@param text string
---@param write f1.Write
local function channel(call, text, write)
  local texts = { invocation.take(call, { "--append-system-prompt" }) }
  local name = invocation.take(call, { "--append-system-prompt-file" })
  if name then
    local file = io.open(invocation.absolute(call, name), "rb") or error(name .. " cannot be read", 0)
    table.insert(texts, file:read("*a"))
    file:close()
  end
  table.insert(texts, text)
  vim.list_extend(call.cmd, { "--append-system-prompt-file", write("f1.instructions.md", table.concat(texts, "\n\n")) })
end

---@type f1.Agent
return {
  label = "Claude Code",
  cmd = { "claude" },
  install = "npm install -g @anthropic-ai/claude-code",
  places = { "~/.claude/local/claude", "~/.local/bin/claude" },
  resume = { "--continue" },
  resume_id = { "--resume", "{id}" },
  flags = {
    resume = { "--continue", "-c", "--resume", "-r", "--from-pr" },
    elsewhere = { "--worktree", "-w" },
    valued = vim.split(
      "--model --fallback-model --effort --permission-mode --agent --agents --add-dir --settings --setting-sources "
        .. "--mcp-config --plugin-dir --append-system-prompt --append-system-prompt-file --system-prompt "
        .. "--system-prompt-file --allowedTools --allowed-tools --disallowedTools --disallowed-tools --tools "
        .. "--name -n --session-id --debug-file --resume -r --worktree -w",
      " "
    ),
  },
  import = {
    file = "CLAUDE.md",
    targets = { "AGENTS.md" },
    displaces = { name = "AGENTS.md", folder = ".claude", unless = { "CLAUDE.md", "CLAUDE.local.md" } },
  },
  tool_limit = 50000,
  channel = channel,
  channel_skips_resumed = true,
  link = {
    connect = connect,
    read = function(event, payload)
      local report = hooks.read(event, payload, edit_of(payload.tool_name, payload.tool_input))
      local notebook = report.edited and vim.tbl_get(payload, "tool_input", "notebook_path")
      report.edited = notebook and { notebook } or report.edited
      return report
    end,
    reply = hooks.reply,
    capacity = capacity,
    reports_start = true,
    verdict = verdict,
    takes_changes = true,
  },
  denied = denied,
  overrides = overrides,
  mention = function(path, first, last)
    local target = first and ("%s#L%d-%d"):format(path, first, last) or path
    return not path:find('["#]') and (path:find("%s") and '@"%s"' or "@%s"):format(target) or nil
  end,
  screen = {
    boxes = { { top = EDGE, prompt = [=[^[❯>]]=], bottom = EDGE, status_line = true } },
    placeholder = [[^Try "]],
    suggests = true,
    reply = [=[^[●⏺]]=],
    working = [[esc to interrupt|^\S \u\S+… \(\d]],
    working_title = "^[◐◑]",
  },
}
