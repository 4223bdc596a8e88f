-- Names files and quotes text, in a form that an agent takes as it is meant.
local M = {}

local MAX_BYTES = 1024 * 1024

---Raises if that is too much to send.
---@param bytes integer
function M.check_size(bytes)
  if bytes > MAX_BYTES then
    local advice = "Send a file's path instead."
    error(("That is %d KB, and F1 sends at most %d KB. %s"):format(bytes / 1024, MAX_BYTES / 1024, advice), 0)
  end
end

---The same for lines of a buffer, before they are copied.
---@param buf integer
---@param first integer
---@param last integer
function M.check_lines(buf, first, last)
  if first <= last then
    M.check_size(vim.api.nvim_buf_get_offset(buf, last) - vim.api.nvim_buf_get_offset(buf, first - 1))
  end
end

---Keeps an agent from taking quoted text for mentions of files.
---@param agent f1.Agent
---@param text string
---@return string
function M.escape(agent, text)
  return agent.escape_at and text:gsub("@", "\\@") or text
end

---@param text string
---@param least integer
---@return string ticks more backticks than `text` has in a row
local function longer_ticks(text, least)
  for ticks in text:gmatch("`+") do
    least = math.max(least, #ticks + 1)
  end
  return ("`"):rep(least)
end

---`text` in a fence that nothing in it can close.
---@param agent f1.Agent
---@param text string
---@param language string
---@return string
function M.fence(agent, text, language)
  local ticks = longer_ticks(text, 3)
  return ("%s%s\n%s\n%s"):format(ticks, language, M.escape(agent, text), ticks)
end

---A place as plain text, which attaches nothing: `path`, `path:line`, `path:first-last`.
---@param agent f1.Agent
---@param path string
---@param first? integer
---@param last? integer
---@return string
function M.reference(agent, path, first, last)
  local lines = not first and "" or (last or first) == first and ":" .. first or (":%d-%d"):format(first, last)
  local ticks = longer_ticks(path, 1)
  local space = #ticks > 1 and " " or ""
  return ticks .. space .. M.escape(agent, path) .. lines .. space .. ticks
end

return M
