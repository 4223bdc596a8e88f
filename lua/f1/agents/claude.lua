local edits = require("f1.agents.common.edits")
local hooks = require("f1.agents.common.hooks")
local invocation = require("f1.agents.common.invocation")
local shapes = require("f1.agents.common.shapes")

local EVENTS = { "SessionStart", "UserPromptSubmit", "PermissionRequest", "PostToolUse", "Stop", "StopFailure" }
-- Claude Code takes 10,000 characters from a hook, and several hooks add up.
local HOOK_BYTES = 10000
local A_DAY = 86400
local MANAGED = vim.fn.has("mac") == 1 and "/Library/Application Support/ClaudeCode"
  or vim.fn.has("win32") == 1 and "C:/Program Files/ClaudeCode"
  or "/etc/claude-code"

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
  if not vim.uv.fs_stat(MANAGED .. "/managed-mcp.json") then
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
---@return { settings: table, anchor: string }[] layers each with the folder that its `/path` rules start from
local function settings_layers(call)
  local home, layers = invocation.config_dir(call, "CLAUDE_CONFIG_DIR", ".claude"), {}
  local function add(path, anchor)
    table.insert(layers, { settings = invocation.settings(path), anchor = anchor })
  end
  add(home .. "/settings.json", home)
  add(MANAGED .. "/managed-settings.json", call.dir)
  for name in vim.fs.dir(MANAGED .. "/managed-settings.d") do
    add(MANAGED .. "/managed-settings.d/" .. name, call.dir)
  end
  for _, folder in ipairs({ call.root, call.dir }) do
    add(folder .. "/.claude/settings.json", folder)
    add(folder .. "/.claude/settings.local.json", folder)
  end
  for _, value in ipairs(invocation.values(call, { "--settings" })) do
    local is_json, settings = pcall(vim.json.decode, value)
    if is_json and type(settings) == "table" then
      table.insert(layers, { settings = settings, anchor = call.dir })
    else
      add(invocation.absolute(call, value), vim.fs.dirname(invocation.absolute(call, value)))
    end
  end
  return layers
end

---@param call f1.Invocation
---@param path string what is between the brackets of `Read(…)`
---@param anchor string
---@return string? pattern from the root; nil if it can't match in the project
local function pattern_of(call, path, anchor)
  if not path:gsub("/$", ""):find("/") then
    return path -- a bare name matches at any depth
  end
  local full = path:match("^/(/.*)")
    or path:match("^~/") and vim.uv.os_homedir() .. path:sub(2)
    or path:match("^/") and anchor .. path
    or call.dir .. "/" .. path:gsub("^%./", "")
  -- The pattern's first parts must match the root's, up to a `**`.
  local parts = vim.split(full, "/", { trimempty = true })
  for index, folder in ipairs(vim.split(call.root, "/", { trimempty = true })) do
    if not parts[index] or parts[index] == "**" then
      return table.concat(parts, "/", index) .. (parts[index] and "" or "*")
    elseif parts[index] ~= folder and vim.fn.match(folder, vim.fn.glob2regpat(parts[index])) < 0 then
      return nil
    end
  end
  local rest = table.concat(parts, "/", #vim.split(call.root, "/", { trimempty = true }) + 1)
  -- A rule like `secrets/**` or `./.env` holds in every folder.
  return rest == "" and "*" or (path:match("^[/~]") and "/" or "**/") .. rest
end

---A file that needs the user's approval counts too: the brief would get round the question.
---A user who is asked about every read has named no file, though.
---@param call f1.Invocation
---@return string[]
local function denied(call)
  local rules, patterns = {}, {}
  for _, layer in ipairs(settings_layers(call)) do
    for _, key in ipairs({ "deny", "ask" }) do
      local list = vim.tbl_get(layer.settings, "permissions", key)
      for _, rule in ipairs(type(list) == "table" and list or {}) do
        rules[#rules + 1] = (key == "deny" or rule ~= "Read") and { tostring(rule), layer.anchor } or nil
      end
    end
  end
  local listing = false -- this option takes every word up to the next option
  for word in vim.iter({ call.cmd, call.args }):flatten() do
    listing = word:match("^%-%-disallowed%-?[Tt]ools") ~= nil or (listing and not word:match("^%-"))
    for rule in (listing and word or ""):gsub("%f[%w]Read%f[^%w(]", "Read()"):gmatch("%f[%w]Read%b()") do
      table.insert(rules, { rule, call.dir })
    end
  end
  for _, entry in ipairs(rules) do
    local path = entry[1] == "Read" and "" or entry[1]:match("^Read%((.*)%)$")
    patterns[#patterns + 1] = path and (path == "" and "*" or pattern_of(call, path, entry[2]))
  end
  return patterns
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
        .. "--name -n --session-id --debug-file --resume -r",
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
  mention = function(path, first, last)
    local target = first and ("%s#L%d-%d"):format(path, first, last) or path
    return not path:find('["#]') and (path:find("%s") and '@"%s"' or "@%s"):format(target) or nil
  end,
  screen = {
    boxes = { { top = shapes.RULE, prompt = [=[^[❯>]]=], bottom = shapes.RULE } },
    placeholder = [[^Try "]],
    suggests = true,
    reply = [=[^[●⏺]]=],
    working = [[esc to interrupt|^\S \u\S+… \(\d]],
    working_title = "^[◐◑]",
  },
}
