-- Reads what a CLI is about to be started with: its arguments, its environment and its settings files.
local core = require("f1.core")

local M = {}

---@param list string[]
---@param names string[]
---@param visit fun(value: string): boolean? true takes the option out of the list
local function each_option(list, names, visit)
  local index = 1
  while list[index] and list[index] ~= "--" do
    local name, joined = list[index]:match("^([^=]+)=(.*)")
    local words = vim.list_contains(names, list[index]) and 2 or vim.list_contains(names, name) and 1 or nil
    local value = words == 2 and list[index + 1] or words == 1 and joined
    if value and visit(value) then
      for _ = 1, words do
        table.remove(list, index)
      end
    else
      index = index + 1
    end
  end
end

---The values of every `--option value` and `--option=value`, in order.
---@param call f1.Invocation
---@param names string[]
---@return string[]
function M.values(call, names)
  local values = {}
  for _, list in ipairs({ call.cmd, call.args }) do
    each_option(list, names, function(value)
      table.insert(values, value)
    end)
  end
  return values
end

---Takes out each such option whose value matches `pattern`, and returns the last, which a CLI would use.
---@param call f1.Invocation
---@param names string[]
---@param pattern? string a Lua pattern
---@return string?
function M.take(call, names, pattern)
  local last
  for _, list in ipairs({ call.cmd, call.args }) do
    each_option(list, names, function(value)
      local matches = value:find(pattern or "") ~= nil
      last = matches and value or last
      return matches
    end)
  end
  return last
end

---@param call f1.Invocation
---@param names string[]?
---@return boolean
function M.has(call, names)
  return vim.iter({ call.cmd, call.args }):flatten():any(function(word)
    return vim.list_contains(names or {}, word:match("^[^=]*"))
  end)
end

---Whether the arguments start a turn. The value of an option that F1 doesn't know counts as a
---task too, which errs on the safe side: nothing is then typed.
---@param call f1.Invocation
---@param flags f1.Flags?
---@return boolean
function M.has_task(call, flags)
  if not flags then
    return false
  end
  for index, word in ipairs(call.args) do
    local is_value = vim.list_contains(flags.valued or {}, call.args[index - 1])
    if not (vim.startswith(word, "-") or is_value or vim.list_contains(flags.resume or {}, word)) then
      return true
    end
  end
  return M.has(call, flags.task)
end

---@param call f1.Invocation
---@param name string
---@return string? value unless it is empty
function M.variable(call, name)
  local value = call.env[name] or vim.env[name]
  return value ~= "" and value or nil
end

---@param call f1.Invocation
---@param variable string names the folder, when it is set
---@param default string from the home folder
---@return string
function M.config_dir(call, variable, default)
  return M.variable(call, variable) or vim.fs.joinpath(M.variable(call, "HOME") or vim.uv.os_homedir(), default)
end

---@param call f1.Invocation
---@param path string as the CLI would take it
---@return string
function M.absolute(call, path)
  return vim.fn.isabsolutepath(path) == 1 and path or vim.fs.joinpath(call.dir, path)
end

---A CLI's TOML or JSON settings. One that is missing or broken is empty; the CLI will complain itself.
---@param path string
---@return table
function M.settings(path)
  return core.lib().read_settings(path) or {}
end

return M
