-- Codex has no channel that F1 can use. `-c developer_instructions` shows in the process list and
-- replaces the user's own, so its lasting instructions come from the SessionStart hook.
local deny = require("f1.agents.common.deny")
local edits = require("f1.agents.common.edits")
local hooks = require("f1.agents.common.hooks")
local invocation = require("f1.agents.common.invocation")
local keys = require("f1.agents.common.keys")

-- Codex asks the user again about any hook whose definition changes, so none of this may: not from
-- launch to launch, and not in an update. What varies is in the environment.
local HOOKS = {
  { "SessionStart", "", ",additionalContextLimit=0" },
  { "UserPromptSubmit", "", ",additionalContextLimit=0" },
  { "PermissionRequest", "", "" },
  { "PostToolUse", 'matcher="apply_patch",', "" },
  { "Stop", "", "" },
}
local DEFINITION = [[{%shooks=[{type="command",command='"$F1_NVIM" -l "$F1_HOOK" %s'%s}]}]]
local CONFIG = { "-c", "--config" }

---The files that Codex takes its settings from, the lowest first.
---@param call f1.Invocation
---@return table[]
local function settings_layers(call)
  local home = invocation.config_dir(call, "CODEX_HOME", ".codex")
  local paths = { "/etc/codex/config.toml", home .. "/config.toml" }
  for _, profile in ipairs(invocation.values(call, { "-p", "--profile" })) do
    table.insert(paths, ("%s/%s.config.toml"):format(home, profile))
  end
  -- The project's count even before it is trusted, since the user may trust it at this launch.
  vim.list_extend(paths, { call.root .. "/.codex/config.toml", call.dir .. "/.codex/config.toml" })
  return vim.tbl_map(invocation.settings, paths)
end

---@param call f1.Invocation
---@return string[]
local function reads_too(call)
  local names = {}
  for _, layer in ipairs(settings_layers(call)) do
    local fallbacks = layer.project_doc_fallback_filenames
    vim.list_extend(names, type(fallbacks) == "table" and fallbacks or {})
  end
  return names
end

---@param call f1.Invocation
---@param key string dotted
---@return string? value that `-c` gives it, without its quotes
local function given(call, key)
  local value
  for _, setting in ipairs(invocation.values(call, CONFIG)) do
    value = setting:match("^%s*" .. vim.pesc(key) .. "%s*=%s*[\"']?(.-)[\"']?%s*$") or value
  end
  return value
end

---A table in a profile's `filesystem` holds paths below its key.
---@param call f1.Invocation
---@param filesystem any
---@param folder string
---@return string[]
local function denied_in(call, filesystem, folder)
  local patterns = {}
  for key, access in pairs(type(filesystem) == "table" and filesystem or {}) do
    local path = key == ":root" and "/"
      or key:match("^:%a+_roots$") and call.dir
      or invocation.absolute(call, key, folder)
    -- A profile that denies all but the workspace names no file of the project.
    local is_denied = (access == "deny" or access == "none") and not vim.fs.relpath(path, call.dir)
    vim.list_extend(patterns, is_denied and deny.glob(call, path) or denied_in(call, access, path))
  end
  return patterns
end

---@param call f1.Invocation
---@return string[] patterns from its permission profile, those that this extends, and an administrator's rules
local function denied(call)
  local layers, patterns, seen = settings_layers(call), {}, {}
  local profile = given(call, "default_permissions") or invocation.setting(layers, "default_permissions")
  while profile and not seen[profile] do
    for _, layer in ipairs(layers) do
      vim.list_extend(patterns, denied_in(call, vim.tbl_get(layer, "permissions", profile, "filesystem"), call.dir))
    end
    seen[profile], profile = true, invocation.setting(layers, "permissions", profile, "extends")
  end
  local globs =
    invocation.strings(invocation.settings("/etc/codex/requirements.toml"), "permissions", "filesystem", "deny_read")
  for _, setting in ipairs(invocation.values(call, CONFIG)) do
    for glob in (setting:match("^%s*permissions[.=].*") or ""):gmatch("[\"']([^\"']+)[\"']%s*=%s*[\"']?deny") do
      table.insert(globs, glob)
    end
  end
  for _, glob in ipairs(globs) do
    vim.list_extend(patterns, deny.glob(call, glob))
  end
  return patterns
end

