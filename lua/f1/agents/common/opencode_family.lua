-- OpenCode, and the CLIs that are forks of it. They differ in their names alone.
-- They have no `mention`, because one attaches a file only when it is picked from their menu.
local build = require("f1.core.build")
local core = require("f1.core")
local deny = require("f1.agents.common.deny")
local invocation = require("f1.agents.common.invocation")
local keys = require("f1.agents.common.keys")
local script = require("f1.agents.common.script")

local PLUGIN = build.root .. "/assets/opencode/plugin.js"
-- With `--mini` its box has no frame. It is the paragraph above the status row, which names the mode in capitals.
local MINI =
  { boxes = { { top = [[^\s*$]], prompt = "^", gap = 1, bottom = [[^ \u[A-Z0-9_-]+(  |\s*$)]] } }, reply = false }

---Adds to the JSON in the variable. The library does it, since the order of the user's keys decides
---which of their permission rules wins, and a Lua table would lose it.
---@param call f1.Invocation
---@param variable string
---@param addition table
local function add_config(call, variable, addition)
  local merged = core.lib().merge_json(invocation.variable(call, variable) or "", vim.json.encode(addition))
  call.env[variable] = merged or error(variable .. " is not a JSON object that F1 can add to", 0)
end

---@param call f1.Invocation
---@param name string
---@param stem string of the files: the program's name, or "tui"
---@return table[] layers the lowest first
local function settings_layers(call, name, stem)
  local prefix, home = name:upper(), invocation.config_dir(call, "XDG_CONFIG_HOME", ".config") .. "/" .. name
  local own = invocation.variable(call, prefix .. (stem == "tui" and "_TUI_CONFIG" or "_CONFIG"))
  local paths = { home .. "/config.json", ("%s/%s.json"):format(home, stem), ("%s/%s.jsonc"):format(home, stem), own }
  local folders = {}
  for _, folder in ipairs(invocation.folders(call)) do
    vim.list_extend(folders, { folder, folder .. "/." .. name })
  end
  vim.list_extend(folders, { "/etc/" .. name, invocation.variable(call, prefix .. "_CONFIG_DIR") })
  for _, folder in ipairs(folders) do
    vim.list_extend(paths, { ("%s/%s.json"):format(folder, stem), ("%s/%s.jsonc"):format(folder, stem) })
  end
  return vim.tbl_map(invocation.settings, paths)
end

---@param call f1.Invocation
---@param name string
---@return any[] permissions of every layer and of its main agent, each an action or a table by tool
local function permissions_of(call, name)
  local layers = settings_layers(call, name, name)
  table.insert(layers, invocation.json(invocation.variable(call, name:upper() .. "_CONFIG_CONTENT")))
  local agent = invocation.values(call, { "--agent" })[1] or invocation.setting(layers, "default_agent") or "build"
  local permissions = { invocation.json(invocation.variable(call, name:upper() .. "_PERMISSION")) }
  for _, layer in ipairs(layers) do
    permissions[#permissions + 1] = layer.permission
    permissions[#permissions + 1] = vim.tbl_get(layer, "agent", agent, "permission")
  end
  return permissions
end

---What a later rule allows again stays denied, to be safe.
---@param call f1.Invocation
---@param name string
---@return string[]
local function denied(call, name)
  local patterns, has_rules, denies_all =
    deny.ignore_files(call, { name == "kilo" and ".kilocodeignore" or nil }), false, false
  for _, permission in ipairs(permissions_of(call, name)) do
    permission = type(permission) == "table" and permission or { ["*"] = permission }
    has_rules, denies_all = has_rules or permission.read ~= nil, denies_all or permission["*"] == "deny"
    for glob, action in pairs(type(permission.read) == "table" and permission.read or { ["*"] = permission.read }) do
      if action == "deny" or (action == "ask" and glob ~= "*") then
        -- Its `*` crosses folders.
        local path = glob:gsub("^%$HOME", "~"):gsub("^%*+/", ""):gsub("/%*+", "/**/*")
        vim.list_extend(patterns, path:match("^[/~]") and deny.glob(call, path) or { "**/" .. path })
      end
    end
  end
  return denies_all and not has_rules and { "*" } or patterns
end

---@param call f1.Invocation
---@param name string
---@return table
local function overrides(call, name)
  local layers = vim.list_extend(settings_layers(call, name, name), settings_layers(call, name, "tui"))
  local submit = invocation.strings(invocation.setting(layers, "keybinds", "input_submit"))
  local leader = invocation.strings(invocation.setting(layers, "keybinds", "leader"))[1] or "ctrl+x"
  local names = vim.split(table.concat(submit, ","):gsub("<leader>", leader .. " "), ",", { trimempty = true })
  return { submit_key = keys.submit(names), screen = invocation.has(call, { "--mini" }) and MINI or nil }
end

---@param name string of the program, which names its variables and its settings too
---@param own { label: string, install: string, places: string[]? }
---@return f1.Agent
return function(name, own)
  local variable = name:upper() .. "_CONFIG_CONTENT"
  ---@type f1.Agent
  local agent = {
    cmd = { name },
    resume = { "--continue" },
    resume_id = { "--session", "{id}" },
    flags = {
      resume = { "--continue", "-c", "--session", "-s" },
      task = { "--prompt" },
      valued = { "-m", "--model", "--agent", "-s", "--session", "--port", "--hostname", "--log-level" },
    },
    reads = { "AGENTS.md", "CLAUDE.md", "CONTEXT.md" },
    tool_limit = 45000,
    channel = function(call, text, write)
      add_config(call, variable, { instructions = { write("f1.instructions.md", text) } })
    end,
    link = {
      connect = function(call, setup)
        local allowed = {}
        for _, tool in ipairs(setup.tools) do
          allowed["f1_" .. tool] = "allow"
        end
        add_config(call, variable, {
          plugin = { vim.uri_from_fname(PLUGIN) },
          mcp = { f1 = { type = "local", command = setup.server } },
        })
        -- A user who gives one answer for all permissions keeps it.
        pcall(add_config, call, variable, { permission = allowed })
        -- With any plugin it waits for npm, which offline retries for over a minute. The plugin unsets this.
        if not invocation.variable(call, "npm_config_fetch_retries") then
          call.env.npm_config_fetch_retries, call.env.F1_UNSET = "0", "npm_config_fetch_retries"
        end
      end,
      read = script.read,
      reply = script.reply,
      reports_start = true,
      verdict = function(_, accepted)
        return { response = accepted and "once" or "reject" }
      end,
    },
    denied = function(call)
      return denied(call, name)
    end,
    overrides = function(call)
      return overrides(call, name)
    end,
    screen = {
      boxes = {
        { top = [[^(\s*┃)@!]], prompt = [[^\s*┃]], bottom = [[^\s*╹]], footer = true },
        -- In a short window its footer is drawn over the left of the box's last rows.
        { top = [[^\s*$]], prompt = [[^\s*┃]], bottom = [[▀{8}\s*$]], footer = true },
      },
      placeholder = [[^Ask anything]],
      reply = [=[^\s+[^┃ ]]=],
      working = [[[⬝■]{3}|esc (again to )?interrupt]],
    },
  }
  return vim.tbl_extend("error", agent, own)
end
