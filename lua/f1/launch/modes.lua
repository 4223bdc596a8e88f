-- What each mode does between opening the window and handing the agent to the user.
local async = require("f1.core.async")
local core = require("f1.core")
local files = require("f1.launch.files")
local instructions = require("f1.launch.instructions")
local invocation = require("f1.agents.common.invocation")
local notify = require("f1.core.notify")
local priming = require("f1.launch.priming")
local project = require("f1.core.project")

local M = {}

---@param launch f1.Launch
---@return f1.Hold
local function new_hold(launch)
  local session, agent = launch.session, launch.session.agent
  ---@type f1.Hold
  local hold = { root = launch.call.dir, settings = session.settings, reads_limit = agent.reads_limit }
  if session.backend then
    hold.reads = {} -- a running agent has read its instruction files, so the prompt is its only pointer
  elseif agent.reads_too then
    hold.reads = vim.list_extend(vim.list_slice(agent.reads), agent.reads_too(launch.call))
  end
  table.insert(launch.holds, hold)
  return hold
end

---@param launch f1.Launch
---@param hold f1.Hold?
local function release(launch, hold)
  launch.holds = vim.tbl_filter(function(other)
    return other ~= hold
  end, launch.holds)
  if hold then
    if #launch.holds == 0 and launch.before_release then
      launch.before_release()
    end
    files.cleanup(hold)
  end
end

---Waits out the user's own first turn. Hooks bring the instructions with it; without them the
---agent is primed afterwards. The files stay meanwhile, since the block may have pointed at them.
---@param launch f1.Launch
---@param hold? f1.Hold
local function follow_first_turn(launch, hold)
  local session, machine = launch.session, launch.session.machine
  async.run(function()
    local is_over = session:wait(function()
      return machine.had_turn and session.state == "idle" and not machine:draft() and #session.queue == 0
    end)
    release(launch, hold)
    if is_over and launch.owed then
      M.prime(launch)
    elseif is_over and not session.primed then
      session:set_primed()
    end
  end)
end

---@param launch f1.Launch
---@param outcome f1.Outcome
---@param why? string
---@param hold? f1.Hold
local function conclude(launch, outcome, why, hold)
  if outcome == "overtaken" then
    launch.session:set_stage(nil)
    return follow_first_turn(launch, hold)
  end
  launch.owed = launch.owed and outcome == "skipped"
  release(launch, hold)
  priming.conclude(launch.session, outcome, why)
end

---Primes with a message that holds the instructions themselves.
---@param launch f1.Launch
---@param text fun(launch: f1.Launch): string is asked for them once the agent takes input
---@param first boolean
local function prime_inline(launch, text, first)
  local outcome, why = priming.await_turn(launch, first)
  if not outcome then
    outcome, why = priming.exchange_inline(launch, text(launch), first)
  end
  conclude(launch, outcome, why)
end

---Whether the agent's model would get these texts whole, by reading F1's files.
---@param launch f1.Launch
---@param ... string
---@return boolean
local function can_read(launch, ...)
  local agent = launch.session.agent
  return not agent.skips_ignored
    and vim.iter({ ... }):all(function(text)
      return #text <= (agent.tool_limit or math.huge)
    end)
end

---@param launch f1.Launch
---@return boolean moves its arguments make it work in another folder, where the prompt's paths lead nowhere
local function works_elsewhere(launch)
  return invocation.has(launch.call, (launch.session.agent.flags or {}).elsewhere)
end

---@param launch f1.Launch
---@param hold f1.Hold
---@return string? path of graphify's report
local function await_graph(launch, hold)
  local session, done, report = launch.session, false, nil
  if not instructions.may_have_graph(launch) then
    return nil
  end
  local cancel = files.start_graph(hold, function(path)
    done, report = true, path
    session.changed:fire()
  end)
  if not done then
    session:set_stage("starting", "graph")
  end
  session:wait(function()
    return done or launch.hurry or priming.overtaken(session)
  end)
  cancel()
  return report
end

---Primes an agent that has been given its files, and takes them away again.
---@param launch f1.Launch
---@param hold f1.Hold
---@param readable boolean the agent can read them whole
---@param first boolean this is the launch, not `:F1 prime`
local function prime_with_files(launch, hold, readable, first)
  local report = first and await_graph(launch, hold) or nil
  local outcome, why = priming.await_turn(launch, first)
  if outcome then
    return conclude(launch, outcome, why, hold)
  end
  launch.attach = not readable and launch.owed and not instructions.link_problem(launch)
  if readable or launch.attach or not (launch.owed or report) then
    outcome, why = priming.exchange(launch, core.lib().compose_prompt(report), first)
  else
    local graph = report and table.concat(vim.fn.readfile(hold.root .. "/" .. report), "\n") or ""
    outcome, why = priming.exchange_inline(launch, instructions.missing(launch) .. "\n" .. graph, first)
  end
  if outcome == "confirmed" and launch.attach and launch.owed then
    outcome, why = priming.exchange_inline(launch, instructions.missing(launch), false) -- no hook took it
  end
  conclude(launch, outcome, why, hold)
