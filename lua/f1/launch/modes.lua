-- What each mode does between opening the window and handing the agent to the user.
local core = require("f1.core")
local map = require("f1.core.index")
local memory = require("f1.memory")
local notify = require("f1.core.notify")
local priming = require("f1.launch.priming")
local smart = require("f1.smart")

local M = {}

---How an agent is to be started. A channel adds to it.
---@class f1.Invocation
---@field cmd string[]
---@field args string[]
---@field env table<string, string>

---@alias f1.Spawn fun(call: f1.Invocation) starts the agent, unless it has been started

---@param session f1.Session
---@param call? f1.Invocation
---@return f1.Hold
local function new_hold(session, call)
  local hold = { settings = session.settings }
  if not call then
    hold.reads = {} -- a running agent has read its files; the prompt is pointer enough
  elseif session.spec.channel == "codex" then
    local fallbacks = core.lib().codex_fallback_files(call, session.root)
    hold.reads = vim.list_extend(vim.list_slice(session.spec.reads), fallbacks)
  end
  table.insert(session.holds, hold)
  return hold
end

---@param session f1.Session
---@param hold f1.Hold
local function release(session, hold)
  session.holds = vim.tbl_filter(function(other)
    return other ~= hold
  end, session.holds)
  smart.cleanup(session.root, hold)
end

---@param session f1.Session
---@param call f1.Invocation
---@param text string
---@return f1.Invocation? call that carries `text`
---@return string? why_not
local function through_channel(session, call, text)
  if not session.spec.channel then
    return nil, "it has no channel for instructions"
  end
  local ok, result = pcall(function()
    return core.await(core.lib().open_channel(session.spec.channel, call, text, session.scratch, session.root))
  end)
  return ok and result or nil, not ok and notify.cause(result) or nil
end

---@param session f1.Session
---@return string text the rules and a fresh map
local function instructions(session)
  session:set_stage("starting", "map")
  local rules = smart.load_rules() or ""
  return core.lib().instructions(rules, map.in_time(session.root, session.settings, session.tasks).text)
end

---@param session f1.Session
---@param hold f1.Hold
---@return string? path of graphify's report
local function await_graph(session, hold)
  local done, report
  local cancel = smart.build_graph(session.root, function(_, path)
    done, report = true, path
    session.changed:fire()
  end, hold) --[[@as function]]
  if not done then
    session:set_stage("starting", "graph")
  end
  session:wait(function()
    return done or session.hurry or priming.overtaken(session)
  end)
  cancel()
  return report
end

---Points the agent at files, primes it, and takes the files away again.
---@param session f1.Session
---@param hold f1.Hold
---@param prepare fun(): boolean puts the files in place
---@param first boolean this is the launch, not `:F1 prime`
local function prime_with_files(session, hold, prepare, first)
  session:set_stage("starting", "map")
  local ok, outcome, why = pcall(function()
    if prepare() then
      return priming.exchange(session, assert(smart.compose_prompt(first and await_graph(session, hold))), first)
    end
  end)
  release(session, hold)
  if not ok then
    error(outcome, 0)
  elseif outcome then
    priming.conclude(session, outcome, why)
  end
end

---@type table<f1.Mode, fun(session: f1.Session, call: f1.Invocation, spawn: f1.Spawn)>
M.launch = {
  smart = function(session, call, spawn)
    local hold, rules = new_hold(session, call), smart.load_rules() or ""
    -- Compaction drops what the prompt made the agent read, but not what is on its channel.
    local carrying = through_channel(session, call, rules) or call
    -- An agent reads the map only when told to, so it can boot meanwhile, unless it imports it.
    hold.on_pointed = not session.spec.skips_ignored and function()
      spawn(carrying)
    end or nil
    prime_with_files(session, hold, function()
      local prepared = smart.prepare_context(session.root, session.agent, hold)
        and smart.write_rules(session.root, rules, hold)
      if prepared then
        spawn(carrying)
      end
      return prepared
    end, true)
  end,

  memory = function(session, call)
    local hold = new_hold(session, call)
    session:set_stage("starting", "map")
    memory.set_enabled(true)
    if not memory.on_launch(session.root, session.agent, hold) or session.ended then
      release(session, hold)
    end
  end,

  direct = function(session, call, spawn)
    local text = instructions(session)
    local carrying, why_not = through_channel(session, call, text)
    spawn(carrying or call)
    if carrying and session.resumes and session.spec.resumes_deaf then
      why_not = "a resumed conversation keeps its old instructions"
    end
    if not why_not then
      session:set_stage("starting", "waiting for the agent")
      priming.await_start(session)
    else
      notify.info("%s gets the rules and the map as its first message, because %s.", session.name, why_not)
      priming.conclude(session, priming.exchange_inline(session, text, true))
    end
  end,

  off = function() end,
}

---Primes a running session again, with a fresh map.
---@param session f1.Session
function M.prime(session)
  local may_write = session.mode == "smart" or session.mode == "memory"
  -- Imports are read once, at the start.
  if not may_write or session.spec.skips_ignored then
    return priming.conclude(session, priming.exchange_inline(session, instructions(session), false))
  end
  local hold = new_hold(session)
  prime_with_files(session, hold, function()
    return smart.prepare_context(session.root, nil, hold) and smart.write_rules(session.root, smart.load_rules(), hold)
  end, false)
end

return M
