-- Everything that F1 says goes through here.
local M = {}

---@param level integer
---@return fun(format: string, ...: any)
local function at(level)
  return function(format, ...)
    -- File names and programs' output end up in messages, and must not steer the terminal.
    local text = ("F1: " .. format):format(...):gsub("[%z\1-\9\11-\31\127]", "?")
    text = text:gsub("^F1: F1 ", "F1 ")
    -- Scheduled, because an error that is shown inside a command aborts it with a stack trace.
    vim.schedule(function()
      local cmdline = require("f1.ui.messages")
      local show = cmdline.is_needed() and cmdline.notify or vim.notify
      show(text, level)
    end)
  end
end

M.info = at(vim.log.levels.INFO)
M.warn = at(vim.log.levels.WARN)
M.error = at(vim.log.levels.ERROR)

---An error's message, without the place in F1's code or a stack trace.
---@param err any
---@return string
function M.cause(err)
  return (tostring(err):gsub("\nstack traceback:.*", ""):gsub("^[^\n]-%.lua:%d+: ", ""))
end

---@param warnings string[]
function M.each(warnings)
  for _, warning in ipairs(warnings) do
    M.warn("%s", warning)
  end
end

return M
