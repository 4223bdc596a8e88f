-- Parses and completes `:F1`.
local async = require("f1.core.async")
local config = require("f1.config")
local core = require("f1.core")
local known_agents = require("f1.agents")
local lazy = require("f1.core.lazy")
local notify = require("f1.core.notify")

local M = {}

local OPTIONS = { "mode", "cwd", "name", "worktree" }

local ui, send, launch = lazy("f1.ui.sessions"), lazy("f1.ui.send"), lazy("f1.launch")
local sessions = lazy("f1.session")

---Splits at spaces. Quotes and a backslash keep them; nothing is expanded.
---@param line string
---@return string[]
function M.split(line)
  local words, word, quote, at = {}, nil, nil, 1
  while at <= #line do
    local char, escaped = line:sub(at, at), line:match([[^\([%s"'])]], at)
    if escaped and quote ~= "'" then
      word, at = (word or "") .. escaped, at + 1
    elseif char == quote or (not quote and char:match("[\"']") and line:find(char, at + 1, true)) then
      word, quote = word or "", not quote and char or nil
    elseif quote or char:match("%S") then
      word = (word or "") .. char
    else
      words[#words + 1], word = word, nil
    end
    at = at + 1
  end
  words[#words + 1] = word
  return words
end

---@param words string[] `[agent] [key=value…] [-- args]`
---@param options f1.OpenOptions
local function open(words, options)
  local agent
  for index, word in ipairs(words) do
    local key, value = word:match("^(%a+)=(.+)")
    if word == "--" then
      options.args = vim.list_slice(words, index + 1)
      break
    elseif vim.list_contains(OPTIONS, key) then
      options[key] = key == "cwd" and vim.fs.normalize(value) or value
    elseif index == 1 and not key then
      agent = word
    else
      error(("%s is not mode=, cwd=, name= or worktree=. Arguments for the agent go after --."):format(word), 0)
    end
  end
  ui.open(agent, options)
end

---@return string[]
local function agent_names()
  return vim.tbl_keys(known_agents.all())
end

---@param only_kept boolean
---@return string[] names of this project's saved sessions
local function saved_names(only_kept)
  return vim.tbl_map(function(record)
    return record.name
  end, require("f1.session.saved").list(sessions.home(), only_kept))
end

---@return string[]
local function session_names()
  local names = vim.tbl_map(function(session)
    return session.name
  end, require("f1").sessions())
  return vim.list_extend(names, saved_names(true))
end

---Restores what dead launches and scripts left, and lets graphify try this project again.
local function clean()
  local root = require("f1.core.project").root()
  local restored = require("f1.launch.recovery").now()
  local cleaned = #require("f1.memory").cleanup(root) > 0
  cleaned = require("f1.review.worktree").tidy_all(sessions.home()) or cleaned
  local will_retry = core.await(core.lib().allow_graph_retry(core.dir("cache"), root))
  if cleaned or will_retry then
    notify.info(will_retry and "graphify will be tried again here." or "F1's files are gone from this project.")
  elseif not restored then
    notify.info("There is nothing to clean.")
  end
end

---@class f1.Subcommand
---@field run fun(words: string[], range: f1.Range?, line: string)
---@field complete? fun(words: string[]): string[] what can follow those words
---@field first? fun(): string[] what its first word can be; without this it takes none
---@field opens? boolean it takes the options of a launch too
---@field takes_any? boolean it takes any number of words

---@type table<string, f1.Subcommand>
M.SUBCOMMANDS = {
  new = {
    first = agent_names,
    opens = true,
    run = function(words)
      open(words, { new = true })
    end,
  },
  resume = {
    first = function()
      return vim.list_extend(agent_names(), saved_names(false))
    end,
    opens = true,
    run = function(words)
      open(words, { resume = true })
    end,
  },
  sessions = {
    run = function()
      ui.pick()
    end,
  },
  prime = {
    first = session_names,
    run = function(words)
      launch.prime(ui.existing(words[1]))
    end,
  },
  stop = {
    first = session_names,
    run = function(words)
      launch.stop(ui.existing(words[1]))
    end,
  },
  find = {
    takes_any = true,
    run = function(words)
      if core.ensure() then
        require("f1.ui.find").run(words)
      end
    end,
  },
  map = {
    run = function()
      if core.ensure() then
        require("f1.ui.map").open()
      end
    end,
  },
  clean = {
    run = function()
      if core.ensure() then
        clean()
      end
    end,
  },
  build = { run = core.build },
  send = {
    first = function()
      return send.names()
    end,
    run = function(words, range)
      send.run(words, range)
    end,
  },
  compose = {
    run = function(_, range)
      require("f1.ui.compose").open(range)
    end,
  },
  review = {
    takes_any = true,
    complete = function(words)
      return require("f1.review").complete(words)
    end,
    run = function(words, range, line)
      require("f1.review").run(words, range, line)
    end,
  },
}

---@param word string?
---@return f1.Subcommand?
local function subcommand_named(word)
  local may_be_taken = M.SUBCOMMANDS[word] and not vim.list_contains(config.RESERVED, word)
  return not (may_be_taken and (known_agents.get(word or "") or sessions.named(word))) and M.SUBCOMMANDS[word] or nil
end

---@param call vim.api.keyset.create_user_command.command_args
function M.run(call)
  local words = M.split(call.args)
  if words[1] ~= "clean" and words[1] ~= "build" then
    require("f1.launch.recovery").soon()
  end
  async.run(function()
    local subcommand = subcommand_named(words[1])
    if words[1] == "review" or words[1] == "compose" then
      require("f1.ui.start").adopt(sessions.home())
    end
    if #words == 0 then
      ui.toggle()
    elseif not subcommand then
      open(words, {})
    elseif not (subcommand.opens or subcommand.takes_any) and #words > (subcommand.first and 2 or 1) then
      error(("`:F1 %s` doesn't take %s."):format(words[1], words[#words]), 0)
    else
      subcommand.run(
        vim.list_slice(words, 2),
        call.range > 0 and { call.line1, call.line2, count = call.range } or nil,
        call.args
      )
    end
  end)
end

---@param lead string the word being typed
---@param line string up to the cursor
---@return string[]
function M.complete(lead, line)
  local words = M.split(line:sub(1, #line - #lead):match("F1%s(.*)") or "")
  local subcommand, candidates = subcommand_named(words[1]), {}
  if #words == 0 then
    candidates = vim.list_extend(vim.list_extend(agent_names(), session_names()), config.SUBCOMMANDS)
  elseif subcommand and subcommand.complete then
    candidates = subcommand.complete(vim.list_slice(words, 2))
  elseif subcommand and #words == 1 then
    candidates = subcommand.first and subcommand.first() or {}
  elseif vim.list_contains(words, "--") or (subcommand and not subcommand.opens) then
    return {}
  elseif vim.startswith(lead, "cwd=") then
    return vim.tbl_map(function(dir)
      return "cwd=" .. dir:gsub(" ", "\\ ")
    end, vim.fn.getcompletion(lead:sub(#"cwd=" + 1), "dir"))
  else
    candidates = vim.list_extend(
      { "cwd=", "name=", "worktree=", "--" },
      vim.tbl_map(function(mode)
        return "mode=" .. mode
      end, require("f1.core.options").MODES)
    )
  end
  candidates = vim.fn.uniq(vim.fn.sort(candidates)) --[=[@as string[]]=]
  return vim.tbl_filter(function(candidate)
    return vim.startswith(candidate, lead)
  end, candidates)
end

return M
