-- pi has no MCP client, so its link is hooks alone, from the extension in assets/pi/.
local build = require("f1.core.build")
local invocation = require("f1.agents.common.invocation")
local keys = require("f1.agents.common.keys")
local script = require("f1.agents.common.script")

local APPEND = "--append-system-prompt"
local EDGE = "^─"

---@param call f1.Invocation
---@return string
local function home(call)
  return invocation.config_dir(call, "PI_CODING_AGENT_DIR", ".pi/agent")
end

---With this option pi no longer looks for the user's APPEND_SYSTEM.md, so that is passed too.
---@param call f1.Invocation
---@param text string
---@param write f1.Write
local function channel(call, text, write)
  local theirs = vim
    .iter({ call.dir .. "/.pi/APPEND_SYSTEM.md", home(call) .. "/APPEND_SYSTEM.md" })
    :find(function(path)
      return vim.uv.fs_stat(path) ~= nil
    end)
  if theirs and not invocation.has(call, { APPEND }) then
    vim.list_extend(call.cmd, { APPEND, theirs })
  end
  vim.list_extend(call.cmd, { APPEND, write("f1.instructions.md", text) })
end

---@type f1.Agent
return {
  label = "pi",
  cmd = { "pi" },
  install = "npm install -g @mariozechner/pi-coding-agent",
  resume = { "--continue" },
  resume_id = { "--session", "{id}" },
  flags = {
    resume = { "--continue", "-c", "--resume", "-r", "--session", "--fork" },
    valued = vim.split(
      "--provider --model --models --api-key --system-prompt --append-system-prompt --mode --session --fork "
        .. "--session-dir --tools -t --thinking --extension -e --skill --prompt-template --theme",
      " "
    ),
  },
  reads = { "AGENTS.md", "AGENTS.MD", "CLAUDE.md", "CLAUDE.MD" },
  tool_limit = 45000,
  channel = channel,
  link = {
    connect = function(call)
      vim.list_extend(call.cmd, { "--extension", build.root .. "/assets/pi/f1.js" })
    end,
    read = script.read,
    reply = script.reply,
    reports_start = true,
  },
  screen = {
    boxes = { { top = EDGE, prompt = "^", bottom = EDGE, status_line = true } },
    -- Its menus take the place of the text, between the same edges.
    dialog = [[^→ \S]],
    working = [[^[⠀-⣿] \u]],
  },
  overrides = function(call)
    local bindings = invocation.settings(home(call) .. "/keybindings.json")
    return { submit_key = keys.submit(invocation.strings(bindings, "tui.input.submit")) }
  end,
}
