-- Asks the core's index for a project's map, and for the brief that answers a request.
local async = require("f1.core.async")
local config = require("f1.core.options")
local core = require("f1.core")
local project = require("f1.core.project")
local project_settings = require("f1.core.settings")

local M = {}

-- A launch waits at most 3 s, which includes what it does with the map.
local LAUNCH_PATIENCE_MS = 2500
-- A session takes its hold just before it asks for its map, which should not share the cores.
local WARM_DELAY_MS = 200
-- With no session, one search is often followed by another.
local LINGER_MS = 60 * 1000
local CHARS = { least = 200, most = 1000000 }

---@class f1.Map
---@field text string
---@field partial boolean
---@field files integer
---@field link_at fun(self: f1.Map, row: integer, column: integer): string?, integer? a path and a line
---@field links_in fun(self: f1.Map, row: integer): f1.MapLink[]
---@field symbols fun(self: f1.Map): f1.Names

---@class f1.MapOptions
---@field deny? string[] patterns in the syntax of .gitignore, for files that the agent may not read
---@field focus? { folder: string?, files: string[]? } where the user works, from the root
---@field unlisted? string[] files at the root that agents read unasked

---@class f1.Names
---@field matching fun(self: f1.Names, query: string, limit: integer): string[]

---@class f1.Brief
---@field text string
---@field hits { path: string, first: integer, last: integer, name: string }[] the likeliest first

---Paths are from the root, and lines count from 1.
---@class f1.EditorContext
---@field file? string
---@field line? integer
---@field selection? { first: integer, last: integer }|integer[]
---@field buffers? string[]
---@field diagnostics? { line: integer, text: string }[] those of `file`

---@class f1.FindOptions
---@field query string
---@field chars? integer
---@field deny? string[]
---@field editor? f1.EditorContext
---@field unasked? boolean it is for a prompt, which gets no brief unless one is likely to help
---@field seen? f1.Conversation
---@field patience_ms? number

---Remembers the code that an agent has been given.
---@class f1.Conversation
---@field add fun(self: f1.Conversation, brief: userdata)

---@class f1.HeldIndex
---@field key string
---@field handle table the library's object
---@field users integer sessions, and calls that are under way
---@field tasks f1.Tasks
---@field timer? uv.uv_timer_t ends a hold that has no user

---The brief that went with the last prompt, by the project's root.
---@type table<string, f1.Brief>
M.last_brief = {}

---@type table<string, f1.HeldIndex>
local held = {}
local maps_under_way, map_built = 0, async.signal()

---@param root string
---@param settings f1.Settings
---@param options? f1.MapOptions
---@param patience_ms? integer
---@return f1.Task
local function start(root, settings, options, patience_ms)
  local own = { tokens = settings.map_tokens, ignore_dirs = settings.ignore_dirs, patience_ms = patience_ms }
  return core.lib().build_map(core.dir("cache"), root, vim.tbl_extend("force", options or {}, own))
end

---@param name string
---@param value any
---@param range { least: integer, most: integer }
local function validate_size(name, value, range)
  vim.validate(name, value, function(it)
    return type(it) == "number" and it >= range.least and it <= range.most and it % 1 == 0
  end, true, ("a whole number from %d to %d"):format(range.least, range.most))
end

---The project that a script names, or else the current one.
---@param given string?
---@param verb string
---@return string root
---@return f1.Settings
local function resolve(given, verb)
  vim.validate("root", given, "string", true)
  local root = given and project.real(given) or project.root()
  if not given and project.off_limits(root) then
    error(("There is nothing to %s: %s."):format(verb, project.off_limits(root)), 0)
  end
  return root, (project_settings.resolve(given and root or project.current_dir(), root))
end

---The whole map, however long it takes.
---@param options { root: string?, tokens: integer? }
---@param scope? f1.MapOptions
---@return f1.Map
function M.on_request(options, scope)
  validate_size("tokens", options.tokens, config.MAP_TOKENS)
  local root, settings = resolve(options.root, "map")
  settings.map_tokens = options.tokens or settings.map_tokens
  return core.await(start(root, settings, scope))
end

---The best map that is there in time. If it is partial, the cache fills behind it.
---@param root string
---@param settings f1.Settings
---@param tasks? f1.Tasks
---@param options? f1.MapOptions
---@return f1.Map
function M.in_time(root, settings, tasks, options)
  local task = start(root, settings, options, LAUNCH_PATIENCE_MS)
  maps_under_way = maps_under_way + 1
  local ok, map = pcall(core.await, task, tasks)
  maps_under_way = maps_under_way - 1
  map_built:fire()
  if not ok then
    error(map, 0)
  elseif map.partial then
    async.run(function()
      pcall(core.await, start(root, settings)) -- only the cache is at stake
    end)
  end
  return map