---@param call f1.Invocation
---@return table
local function overrides(call)
  local layers = settings_layers(call)
  local submit = given(call, "tui.keymap.composer.submit")
    or invocation.setting(layers, "tui", "keymap", "composer", "submit")
    or invocation.setting(layers, "tui", "keymap", "global", "submit")
  return {
    submit_key = keys.submit(invocation.strings(submit)),
    reads_limit = tonumber(given(call, "project_doc_max_bytes") or invocation.setting(layers, "project_doc_max_bytes")),
  }
end

---@param call f1.Invocation
---@param setup f1.LinkSetup
local function connect(call, setup)
  if vim.fn.has("win32") == 1 then
    error("on Windows Codex is a batch file, which can't be given them safely", 0)
  end
  for _, hook in ipairs(HOOKS) do
    local event, matcher, limit = unpack(hook)
    -- A second `-c` for the same event would replace the first.
    local theirs = (invocation.take(call, CONFIG, "^%s*hooks%." .. event .. "%s*=") or ""):match(
      "=%s*%[(.-)[%s,]*%]%s*$"
    )
    local list = (theirs and theirs ~= "" and theirs .. "," or "") .. DEFINITION:format(matcher, event, limit)
    vim.list_extend(call.cmd, { "-c", ("hooks.%s=[%s]"):format(event, list) })
  end
  local function array(words)
    return "[" .. table.concat(vim.tbl_map(vim.fn.json_encode, words), ",") .. "]"
  end
  local server = ('mcp_servers.f1={command=%s,args=%s,env_vars=%s,omit_tools_from=["deferred"]}'):format(
    vim.fn.json_encode(setup.server[1]),
    array(vim.list_slice(setup.server, 2)),
    array(setup.variables)
  )
  vim.list_extend(call.cmd, { "-c", server })
end

---@param call f1.Invocation
---@return string?
local function is_off(call)
  local trusted, enabled = invocation.has(call, { "--dangerously-bypass-hook-trust" }), true
  for _, layer in ipairs(settings_layers(call)) do
    for key, state in pairs(vim.tbl_get(layer, "hooks", "state") or {}) do
      local is_ours = key:find("<session-flags>", 1, true) and key:find(":session_start:", 1, true)
      trusted = trusted or (is_ours ~= nil and state.trusted_hash ~= nil and state.enabled ~= false)
    end
    enabled = vim.F.if_nil(vim.tbl_get(layer, "features", "hooks"), enabled)
  end
  if not enabled or vim.list_contains(invocation.values(call, { "--disable" }), "hooks") then
    return "its settings turn hooks off"
  end
  return not trusted and "its hooks are not trusted (`/hooks` in Codex reviews them)" or nil
end

---@type f1.Agent
return {
  label = "Codex",
  cmd = { "codex" },
  install = "npm install -g @openai/codex",
  resume = { "resume", "--last" },
  resume_id = { "resume", "{id}" },
  flags = {
    resume = { "resume", "fork" },
    elsewhere = { "-C", "--cd", "--worktree" },
    valued = vim.split(
      "-c --config --enable --disable -i --image -m --model --local-provider -p --profile -s --sandbox "
        .. "-C --cd --add-dir -a --ask-for-approval resume fork",
      " "
    ),
  },
  reads = { "AGENTS.override.md", "AGENTS.md" },
  reads_too = reads_too,
  reads_limit = 32 * 1024,
  tool_limit = 9000, -- for a model that it doesn't list
  link = {
    connect = connect,
    read = function(event, payload)
      local patch = payload.tool_name == "apply_patch" and vim.tbl_get(payload, "tool_input", "command")
      local report = hooks.read(event, payload, patch and edits.apply_patch(patch) or nil)
      report.listens = report.listens and report.kind ~= "tool"
      return report
    end,
    reply = hooks.reply,
    is_off = is_off,
    dialog = {
      shows = "Hooks need review",
      why = "Codex asks once about F1's hooks. They tell the editor what it is doing, and add the map and the brief. "
        .. "Without them F1 works from the screen.",
    },
    -- Its dialog doesn't show while a hook waits.
    keys = { shows = "make the following edits", accept = "y", reject = "\27" },
  },
  denied = denied,
  overrides = overrides,
  screen = {
    boxes = { { prompt = "^›", footer = true } },
    placeholder = [[^Ask Codex to do]],
    reply = "^•",
    -- The cursor of a menu is the prompt of its box.
    dialog = [[^enter\S* \l+ · ]],
    working = [[^([•◦] .*|Working )\(\d+\w.* • esc]],
    awaits_status = true,
  },
}
