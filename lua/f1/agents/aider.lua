-- aider's model can't open a file, and a message that names files makes aider ask about each one.
-- So the rules and the map are a read-only file in its chat, and no prompt is typed.
local deny = require("f1.agents.common.deny")
local invocation = require("f1.agents.common.invocation")

local INSTRUCTIONS = "f1.instructions.md"

---@param call f1.Invocation
---@param name string of an option that takes one word
---@return string? value from the environment or from one of aider's files, if one sets it
local function configured(call, name)
  local variable = "AIDER_" .. name:upper()
  local value = invocation.variable(call, variable)
  local files = {
    { ".env", "^%s*[export]*%s*" .. variable .. "%s*=" },
    { ".aider.conf.yml", "^" .. name .. "%s*:" },
  }
  for _, file in ipairs(files) do
    for _, folder in ipairs({ call.dir, call.root, "~" }) do
      for _, line in ipairs(invocation.lines(invocation.absolute(call, folder .. "/" .. file[1]))) do
        value = value or line:gsub("%s+#.*", ""):match(file[2] .. "%s*[\"']?(.-)[\"']?%s*$")
      end
    end
  end
  return value
end

---`--read` would replace the files in the user's own `read` setting, where their conventions are.
---`--load` runs commands instead, and those of the user's come first.
---@param call f1.Invocation
---@param text string
---@param write f1.Write
local function channel(call, text, write)
  local theirs = invocation.take(call, { "--load" }) or configured(call, "load")
  local commands = theirs and invocation.lines(invocation.absolute(call, theirs)) or {}
  table.insert(commands, ('/read-only "%s"'):format(write(INSTRUCTIONS, text)))
  vim.list_extend(call.cmd, { "--load", write("f1.commands", table.concat(commands, "\n") .. "\n") })
end

---@type f1.Agent
return {
  label = "aider",
  cmd = { "aider" },
  install = "uv tool install --python 3.12 aider-chat",
  places = { "~/.local/bin/aider" },
  resume = { "--restore-chat-history" },
  flags = { resume = { "--restore-chat-history" }, task = { "--message", "--msg", "-m", "--message-file", "-f" } },
  reads = {},
  tool_limit = 0,
  channel = channel,
  channel_file = INSTRUCTIONS,
  denied = function(call)
    local own = invocation.values(call, { "--aiderignore" })[1] or configured(call, "aiderignore")
    return deny.ignore_files(call, { own or ".aiderignore" })
  end,
  overrides = function(call)
    local is_multiline = invocation.has(call, { "--multiline" })
      or (configured(call, "multiline") or ""):lower() == "true"
    return { submit_key = is_multiline and "\27\r" or nil }
  end,
}
