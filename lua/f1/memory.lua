-- My Memory, as a service for scripts: puts the project map in `.f1/` and points an agent at it.
--
-- No function here raises: a failure is a message. Each returns when its work is done.
local core = require("f1.core")
local files = require("f1.launch.files")
local notify = require("f1.core.notify")
local project = require("f1.core.project")

local M = {}

local enabled = false
---@type table<string, f1.Hold> by root
local holds = {}

---The hold that scripts share in one project. It is not part of the API.
---@param root string?
---@return f1.Hold?
function M.hold_of(root)
  if type(root) ~= "string" then
    return root ~= nil and notify.warn("root: expected string, got %s", type(root)) or nil
  end
  root = project.real(root)
  holds[root] = holds[root] or { root = root }
  -- A script may have mended the cause.
  holds[root].failed = nil
  return holds[root]
end

---@return boolean
function M.is_enabled()
  return enabled
end

---While it is off, `on_launch` does nothing.
---@param value boolean
function M.set_enabled(value)
  enabled = not not value
end

---Writes a fresh map, and what the agent needs to find it. It is not part of the API.
---@param root string?
---@param agent string?
---@param mode f1.Mode
---@return boolean done
function M.prepare(root, agent, mode)
  local hold = enabled and M.hold_of(root)
  if not hold then
    return false
  end
  local prepared, why_not = files.prepare(hold, agent, mode)
  if why_not then
    notify.warn("Nothing was written, because git would see F1's files in %s/.f1.", root)
  end
  return prepared ~= nil and files.write_map(hold) ~= nil
end

---Writes a fresh map, and the block in the agent's instruction file.
---@param root string?
---@param agent string? its name
---@return boolean done
function M.on_launch(root, agent)
  return M.prepare(root, agent, "memory")
end

---Writes `.f1/smart-rules.md`, unless it is unchanged.
---@param root string?
---@param content string?
---@return boolean done
function M.write_rules(root, content)
  local hold = M.hold_of(root)
  return hold ~= nil and files.write(hold, "rules", content) ~= nil
end

---Undoes F1's changes, unless another launch still uses them.
---@param root string?
---@return string[] paths that were removed or put back
function M.cleanup(root)
  local hold = M.hold_of(root)
  if not hold then
    return {}
  end
  holds[hold.root] = nil
  return files.cleanup(hold)
end

core.on_quit(function()
  vim.iter(vim.tbl_keys(holds)):each(M.cleanup)
end)

return M
