-- The arguments that start an agent on one particular conversation.
local records = require("f1.session.record")

local M = {}

---@param template string[]
---@param id string
---@return string[]
function M.with_id(template, id)
  return vim.tbl_map(function(word)
    return (word:gsub("{id}", { ["{id}"] = id }))
  end, template)
end

---@return string uuid of version 4
function M.new_id()
  local hex = vim.text.hexencode(assert(vim.uv.random(16))):lower()
  return ("%s-%s-4%s-8%s-%s"):format(hex:match("^(%x%x%x%x%x%x%x%x)(%x%x%x%x).(%x%x%x).(%x%x%x)(%x+)$"))
end

---Whether a word that is no known option's value is a task. A hook has reported a task as the first
---request. Without hooks, a word that can be an option's value is taken for one.
---@param record f1.Record
---@param index integer
---@param flags f1.Flags
---@return boolean
local function is_task(record, index, flags)
  local word, before = record.args[index], record.args[index - 1] or ""
  local follows_option = before:match("^%-[^=]+$") and not vim.list_contains(flags.valued or {}, before)
  if record.request == records.request(word) then
    return true
  elseif index > 1 and vim.uv.fs_stat(vim.fs.abspath(word:match("^[/~]") and word or record.dir .. "/" .. word)) then
    return false
  end
  return index == 1 or (word:find("%s") ~= nil and not (follows_option and record.conversation))
end

---A record's arguments without its task, which must not run again, and without those that resume.
---@param record f1.Record
---@param agent f1.Agent
---@return string[]
function M.lasting(record, agent)
  local flags, args, kept, index = agent.flags, record.args, {}, 1
  if not flags then
    return args
  end
  while args[index] and args[index] ~= "--" do
    local word, after = args[index], args[index + 1]
    local name = word:match("^%-[^=]*") or word
    local is_spent = vim.list_contains(flags.resume or {}, name)
      or vim.list_contains(flags.task or {}, name)
      or vim.list_contains(agent.resume or {}, name)
      or (agent.new_id or {})[1] == name
    local is_valued = vim.list_contains(flags.valued or {}, word) or vim.list_contains(flags.task or {}, word)
    local last = (is_valued and after and not (is_spent and after:match("^%-"))) and index + 1 or index
    if not (is_spent or (last == index and not word:match("^%-") and is_task(record, index, flags))) then
      vim.list_extend(kept, args, index, last)
    end
    index = last + 1
  end
  return kept
end

return M
