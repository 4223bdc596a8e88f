local editor = require("support.editor")
local files = require("support.files")
local reporter = require("support.reporter")

local nvim

local function start(command, options, ...)
  nvim = editor.start(vim.tbl_deep_extend("force", { setup = { mode = "off", persist = true } }, options or {}))
  reporter.install(nvim, ...)
  if command then
    nvim:cmd(command)
    nvim:wait_state("idle")
  end
end

-- It has no `persist`: what is running is shown whatever the option says now.
local function another()
  nvim = editor.start({ beside = nvim })
  return nvim
end

local function agent_runs()
  return files.is_running(nvim:logged("start")[1].pid)
end

local function wait_gone()
  nvim:wait("the agent, its server and its folder to go", function()
    local servers = vim.system({ "ps", "-ww", "-eo", "args" }):wait().stdout
    return not agent_runs()
      and not servers:find(nvim.home, 1, true)
      and vim.fn.glob(nvim.home .. "/.local/state/nvim/f1/running/*") == ""
  end)
end

-- An agent that prints what the test writes to `out`, and keeps all that it is sent in `in`.
local function start_raw(first)
  start()
  files.write(nvim.dir .. "/out", first .. "done")
  files.script(
    nvim.dir .. "/bin/claude",
    ("stty raw -echo; tail -n+1 -f %s/out & exec cat > %s/in"):format(nvim.dir, nvim.dir)
  )
  nvim:cmd("F1 claude")
  nvim:wait_screen("done")
end

local function wait_input(expected)
  pcall(nvim.wait, nvim, "the input", function()
    return files.read(nvim.dir .. "/in") == expected
  end, 10000)
  assert.equal(expected, files.read(nvim.dir .. "/in"))
end

