-- OpenCode, and the CLIs that are forks of it. They differ in their names alone.
local build = require("f1.core.build")
local core = require("f1.core")
local edits = require("f1.agents.common.edits")
local invocation = require("f1.agents.common.invocation")

local PLUGIN = build.root .. "/assets/opencode/plugin.js"

---Adds to the JSON in the variable. The library does it, since the order of the user's keys decides
---which of their permission rules wins, and a Lua table would lose it.
---@param call f1.Invocation
---@param variable string
---@param addition table
local function add_config(call, variable, addition)
  local merged = core.lib().merge_json(invocation.variable(call, variable) or "", vim.json.encode(addition))
  call.env[variable] = merged or error(variable .. " is not a JSON object that F1 can add to", 0)
end

---@param _ string
---@param payload table as assets/opencode/plugin.js sends it
---@return f1.Report
local function read(_, payload)
  local proposal = payload.diff and payload.path and { edits.unified(payload.path, payload.diff) } or nil
  return {
    kind = payload.kind,
    conversation = payload.conversation,
    cwd = payload.cwd,
    prompt = payload.prompt,
    forgot = payload.forgot,
    listens = payload.kind == "prompt" or payload.forgot,
    edited = payload.kind == "tool" and { payload.path } or nil,
    proposal = proposal,
  }
end

---@param call f1.Invocation
---@param name string
---@return string[]
local function denied(call, name)
  local home = invocation.config_dir(call, "XDG_CONFIG_HOME", ".config") .. "/" .. name
  local layers = { invocation.settings(invocation.variable(call, name:upper() .. "_CONFIG") or "") }
  for _, folder in ipairs({ home, call.root, call.dir, call.root .. "/." .. name, call.dir .. "/." .. name }) do
    for _, file in ipairs({ "config.json", name .. ".json", name .. ".jsonc" }) do
      layers[#layers + 1] = (file ~= "config.json" or folder == home) and invocation.settings(folder .. "/" .. file)
        or nil
    end
  end
  local inline = invocation.variable(call, name:upper() .. "_CONFIG_CONTENT") or ""
  table.insert(layers, vim.json.decode(core.lib().merge_json(inline, "{}") or "{}"))

  local patterns = {}
  for _, layer in ipairs(layers) do
    local rules = vim.tbl_get(layer, "permission", "read")
    for glob, action in pairs(type(rules) == "table" and rules or { ["*"] = rules }) do
      -- Its `*` crosses folders, and what is allowed again later stays out, to be safe.
      local path = glob:gsub("^" .. vim.pesc(call.root) .. "/", "")
      local is_denied = action == "deny" or (action == "ask" and glob ~= "*")
      patterns[#patterns + 1] = is_denied and "**/" .. path:gsub("^%*+/", ""):gsub("/%*+", "/**/*") or nil
    end
  end
  return patterns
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
      read = read,
      reply = function(_, text)
        return { context = text }
      end,
      reports_start = true,
      verdict = function(_, accepted)
        return { response = accepted and "once" or "reject" }
      end,
    },
    denied = function(call)
      return denied(call, name)
    end,
    mention = function(path, first, last)
      return not path:find('[%s"#]') and (first and ("@%s#%d-%d"):format(path, first, last) or "@" .. path) or nil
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