end

---@param root string
---@param settings f1.Settings
---@return f1.HeldIndex
local function acquire(root, settings)
  local key = root .. "\0" .. table.concat(settings.ignore_dirs, "\0")
  if not held[key] then
    local handle, problem = core.lib().hold_index(core.dir("cache"), root, settings.ignore_dirs)
    held[key] = { key = key, handle = handle or error(problem, 0), users = 0, tasks = {} }
  end
  local index = held[key]
  if index.timer and not index.timer:is_closing() then
    index.timer:close()
  end
  index.users, index.timer = index.users + 1, nil
  return index
end

---@param index f1.HeldIndex
---@param linger_ms? integer how long to keep it if this was its last user
local function release(index, linger_ms)
  index.users = index.users - 1
  local function free()
    if index.users == 0 and held[index.key] == index then
      held[index.key] = nil
      core.cancel(index.tasks)
      index.handle:release()
    end
  end
  if linger_ms and index.users == 0 then
    index.timer = vim.defer_fn(free, linger_ms)
  else
    free()
  end
end

---Runs a method of the index. Past `patience_ms` the result is nil, and the work goes on for the next call.
---@param root string
---@param settings f1.Settings
---@param patience_ms number?
---@param method string
---@return any
local function call(root, settings, patience_ms, method, ...)
  local index, done, ok, result = acquire(root, settings), async.signal(), nil, nil
  -- A call that outlives the last session must not keep the index.
  local linger_ms = index.users == 1 and LINGER_MS or nil
  async.run(function(...)
    ok, result = pcall(function(...)
      return core.await(index.handle[method](index.handle, ...), index.tasks)
    end, ...)
    done:fire()
  end, ...)
  if ok == nil then
    done:wait(patience_ms)
  end
  release(index, linger_ms)
  if ok == false then
    error(result, 0)
  end
  return result
end

---Keeps the project's index in memory, and fills it in the background.
---@param root string
---@param settings f1.Settings
---@return function let_go
function M.hold(root, settings)
  local index, is_held = acquire(root, settings), true
  async.run(function()
    async.sleep(WARM_DELAY_MS)
    while maps_under_way > 0 do
      map_built:wait()
    end
    if is_held then
      pcall(core.await, index.handle:warm(), index.tasks) -- a brief would meet the same error, and report it
    end
  end)
  return function()
    if is_held then
      is_held = false
      release(index)
    end
  end
end

---Takes in what has changed, so that the next brief need not. For the end of an agent's turn.
---@param root string
---@param settings f1.Settings
function M.catch_up(root, settings)
  pcall(call, root, settings, 0, "warm")
end

---@return f1.Conversation
function M.conversation()
  return core.lib().conversation()
end

---@param root string
---@param settings f1.Settings
---@param options f1.FindOptions
---@return f1.Brief? brief nil if it keeps quiet or runs out of patience
function M.find(root, settings, options)
  vim.validate("query", options.query, "string")
  validate_size("chars", options.chars, CHARS)
  local brief = call(root, settings, options.patience_ms, "find", options)
  if brief and options.seen then
    options.seen:add(brief)
  end
  return brief and { text = brief.text, hits = brief.hits }
end

---The brief for a script or a command, however long it takes.
---@param options { root: string?, query: string, chars: integer?, editor: f1.EditorContext? }
---@return f1.Brief
---@return string root
function M.find_on_request(options)
  local root, settings = resolve(options.root, "search")
  local brief = M.find(root, settings, { query = options.query, chars = options.chars, editor = options.editor })
  return assert(brief), root
end

---For each name: its definition, its callers with their lines, and its tests.
---@param root string
---@param settings f1.Settings
---@param options { names: string[], deny: string[]? }
---@return string
function M.usages(root, settings, options)
  return call(root, settings, nil, "usages", options.names, options.deny)
end

---Those of the paths, which are from the root, that the agent may read.
---@param root string
---@param settings f1.Settings
---@param options { paths: string[], deny: string[]? }
---@return string[]
function M.readable(root, settings, options)
  return call(root, settings, nil, "readable", options.paths, options.deny)
end

---Whether the patterns cover any file in a programming language.
---@param root string
---@param settings f1.Settings
---@param deny string[]?
---@return boolean
function M.denies_source(root, settings, deny)
  return #(deny or {}) > 0 and call(root, settings, nil, "denies_source", deny)
end

---`text` with its credentials hidden.
---@param text string
---@param path? string the file that it is from, which tells code from config
---@return string
function M.redact(text, path)
  return core.await(core.lib().redact(text, path))
end

return M
