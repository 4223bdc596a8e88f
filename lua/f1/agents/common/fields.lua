-- What a user may set for an agent, and how that is laid over a built-in one. `types.lua` explains each field.
local checks = require("f1.core.checks")
local notify = require("f1.core.notify")

local M = {}

local STRING, BOOLEAN, FUNCTION = checks.a("string"), checks.a("boolean"), checks.a("function")
local STRINGS, BYTES = checks.strings(0), checks.between(1, 2 ^ 31, true)

---@type f1.Check
local PATTERN = {
  'a valid "very magic" pattern',
  function(value)
    return type(value) == "string" and pcall(vim.regex, [[\v]] .. value)
  end,
}

---A table that is of no use without all of `needed`.
---@param expected string
---@param needed table<string, f1.Check>
---@param optional? table<string, f1.Check>
---@return f1.Check
local function record(expected, needed, optional)
  local all = vim.tbl_extend("error", needed, optional or {})
  return {
    expected,
    function(value)
      return type(value) == "table"
        and vim.iter(pairs(needed)):all(function(key)
          return value[key] ~= nil
        end)
        and vim.iter(pairs(value)):all(function(key, item)
          return all[key] and all[key][2](item)
        end)
    end,
  }
end

local BOX = record("", { prompt = PATTERN }, {
  top = PATTERN,
  bottom = PATTERN,
  gap = checks.between(1, 10, true),
  gutter = PATTERN,
  status_line = BOOLEAN,
  footer = BOOLEAN,
  just_below = PATTERN,
  unless_below = PATTERN,
})

---As `config.lua` reads it: a table of checks describes a table, and "*" stands for any key.
M.SCHEMA = {
  cmd = checks.strings(1),
  label = STRING,
  env = { ["*"] = STRING },
  install = STRING,
  places = STRINGS,
  resume = checks.strings(1),
  resume_id = checks.strings(1),
  new_id = checks.strings(1),
  flags = { resume = STRINGS, task = STRINGS, elsewhere = STRINGS, valued = STRINGS },
  reads = STRINGS,
  reads_too = FUNCTION,
  reads_limit = BYTES,
  import = record("{ file = NAME, targets = { PATH, … } }", { file = STRING, targets = STRINGS }, {
    displaces = record("", { name = STRING, folder = STRING, unless = STRINGS }),
  }),
  skips_ignored = BOOLEAN,
  tool_limit = checks.between(0, 2 ^ 31, true),
  channel = FUNCTION,
  channel_file = STRING,
  channel_skips_resumed = BOOLEAN,
  link = {
    connect = FUNCTION,
    read = FUNCTION,
    reply = FUNCTION,
    capacity = FUNCTION,
    is_off = FUNCTION,
    reports_start = BOOLEAN,
    dialog = record("{ shows = TEXT, why = TEXT }", { shows = STRING, why = STRING }),
    verdict = FUNCTION,
    takes_changes = BOOLEAN,
    keys = record("{ shows = TEXT, accept = KEY, reject = KEY }", { shows = STRING, accept = STRING, reject = STRING }),
  },
  denied = FUNCTION,
  mention = FUNCTION,
  escape_at = BOOLEAN,
  submit_key = STRING,
  enter_gap = checks.between(0, 5000, true),
  screen = {
    boxes = {
      'a list of boxes, each with a `prompt`, whose "very magic" patterns are valid',
      function(value)
        return vim.islist(value) and #value > 0 and vim.iter(value):all(BOX[2])
      end,
    },
    placeholder = PATTERN,
    suggests = BOOLEAN,
    reply = PATTERN,
    dialog = PATTERN,
    working = PATTERN,
    working_title = PATTERN,
    awaits_status = BOOLEAN,
  },
  overrides = FUNCTION,
}

-- The tables that are merged key by key, each with the keys that it can't do without.
local GROUPS = { flags = {}, screen = { "boxes" }, link = { "connect", "read", "reply" } }

---@param base f1.Agent|table
---@param changes table
---@param name string of the agent, for messages
---@return f1.Agent
function M.merge(base, changes, name)
  local agent = vim.tbl_extend("force", base, changes)
  for group, needed in pairs(GROUPS) do
    agent[group] = agent[group] and vim.tbl_extend("force", base[group] or {}, agent[group]) or nil
    for _, key in ipairs(needed) do
      if agent[group] and not agent[group][key] then
        agent[group] = notify.error("opts.agents.%s.%s.%s is missing.", name, group, key)
      end
    end
  end
  return agent
end

---@param value any
---@param schema table
---@return boolean fits where `false` takes a field away
local function fits(value, schema)
  if value == false or schema[1] then
    return value == false or not not schema[2](value)
  end
  return type(value) == "table"
    and vim.iter(pairs(value)):all(function(key, item)
      local inner = schema[key] or schema["*"]
      return inner ~= nil and fits(item, inner)
    end)
end

---@type f1.Check
local FIELDS = {
  "a table of valid fields",
  function(value)
    return fits(value, M.SCHEMA)
  end,
}

-- What each function must return unless it returns nil, and what F1 goes on with when it fails.
-- `channel` and `link.connect` are not here, because raising is how they decline.
local RESULTS = {
  { { "reads_too" }, STRINGS, {} },
  -- Rules that can't be read may forbid anything.
  { { "denied" }, STRINGS, { "*" } },
  { { "mention" }, STRING },
  { { "overrides" }, FIELDS, {} },
  { { "link", "read" }, checks.a("table") },
  { { "link", "reply" }, checks.a("table") },
  { { "link", "is_off" }, STRING },
  { { "link", "verdict" }, checks.a("table") },
}

---Makes a function of the agent's that fails cost one message, and only its own part.
---@param agent f1.Agent a table from `merge`, which is changed
---@param name string
---@return f1.Agent
function M.guard(agent, name)
  for _, result in ipairs(RESULTS) do
    local path, check, fallback = unpack(result)
    local owner, key = path[2] and agent[path[1]] or not path[2] and agent or {}, path[#path]
    local unguarded, told = owner[key], false
    owner[key] = unguarded
      and function(...)
        local ok, value = pcall(unguarded, ...)
        if ok and not value then
          return fallback and {} or nil
        elseif ok and check[2](value) then
          return value
        elseif not told then
          told = true
          local cause = ok and ("it must return %s"):format(check[1]) or notify.cause(value)
          notify.error("The `%s` of the agent %s failed: %s", table.concat(path, "."), name, cause)
        end
        return fallback
      end
  end
  return agent
end

return M
