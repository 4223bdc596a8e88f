-- The records on disk, which all Neovims with this state folder share.
--
--   <state>/sessions/<id>.json   the record, with its `format`; always replaced whole
--   <state>/sessions/<id>.lock   locked by the Neovim that runs the session, and only that one saves it
--   <state>/sessions/<id>.kept   is there while the record has `kept`
--
-- The system drops a dead process's locks, so "it runs elsewhere" is a fact and no guess from a pid.
local async = require("f1.core.async")
local core = require("f1.core")
local options = require("f1.core.options")
local records = require("f1.session.record")

local M = {}

local FORMAT = 1
M.MAX_DAYS, M.MAX_BYTES = 30, 1024 * 1024
-- Another Neovim holds a lock for a moment when it only asks whether it is free.
local CLAIM_TRIES, CLAIM_RETRY_MS = 3, 2
local READS_AT_ONCE = 200

local REQUIRED = { agent = "string", name = "string", root = "string", dir = "string", args = "table", used = "number" }
local OPTIONAL = { conversation = "string", request = "string", worktree = "table", kept = "string" }
local FIELDS = vim.tbl_extend("error", REQUIRED, OPTIONAL)

---The sole right to run a session and to save its record.
---@class f1.Claim
---@field release fun() it is safe to call twice

---@param id? string
---@param extension? "json"|"lock"|"kept"
---@return string path of that file, or of the folder
local function path_of(id, extension)
  return core.dir("state") .. "/sessions" .. (id and ("/%s.%s"):format(id, extension) or "")
end

---@param path string
---@return table? value nil if the file is missing or holds something else
function M.read_json(path)
  local file = io.open(path, "rb")
  local ok, value = pcall(vim.json.decode, file and file:read("*a") or "", { luanil = { object = true } })
  return file and file:close() and ok and type(value) == "table" and value or nil
end

---@param record table
---@return boolean
local function is_whole(record)
  local function is_string(value)
    return type(value) == "string"
  end
  for key, kind in pairs(FIELDS) do
    if type(record[key]) ~= kind and (REQUIRED[key] or record[key] ~= nil) then
      return false
    end
  end
  return vim.list_contains(options.MODES, record.mode)
    and vim.iter(ipairs(record.args)):all(function(_, word)
      return is_string(word)
    end)
    and (not record.worktree or (is_string(record.worktree.name) and is_string(record.worktree.home)))
end

---@param id string
---@return f1.Record? record nil if it is missing, damaged or in a later format
function M.load(id)
  local record = id:match("^%x+$") and M.read_json(path_of(id, "json"))
  if record and record.format == FORMAT and is_whole(record) then
    record.format, record.id, record.args = nil, id, vim.list_slice(record.args)
    return record
  end
end

---@param record f1.Record
---@return string? problem
function M.save(record)
  local text = vim.json.encode(vim.tbl_extend("force", record, { format = FORMAT }))
  local write, marker = core.lib().write_private, path_of(record.id, "kept")
  -- The marker comes first and goes last, so that no kept session is ever without one.
  if record.kept and not vim.uv.fs_stat(marker) then
    write(marker, "")
  end
  local _, problem = write(path_of(record.id, "json"), text)
  if not (record.kept or problem) then
    os.remove(marker)
  end
  return problem
end

---@param id string
function M.remove(id)
  os.remove(path_of(id, "json"))
  os.remove(path_of(id, "kept"))
end

---@param id string
---@return f1.Claim? claim nil if another Neovim has it
function M.claim(id)
  local lock, problem
  if not core.load() then
    return { release = function() end }
  end
  pcall(vim.fn.mkdir, path_of(), "p", "0700")
  for try = 1, CLAIM_TRIES do
    vim.uv.sleep(try > 1 and CLAIM_RETRY_MS or 0)
    lock, problem = core.lib().try_lock(path_of(id, "lock"))
    if lock or problem then
      -- Where nothing can be locked nothing can be saved either, and the user still gets their agent.
      return {
        release = function()
          if lock then
            os.remove(path_of(id, "lock"))
            lock = lock:release()
          end
        end,
      }
    end
  end
end

---Whether a Neovim, this one included, is running the session.
---@param id string
---@return boolean
function M.is_claimed(id)
  if not (vim.uv.fs_stat(path_of(id, "lock")) and core.load()) then
    return false
  end
  local lock, problem = core.lib().try_lock(path_of(id, "lock"))
  if lock then
    lock:release()
  end
  return not (lock or problem)
end

---@param home string? one project's; without it, every project's
---@param only_kept? boolean
---@return f1.Record[] records the one used last comes first
function M.list(home, only_kept)
  local pattern = ("^(%s%%x+)%%.%s$"):format(home and records.prefix(home) or "", only_kept and "kept" or "json")
  local found, folder = {}, vim.uv.fs_scandir(path_of())
  for name in folder and vim.uv.fs_scandir_next or next, folder or {} do
    local id = name:match(pattern)
    local record = id and M.load(id)
    if record and (not home or records.home(record) == home) and (record.kept or not only_kept) then
      table.insert(found, record)
      if #found % READS_AT_ONCE == 0 and coroutine.running() then
        async.sleep(0)
      end
    end
  end
  table.sort(found, function(a, b)
    return a.used > b.used
  end)
  return found
end

---Drops the records that are too old, and the oldest of those that take too much room. One stays
---while its agent runs or its worktree is there.
function M.prune()
  local files, folder = {}, vim.uv.fs_scandir(path_of())
  for name in folder and vim.uv.fs_scandir_next or next, folder or {} do
    local stat = vim.uv.fs_stat(path_of() .. "/" .. name)
    files[#files + 1] = stat and { name = name, size = stat.size, age = os.time() - stat.mtime.sec } or nil
    if #files % READS_AT_ONCE == 0 then
      async.sleep(0)
    end
  end
  table.sort(files, function(a, b)
    return a.age < b.age
  end)
  local total = 0
  for _, file in ipairs(files) do
    total = total + file.size
    if file.age > M.MAX_DAYS * 86400 or total > M.MAX_BYTES then
      -- What a crash left of a lock or of a temporary file goes the same way.
      local id = file.name:match("^(%x+)%.") or ""
      local record = M.load(id) or {}
      if not (record.kept or (record.worktree and vim.uv.fs_stat(record.root)) or M.is_claimed(id)) then
        os.remove(path_of() .. "/" .. file.name)
      end
      async.sleep(0)
    end
  end
end

return M