describe("with persist, an agent", function()
  after_each(editor.stop_all)

  for ending, signal in vim.spairs({ [":qa"] = false, ["kill -9"] = "sigkill", ["a hang-up"] = "sighup" }) do
    it("works on after " .. ending .. ", and a later Neovim says that it has finished", function()
      start("F1 claude", nil, "delay=1500")
      nvim:press("work<CR>")
      nvim:wait_state("working")
      nvim[signal and "kill" or "quit"](nvim, signal)
      nvim:wait_logged("read")
      another():press("<F1>")
      nvim:wait_screen("only a stand-in")
      nvim:wait_message("claude finished while you were away")
      assert.same({ "idle", "t" }, { nvim:session().state, nvim:mode() })
      nvim:lua("require('f1').send('two\\nlines', { submit = true })")
      assert.equal("two\nlines", nvim:wait_logged("message", 2).text)
      assert.equal(1, #nvim:logged("start"))
      nvim:cmd("F1 stop")
      wait_gone()
    end)
  end

  it("that has asked something meanwhile is blocked, and says so", function()
    start("F1 claude", nil, "delay=1000")
    nvim:press("ASK<CR>")
    nvim:wait_state("working")
    nvim:quit()
    nvim:wait_logged("read")
    another():cmd("F1 claude")
    nvim:wait_state("blocked")
    nvim:wait_message("claude is waiting for your answer")
  end)

  it("that has exited meanwhile leaves nothing behind, and can be resumed", function()
    start("F1 claude mode=memory name=fix")
    nvim:quit()
    reporter.turn(nvim, "c-1", "Fix the cart")
    vim.uv.kill(nvim:logged("start")[1].pid, "sigkill")
    assert(vim.wait(30000, function()
      return not vim.uv.fs_stat(nvim:records()[1].kept .. "/command")
    end, 20))
    assert.equal("", files.git(nvim.root, "status", "--porcelain", "--ignored"))
    another():cmd("F1 sessions")
    nvim:wait_message("fix exited while you were away. `:F1 resume fix` continues it")
    wait_gone()
    nvim:cmd("F1 resume fix")
    assert.is_true(vim.list_contains(nvim:wait_logged("start", 2).args, "c-1"))
  end)

  it("keeps F1's files through a crash and another Neovim's cleanup, and no longer than it runs", function()
    start()
    local before = nvim:snapshot()
    nvim:cmd("F1 claude mode=memory")
    nvim:wait_state("idle")
    nvim:wait_file(".f1/project-map.md")
    nvim:wait("the keeper's lease", function()
      return vim.uv.fs_stat(nvim:records()[1].kept .. "/held")
    end)
    nvim:kill()
    another():cmd("F1 clean")
    nvim:wait_message("There is nothing to clean")
    assert.is_truthy(files.read(nvim.root .. "/.f1/project-map.md"))
    nvim:cmd("F1 stop")
    nvim:wait_restored(before)
  end)

  it("that was never primed is primed by the next Neovim, which cleans up", function()
    start()
    local before = nvim:snapshot()
    nvim:setup({ persist = true, agents = { mine = { cmd = nvim:stand_in("dialog=Trust? [y/n]") } } })
    nvim:cmd("F1 mine")
    nvim:wait_state("blocked")
    nvim:quit()
    another():cmd("F1 mine")
    nvim:wait_state("blocked")
    nvim:press("F")
    nvim:wait_ready()
    assert.matches("addToCart", nvim:logged("read")[1].files["./.f1/project-map.md"])
    assert.same(before, nvim:snapshot())
  end)

  it("has its link again in a later Neovim, and its hooks give up while there is none", function()
    start("F1 claude mode=direct")
    nvim:kill()
    assert.equal("", reporter.run(nvim, "UserPromptSubmit", { session_id = "c-1", prompt = "Fix the cart" }))
    files.write(nvim.root .. "/src/pay.js", "meanwhile\n")
    reporter.run(nvim, "Stop", { session_id = "c-1" })
    another():cmd("F1")
    nvim:wait_message("claude finished while you were away")
    assert.same({ "c-1", "Fix the cart" }, { nvim:records()[1].conversation, nvim:records()[1].request })
    nvim:wait("a brief", function()
      return reporter
        .run(nvim, "UserPromptSubmit", { session_id = "c-1", prompt = "Fix `addToCart`" })
        :find("src/cart.js")
    end)
    nvim:cmd("F1 review")
    nvim:wait("the unreviewed change", function()
      return nvim:get("vim.fn.bufname((vim.fn.getqflist()[1] or { bufnr = -1 }).bufnr)"):find("pay.js")
    end)
  end)

  it("is listed from anywhere, moves to the Neovim that names it, and ends by name", function()
    start("F1 claude name=fix")
    local first = nvim
    another():cmd("cd " .. files.project(nvim.dir .. "/other") .. " | checkhealth f1")
    nvim:wait("the report", function()
      return table.concat(nvim:lines(), "\n"):find("fix in .*/project runs in tmux, and another Neovim shows it")
    end)
    nvim:cmd("F1 fix")
    nvim:wait_state("idle")
    first:wait_message("fix goes on outside this Neovim")
    first:wait("its window to close", function()
      return #first:sessions() == 0
    end)
    nvim:cmd("%bwipeout!")
    assert.same({ {}, true }, { nvim:sessions(), agent_runs() })
    nvim:cmd("F1 stop fix")
    wait_gone()
  end)

  it("has the environment that it would have without tmux, and none of it is in tmux's arguments", function()
    local env = { TMUX = "/nowhere,1,0", TERM_PROGRAM = "mine", TOKEN = "s3cret" }
    start(nil, { env = env, setup = { agents = { claude = { env = { KEY = "s3cret" } } } } })
    files.write(nvim.home .. "/.tmux.conf", "run-shell 'touch ~/read'\n")
    nvim:cmd([[F1 claude -- "s3cret task;" ; '#{pid}']])
    assert.same({ "s3cret task;", ";", "#{pid}" }, vim.list_slice(nvim:wait_logged("start").args, 3))
    local seen = reporter.environment(nvim)
    assert.same(
      { "xterm-256color", "mine", "s3cret", "s3cret" },
      { seen.TERM, seen.TERM_PROGRAM, seen.TOKEN, seen.KEY }
    )
    assert.same({}, { seen.TMUX, seen.TMUX_PANE, files.read(nvim.home .. "/read") })
    local rows = vim.tbl_filter(function(row)
      return row:find(nvim.home, 1, true)
    end, vim.split(vim.system({ "ps", "-ww", "-eo", "args" }):wait().stdout, "\n"))
    assert.matches("tmux", table.concat(rows))
    assert.is_nil(table.concat(rows):find("s3cret"))
  end)

  it("takes the place of the window that a session file brings back", function()
    start("edit src/cart.js | F1 claude")
    nvim:cmd("mksession " .. nvim.dir .. "/Session.vim")
    nvim:quit()
    another():cmd("source " .. nvim.dir .. "/Session.vim")
    assert.same({}, nvim:sessions())
    nvim:press("<F1>")
    nvim:wait_state("idle")
    assert.same({ 2, "t", {} }, { nvim:get("vim.fn.winnr('$')"), nvim:mode(), nvim:messages() })
  end)

  it("comes back with its scrollback, and gf works there", function()
    start_raw("src/pay.js:4\r\n" .. table.concat(vim.fn.range(1, 300), "\r\n") .. "\r\n")
    local before = nvim:screen()
    nvim:quit()
    another():cmd("F1")
    nvim:wait_screen("done")
    assert.equal(before, nvim:screen())
    nvim:press("<C-\\><C-n>", "gg", "gf")
    assert.same({ "pay.js", 4 }, nvim:get("{ vim.fn.expand('%:t'), vim.fn.line('.') }"))
  end)

  it("gets Shift-Enter, Esc, the prefix key, a paste and the mouse as it asked, in a later Neovim too", function()
    start_raw("\27[?1049h\27[>1u\27[?2004h\27[?1000h\27[?1006h\27[?u\27[5n")
    local expected = "\27[?1u\27[0n"
    wait_input(expected)
    for round = 1, 2 do
      nvim:press("<S-CR>", "<Esc>", "<C-b>", "é")
      nvim:lua("vim.api.nvim_paste('a\\nb', false, -1)")
      wait_input(expected .. "\27[13;2u\27[27;1u\27[98;5ué\27[200~a\nb\27[201~")
      nvim:cmd("redraw")
      local row, column = unpack(nvim:get("vim.fn.win_screenpos(0)"))
      nvim:lua("vim.api.nvim_input_mouse('left', 'press', '', 0, ...)", row + 2, column + 4)
      expected = expected .. "\27[13;2u\27[27;1u\27[98;5ué\27[200~a\nb\27[201~\27[<0;6;3M"
      wait_input(expected)
      if round == 1 then
        nvim:quit()
        another():cmd("F1")
        nvim:wait_screen("done")
      end
    end
  end)

  it("is there once, and within reach, wherever in its launch Neovim is killed", function()
    math.randomseed(tonumber(vim.env.F1_SEED or "") or 15)
    start()
    local before = nvim:snapshot()
    local function running()
      return #vim.tbl_filter(function(entry)
        return files.is_running(entry.pid)
      end, nvim:logged("start"))
    end
    for _ = 1, tonumber(vim.env.F1_KILL_ROUNDS or "") or 6 do
      nvim:setup({ persist = true })
      vim.rpcnotify(nvim.job, "nvim_command", "F1 claude mode=memory")
      vim.uv.sleep(math.random(0, 300))
      nvim:kill()
      another():cmd("F1 claude mode=memory")
      nvim:wait_state("idle")
      nvim:wait("one agent", function()
        return running() == 1
      end)
      nvim:cmd("F1 stop")
      nvim:wait("no agent", function()
        return running() == 0
      end)
      nvim:wait_restored(before)
    end
  end)

  for problem, script in vim.spairs({ ["is not on PATH"] = false, ["failed (no luck)"] = "echo no luck >&2; exit 1" }) do
    it("starts all the same when tmux " .. problem, function()
      start()
      os.remove(nvim.dir .. "/bin/tmux")
      if script then
        files.script(nvim.dir .. "/bin/tmux", script)
      end
      nvim:lua("vim.env.PATH = ...", nvim.dir .. "/bin")
      nvim:cmd("F1 claude")
      nvim:wait_state("idle")
      nvim:cmd("F1 new claude")
      nvim:wait_logged("start", 2)
      assert.same(
        { "F1: Agents will end with Neovim, in spite of `persist`, because tmux " .. problem .. "." },
        nvim:messages()
      )
      nvim:quit()
      wait_gone()
    end)
  end
end)

editor.again_in_tmux("tests/spec/terminal_spec.lua", { "ends an agent", "ends it too" })
for _, name in ipairs({ "priming", "link", "send" }) do
  editor.again_in_tmux(("tests/spec/%s_spec.lua"):format(name))
end
