-- Everything that F1 says goes through here.
local M = {}

---@type (fun(text: string, level: integer): boolean)?
local show_first

---@param show fun(text: string, level: integer): boolean returns whether it showed the message
function M.show_first(show)
  show_first = show
end

---@param level integer
---@return fun(format: string, ...: any)
local function at(level)
  return function(format, ...)
    -- File names and programs' output end up in messages, and must not steer the terminal.
    local text = ("F1: " .. format):format(...):gsub("[%z\1-\9\11-\31\127]", "?")
    text = text:gsub("^F1: F1 ", "F1 ")
    -- Scheduled, because an error that is shown inside a command aborts it with a stack trace.
    vim.schedule(function()
      if show_first and show_first(text, level) then
        -- A plugin for messages still gets it. Neovim's own way would stop at a hit-enter prompt.
        vim.cmd(("silent! lua vim.notify(%s, %d)"):format(vim.inspect(text), level))
      else
        vim.notify(text, level)
      end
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
