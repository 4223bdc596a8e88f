-- Times everything that users call, in a child Neovim with a scripted agent.
-- Usage: nvim -l scripts/bench/editor.lua [REPOSITORY...]
-- A small project and one of 100,000 files are made; each repository is cloned and left as it is.
-- QUICK=1 leaves out the large project and the long runs, and SHORT=1 only the latter.
local report = dofile("scripts/bench/report.lua")
local editor = require("support.editor")
local files = require("support.files")

local RUNS, LAUNCHES, STREAM_SECONDS, IDLE_SECONDS = 5, 200, 60, 10
local ON_SCREEN, STARTED = "vim.fn.bufwinid(session.buf) > 0", "vim.bo[session.buf].buftype == 'terminal'"
local SENT = "#require('f1.session').all()[1].queue == 0"
local scratch, run = vim.fn.tempname(), report.run

local function start(options)
  local nvim = report.add_probe(editor.start(options))
  nvim:install("claude", "boxed=1", "delay=1")
  return nvim
end

local function time(nvim, command, ...)
  return nvim:get("probe.time(...)", command, { ... })
end

-- One session's worth of every call. `note(name, result)` takes each figure.
local function use(nvim, note)
  local function launch(command, name, done)
    local result = time(nvim, command, ON_SCREEN, STARTED, done)
    for index, moment in ipairs({ "window on screen", "agent started", "ready" }) do
      note(("%s: %s"):format(name, moment), { times = { result.times[index] }, stall = result.stall })
    end
  end
  launch("F1 claude", "first `:F1 claude`", "session.primed")
  note("toggle", time(nvim, "execute 'F1' | F1", "true"))

  local tracked = vim.split(files.git(nvim.root, "ls-files"), "\n", { trimempty = true })
  nvim:cmd("F1")
  nvim:cmd("edit " .. vim.fn.fnameescape(tracked[#tracked]))
  note("`send`, until it shows", time(nvim, "F1 send", SENT))
  note("`send` of 200 KB", time(nvim, [[lua require("f1").send(("123456789\n"):rep(20000))]], SENT))
  local complete = "#require('f1.ui.compose.completion').complete(0, '%s').words > 0"
  note("`compose`, until it can complete", time(nvim, "F1 compose", complete:format("")))
  note("completing `@e`", time(nvim, "lua assert(" .. complete:format("@e") .. ")", "true"))
  nvim:cmd("quit")
  note("`map`", time(nvim, "F1 map", "vim.fn.bufname() == 'f1://map'"))
  nvim:cmd("quit")

  for index = 1, math.min(20, #tracked) do
    vim.fn.writefile({ "edited" }, nvim.root .. "/" .. tracked[#tracked + 1 - index], "a")
  end
  note("`review` of 20 files", time(nvim, "F1 review", "vim.wo.diff"))
  nvim:cmd("tabclose")
  files.git(nvim.root, "checkout", "-q", ".")
  nvim:cmd("F1 stop")

  for _, mode in ipairs({ "smart", "direct", "off", "memory" }) do
    -- In a large project `direct` mode leaves the map to a hook.
    nvim:install("claude", "boxed=1", "delay=1", mode == "direct" and "hooks=1" or nil)
    launch(
      "F1 claude mode=" .. mode,
      ("`%s`"):format(mode),
      mode == "smart" and "session.primed" or "session.state == 'idle'"
    )
    if mode ~= "memory" then
      nvim:cmd("F1 stop")
    end
  end
  note("cleanup", time(nvim, "F1 stop", "not vim.uv.fs_stat(vim.fn.getcwd() .. '/.f1')"))

  time(nvim, "F1 claude mode=memory", "session.state == 'idle'")
  local before = vim.uv.hrtime()
  vim.rpcnotify(nvim.job, "nvim_command", "qa!")
  vim.wait(10000, function()
    return nvim.exited
  end, 1)
  note("quitting with an agent running", { times = { (vim.uv.hrtime() - before) / 1e6 }, stall = 0 })
end

local function calls(project, note)
  local first
  for _ = 1, RUNS do
    local nvim = start({ root = project.root, beside = first })
    first = first or nvim
    use(nvim, note)
  end
  editor.stop_all()
end

local function start_up()
  local times, log = {}, scratch .. "/startup.log"
  for index = 1, 21 do
    vim.fn.delete(log)
    run(vim.v.progpath, "--clean", "--headless", "--cmd", "set rtp^=" .. editor.PLUGIN, "--startuptime", log, "+q")
    times[index] = tonumber(files.read(log):match("(%S+)%s+%S+: sourcing [^\n]*plugin/f1.lua"))
  end
  report.row("start-up", report.number(report.median(times)) .. " ms")
end

local function streaming()
  local nvim = start()
  local line = "● A line of an agent's answer, of about the length that they have."
  files.script(nvim.dir .. "/bin/claude", ('while :; do yes "%s" | head -n 10; sleep 0.01; done'):format(line))
  local function measure(command)
    nvim:cmd(command)
    vim.wait(1000)
    local cpu = nvim:get("probe.cpu_ms(), probe.stall()")
    vim.wait(STREAM_SECONDS * 1000)
    local share = (nvim:get("probe.cpu_ms()") - cpu) / STREAM_SECONDS / 10
    return ("%.0f%% of a core, longest hold %s ms"):format(share, report.number(nvim:get("probe.stall()")))
  end
  report.row("an agent streams for a minute", measure("F1 claude mode=off"))
  nvim:cmd("F1 stop")
  report.row("the same in a plain `:terminal`", measure("vertical terminal claude"))
  editor.stop_all()
end

local function idling()
  local nvim = start()
  nvim:cmd("edit src/cart.js")
  for _ = 1, 10 do
    time(nvim, "F1 new claude", "session.primed")
  end
  vim.wait(1000)
  local cpu = nvim:get("probe.cpu_ms()")
  vim.wait(IDLE_SECONDS * 1000)
  report.row("10 idle sessions", ("%.2f%% of a core"):format((nvim:get("probe.cpu_ms()") - cpu) / IDLE_SECONDS / 10))
  editor.stop_all()
end

local function memory()
  local nvim, sizes = start(), {}
  for launch = 1, LAUNCHES do
    time(nvim, "F1 claude", "session.primed")
    nvim:cmd("F1 stop")
    nvim:lua("events = {}")
    if launch % 50 == 0 then
      -- Neovim frees a job's callbacks once it has been idle for 'updatetime'.
      vim.wait(nvim:get("vim.o.updatetime") + 500)
      table.insert(sizes, ("%.1f"):format(nvim:get("probe.memory_mb()")))
    end
  end
  report.row("memory after 50, 100, 150 and 200 launches", table.concat(sizes, ", ") .. " MB")
  editor.stop_all()
end

report.compare(report.projects(scratch), calls)

report.header("", "")
start_up()
if not (vim.env.QUICK or vim.env.SHORT) then
  streaming()
  idling()
  memory()
end