end

---@param launch f1.Launch
---@param spawn function
local function direct(launch, spawn)
  local session, agent = launch.session, launch.session.agent
  session:set_stage("starting", "map")
  -- Where hooks can bring the map later, the agent needn't wait for a large one.
  local has_room = agent.channel and not (launch.resumes and agent.channel_skips_resumed)
  local waits = has_room and (launch.no_link or not project.is_large(launch.call.root))
  local no_channel =
    instructions.put_on_channel(launch, files.load_rules() or "", waits and instructions.map(launch) or nil)
  spawn()
  if not priming.await_start(session) then
    return
  end
  local no_link = launch.owed and instructions.link_problem(launch)
  if not no_link then
    priming.conclude(session, "confirmed")
    return launch.owed and follow_first_turn(launch) or nil
  end
  local cause = agent.link and no_link or no_channel
  notify.info("%s gets the rules and the map as its first message, because %s.", session.record.name, cause)
  prime_inline(launch, instructions.missing, true)
end

---@param launch f1.Launch
---@param spawn function
local function smart(launch, spawn)
  local session, agent = launch.session, launch.session.agent
  -- A prompt would interrupt a task or an old conversation.
  local is_busy = (launch.resumes or launch.has_task) and not launch.no_link
  if is_busy or works_elsewhere(launch) or (agent.tool_limit == 0 and agent.channel) then
    return direct(launch, spawn)
  end
  session:set_stage("starting", "map")
  local hold, rules = new_hold(launch), files.load_rules() or ""
  local prepared, obstacle = files.prepare(hold, session.record.agent)
  if obstacle == "git" then
    release(launch, hold)
    return direct(launch, spawn)
  elseif not prepared then
    return release(launch, hold)
  end
  -- Compaction drops what the prompt made the agent read, but not what is on its channel.
  instructions.put_on_channel(launch, rules)
  -- An agent reads the map only when told to, so it can boot meanwhile, unless it imports it.
  local imports = prepared.pointed and agent.skips_ignored
  if not imports and not launch.has_task then
    spawn()
  end
  local map = files.write(hold, "rules", rules) and instructions.map(launch)
  if not (map and files.write(hold, "map", map)) then
    return release(launch, hold)
  elseif imports then
    launch.lasting, launch.owed = { rules = true, map = true }, false
  end
  spawn()
  prime_with_files(launch, hold, can_read(launch, rules, map), true)
end

---@param launch f1.Launch
---@param spawn function
local function memory(launch, spawn)
  local session, hold = launch.session, new_hold(launch)
  session:set_stage("starting", "map")
  if session.agent.tool_limit == 0 then
    instructions.put_on_channel(launch, "", instructions.map(launch))
  elseif vim.deep_equal(session.agent.reads, {}) then
    hold.reads = { "AGENTS.md" } -- This mode is the user asking for a block.
  end
  local prepared = files.prepare(hold, session.record.agent)
  if project.is_large(launch.call.root) and not (launch.has_task or session.agent.skips_ignored) then
    spawn()
  end
  if not (prepared and files.write(hold, "map", instructions.map(launch))) or session.ended then
    release(launch, hold)
  end
end

---@type table<f1.Mode, fun(launch: f1.Launch, spawn: function)> `spawn` starts the agent, unless it has been started
M.launch = { smart = smart, memory = memory, direct = direct, off = function() end }

---@param launch f1.Launch
local function prime_again(launch)
  local session, agent = launch.session, launch.session.agent
  session:set_stage("starting", "map")
  local rules, map = files.load_rules() or "", instructions.map(launch)
  local may_write = session.record.mode == "smart" or session.record.mode == "memory"
  local text = core.lib().instructions(rules, map)
  if agent.channel_file and launch.lasting.map then
    session:write_file(agent.channel_file, text)
    return priming.conclude(session, "confirmed")
  elseif may_write and can_read(launch, rules, map) and not works_elsewhere(launch) then
    local hold = new_hold(launch)
    if files.prepare(hold) and files.write(hold, "rules", rules) and files.write(hold, "map", map) then
      return prime_with_files(launch, hold, true, false)
    end
    release(launch, hold)
  end
  prime_inline(launch, function()
    return text
  end, false)
end

---Primes a running session again with a fresh map, after whatever F1 is typing now.
---@param launch f1.Launch
function M.prime(launch)
  local session = launch.session
  session:enqueue(function()
    local ok, err = pcall(prime_again, launch)
    if session.stage then
      session:set_stage(nil)
    end
    if not ok and not session.ended then
      error(err, 0)
    end
  end)
end

return M
