-- Copilot has no `mention`, because a pasted one gives its model nothing of the file.
local deny = require("f1.agents.common.deny")
local edits = require("f1.agents.common.edits")
local invocation = require("f1.agents.common.invocation")
local shapes = require("f1.agents.common.shapes")

local INSTRUCTION_DIRS = "COPILOT_CUSTOM_INSTRUCTIONS_DIRS"
-- The label is on the left of the text, and wraps as the text grows.
local READER_LABEL = [[^(<(Start|of|Prompt|Indicator)> ?)+]]
local FOR_SCREEN_READER = {
  boxes = {
    { top = shapes.RULE, prompt = READER_LABEL, gutter = READER_LABEL, bottom = shapes.RULE, status_line = true },
    {
      top = shapes.HALF_TOP,
      prompt = READER_LABEL,
      gutter = READER_LABEL,
      bottom = shapes.HALF_BOTTOM,
      status_line = true,
    },
  },
  reply = false,
}
local KINDS = {
  userPromptSubmitted = "prompt",
  permissionRequest = "other",
  notification = "permission",
  postToolUse = "tool",
  preCompact = "other",
  agentStop = "stop",
}

---@param call f1.Invocation
---@param setup f1.LinkSetup
local function connect(call, setup)
  local hooks = {}
  for event in pairs(KINDS) do
    local bash, powershell = '"$F1_NVIM" -l "$F1_HOOK" ' .. event, "& $env:F1_NVIM -l $env:F1_HOOK " .. event
    hooks[event] = { { type = "command", bash = bash, powershell = powershell } }
  end
  setup.write("plugin/hooks.json", vim.json.encode({ version = 1, hooks = hooks }))
  local manifest = setup.write("plugin/plugin.json", '{"name": "f1", "hooks": "hooks.json"}')

  local env = {}
  for _, name in ipairs(setup.variables) do
    env[name] = call.env[name]
  end
  local server = { type = "local", command = setup.server[1], args = vim.list_slice(setup.server, 2), env = env }
  server.tools = setup.tools
  local config = setup.write("mcp.json", vim.json.encode({ mcpServers = { f1 = server } }))
  vim.list_extend(call.cmd, { "--plugin-dir", vim.fs.dirname(manifest), "--additional-mcp-config", "@" .. config })
  for _, tool in ipairs(setup.tools) do
    table.insert(call.cmd, ("--allow-tool=f1(%s)"):format(tool))
  end
end

---@param event string
---@param payload table
---@return f1.Report
local function read(event, payload)
  local kind, input, args = KINDS[event], payload.toolInput or {}, payload.toolArgs
  local patch = payload.toolName == "apply_patch"
    and (type(args) == "string" and args or vim.tbl_get(args or {}, "input"))
  local writes = payload.toolName == "edit" or payload.toolName == "create"
  return {
    kind = (kind == "permission" and payload.notification_type ~= "permission_prompt") and "other" or kind,
    conversation = kind == "prompt" and payload.sessionId or nil,
    cwd = payload.cwd,
    prompt = payload.prompt,
    forgot = event == "preCompact",
    listens = kind == "prompt" or kind == "tool",
    edited = kind == "tool" and (patch and edits.paths(edits.apply_patch(patch)) or { writes and args.path or nil })
      or nil,
    -- `permissionRequest` has the edit, but fires for approved tools too. The notification says that it asks.
    will_ask = event == "permissionRequest" and { input.diff and edits.unified(input.file_path, input.diff) } or nil,
  }
end

---@type f1.Agent
return {
  label = "GitHub Copilot CLI",
  cmd = { "copilot" },
  install = "npm install -g @github/copilot",
  resume = { "--continue" },
  resume_id = { "--resume={id}" },
  flags = {
    resume = { "--continue", "--resume", "-r" },
    task = { "-i", "--interactive", "-p", "--prompt" },
    elsewhere = { "-C" },
    valued = vim.split(
      "--model --reasoning-effort --context --agent --name -n --mode --add-dir --plugin-dir --log-dir --log-level "
        .. "--additional-mcp-config --allow-tool --deny-tool --allow-url --deny-url --stream --mouse --resume -r -C",
      " "
    ),
  },
  tool_limit = 15000,
  channel = function(call, text, write)
    local folder = vim.fs.dirname(write("instructions/f1.instructions.md", text))
    if folder:find(",") then
      error(("%s can't name %s"):format(INSTRUCTION_DIRS, folder), 0)
    end
    local theirs = invocation.variable(call, INSTRUCTION_DIRS)
    call.env[INSTRUCTION_DIRS] = (theirs and theirs .. "," or "") .. folder
  end,
  link = {
    connect = connect,
    read = read,
    reply = function(_, text)
      return { additionalContext = text }
    end,
    -- Its dialog doesn't show while a hook waits.
    keys = { shows = "Do you want to", accept = "1", reject = "\27" },
  },
  denied = function(call)
    return deny.options(call, { "--deny-tool" })
  end,
  overrides = function(call)
    local home = invocation.config_dir(call, "COPILOT_HOME", ".copilot")
    local layers = vim.tbl_map(invocation.settings, { home .. "/config.json", home .. "/settings.json" })
    local has_reader = invocation.has(call, { "--screen-reader" }) or invocation.setting(layers, "screenReader") == true
    return { screen = has_reader and FOR_SCREEN_READER or nil }
  end,
  screen = {
    boxes = {
      { top = shapes.HALF_TOP, prompt = [[^\s*┃]], bottom = shapes.HALF_BOTTOM, status_line = true },
      { top = shapes.RULE, prompt = "^❯", bottom = shapes.RULE, status_line = true },
    },
    reply = [[^\s*●]],
    working = [[(^|· )(\A )?Working( ·| esc|\s{2}|$)]],
  },
}
