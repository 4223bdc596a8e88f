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
  -- Without a list of the options that take a value, a bare word proves nothing: aider's are files.
  for index, word in ipairs(flags.valued and call.args or {}) do
    local is_value = vim.list_contains(flags.valued, call.args[index - 1])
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
---@return string folder without links, as the project's root is
local function home(call)
  local folder = M.variable(call, "HOME") or assert(vim.uv.os_homedir())
  return vim.fs.normalize(vim.uv.fs_realpath(folder) or folder)
end

---@param call f1.Invocation
---@param variable string names the folder, when it is set
---@param default string from the home folder
---@return string
function M.config_dir(call, variable, default)
  return M.absolute(call, M.variable(call, variable) or ("~/" .. default))
end

---@param call f1.Invocation
---@param path string as the CLI would take it
---@param from? string by default, the folder that it starts in
---@return string
function M.absolute(call, path, from)
  if path:match("^~/") then
    return home(call) .. path:sub(2)
  end
  return vim.fn.isabsolutepath(path) == 1 and path or vim.fs.joinpath(from or call.dir, path)
end

---@param call f1.Invocation
---@return string[] folders from the root down to the one that the agent starts in
function M.folders(call)
  local folders = { call.root }
  for name in (vim.fs.relpath(call.root, call.dir) or "."):gsub("^%.$", ""):gmatch("[^/]+") do
    table.insert(folders, folders[#folders] .. "/" .. name)
  end
  return folders
end

---@param path string
---@return string[] lines without a BOM or CRs; none if it is not a file that can be read
function M.lines(path)
  local stat = vim.uv.fs_stat(path)
  local ok, lines = pcall(vim.fn.readfile, stat and stat.type == "file" and path or "")
  return ok and lines or {}
end

---A CLI's TOML or JSON settings. One that is missing or broken is empty; the CLI will complain itself.
---@param path string
---@return table
function M.settings(path)
  return core.lib().read_settings(path) or {}
end

---@param text string? JSON of any kind, which may have comments
---@return table value empty if it is broken, or is not a table
function M.json(text)
  local plain = core.lib().merge_json(('{"value": %s\n}'):format(text or ""), "{}")
  local value = plain and vim.json.decode(plain).value
  return type(value) == "table" and value or {}
end

---@param settings any as a user wrote them, so any value may be of the wrong kind
---@param ... string keys
---@return string[] strings the one at that place, or those of the list there
function M.strings(settings, ...)
  local value = vim.tbl_get({ settings }, 1, ...)
  return vim.tbl_filter(function(item)
    return type(item) == "string"
  end, vim.islist(value) and value or { value })
end

---@param layers table[] settings, each of which overrides those before it
---@param ... string keys
---@return any value that is in force
function M.setting(layers, ...)
  local value
  for _, layer in ipairs(layers) do
    value = vim.F.if_nil(vim.tbl_get(layer, ...), value)
  end
  return value
end

return M
