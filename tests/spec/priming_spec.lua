-- Priming against scripted agents, with the faults that real ones won't show on demand.
local editor = require("support.editor")
local files = require("support.files")

local nvim, before
local REPLAY = "replay=" .. require("f1.smart").compose_prompt(false):match("Your first.*")

local function launch(faults, options)
  nvim = editor.start()
  nvim:setup(vim.tbl_extend("force", { agents = { mine = { cmd = nvim:stand_in(unpack(faults)) } } }, options or {}))
  before = nvim:snapshot()
  nvim:cmd("F1 mine")
end

local function assert_primed_once()
  nvim:wait_ready()
  assert.same(before, nvim:snapshot())
  assert.same({ nvim:get("require('f1.smart').compose_prompt(false)") }, nvim:texts("message"))
  local read = nvim:logged("read")[1].files
  assert.matches("te leo", read["./.f1/smart-rules.md"])
  assert.matches("addToCart", read["./.f1/project-map.md"])
  assert.is_true(nvim:session().primed)
end

describe("priming", function()
  after_each(editor.stop_all)

  it("goes from the command to a clean workspace, and tells each state", function()
    nvim = editor.start({ files = { ["AGENTS.md"] = "# Ours\n\nBe kind.\n" } })
    nvim:install("claude", "boxed=1", "delay=1500")
    before = nvim:snapshot()
    nvim:cmd("F1 claude")
    nvim:wait_state("priming")
    assert.matches("claude · priming %d+s", nvim:get("vim.wo.winbar"))
    assert.equal("# Ours\n\nBe kind.\n", files.read(nvim.root .. "/AGENTS.md"))
    assert.equal("smart", vim.json.decode(files.read(nvim.root .. "/.f1/memory.json")).mode)
    assert.equal("", files.git(nvim.root, "status", "--short"))

    assert_primed_once()
    assert.matches("claude · ready in %d+%.%ds", nvim:get("vim.wo.winbar"))
    assert.same({ "starting", "priming", "idle" }, nvim:states())
    local event = nvim:events("F1Ready")[1]
    assert.same({ "claude", nvim.root, true }, { event.agent, event.root, event.primed })
    assert.same({}, nvim:messages())
    -- The rules are on its channel too, so they outlive compaction.
    local args = nvim:logged("start")[1].args
    assert.equal("--append-system-prompt-file", args[#args - 1])
    assert.matches("te leo", files.read(args[#args]))
  end)

  for _, fault in ipairs({ "delay=1", "drop=2500", "deaf=3000", "hoard=2500", "keys=1", REPLAY }) do
    it("reaches an unknown agent exactly once with " .. fault, function()
      launch({ fault })
      assert_primed_once()
      assert.matches("mine · ready in", nvim:get("vim.wo.winbar"))
    end)
  end

  for _, hide in ipairs({ "", "F1" }) do
    it("finds a reply that a short window has no room for" .. (hide == "" and "" or ", also while hidden"), function()
      nvim = editor.start({ setup = { window = { side = "bottom", size = 13 } } })
      nvim:install("claude", "boxed=1", "reply=I am ready for work" .. ("\n  a footer"):rep(9))
      before = nvim:snapshot()
      nvim:cmd("F1 claude")
      nvim:cmd(hide)
      assert_primed_once()
      nvim:cmd(hide)
      nvim:wait("12 rows", function()
        return #nvim:lines() == 12
      end)
      assert.equal(2, nvim:get("#vim.api.nvim_list_wins()"))
    end)
  end

  it("reaches a known agent that has changed its looks", function()
    nvim = editor.start()
    nvim:install("copilot")
    before = nvim:snapshot()
    nvim:cmd("F1 copilot")
    assert_primed_once()
  end)

  it("reaches an agent that reads whole lines", function()
    nvim = editor.start()
    files.script(
      nvim.dir .. "/bin/repl",
      'while printf "repl> "; read -r line; do echo; echo I am ready for work; done'
    )
    nvim:setup({ agents = { repl = { cmd = { "repl" } } } })
    nvim:cmd("F1 repl")
    nvim:wait_ready()
    assert.equal(1, select(2, nvim:screen():gsub("Before we start", "")))
  end)

  it("sends nothing into a dialog, stops the clock, and goes on after the answer", function()
    launch({ "dialog=Trust this folder?\n❯ 1. Yes\n  2. No" }, { timeout = 3 })
    nvim:wait_message("mine is waiting for your answer")
    local since = vim.uv.now()
    nvim:wait("more than the time limit to pass", function()
      return vim.uv.now() - since > 3200 or nvim:session().state ~= "blocked"
    end)
    assert.same({ "blocked", {}, {} }, { nvim:session().state, nvim:logged("paste"), nvim:logged("key") })
    nvim:press("F")
    assert_primed_once()
  end)

  it("gives no Enter to a dialog that it can't recognise", function()
    launch({ "dialog=Zorble the frobnitz" })
    nvim:wait_state("blocked")
    assert.same({}, nvim:logged("key"))
    nvim:press("F")
    assert_primed_once()
  end)

  for _, looks in ipairs({ "boxed=1", "plain=1" }) do
    it("leaves the user's own text alone, and primes after their turn, with " .. looks, function()
      nvim = editor.start()
      nvim:install("claude", looks)
      files.script(nvim.dir .. "/bin/graphify", "sleep 29")
      before = nvim:snapshot()
      nvim:cmd("F1 claude")
      nvim:wait_screen("stand-in")
      nvim:press("my question")
      nvim:wait_state("idle")
      nvim:cmd("F1 prime")
      nvim:wait_message("its input box holds unsent text")
      assert.same({}, nvim:logged("paste"))
      -- Its instruction file may have pointed at them, so the files stay for that first turn.
      assert.matches("addToCart", files.read(nvim.root .. "/.f1/project-map.md"))
      nvim:press("<CR>")
      nvim:wait_ready()
      assert.equal("my question", nvim:texts("message")[1])
      assert.equal(2, #nvim:texts("message"))
      assert.matches("addToCart", nvim:logged("read")[2].files["./.f1/project-map.md"])
      assert.same(before, nvim:snapshot())
    end)
  end

  it("works while the window is hidden, resized, or in another tab", function()
    for _, command in ipairs({ "F1", "vertical resize 31", "tabnew" }) do
      launch({ "delay=300" })
      nvim:cmd(command)
      assert_primed_once()
    end
  end)

  it("says so when the turn ends without the ready line, whatever is replayed above", function()
    nvim = editor.start()
    nvim:install("claude", "boxed=1", REPLAY, "reply=What shall I do")
    before = nvim:snapshot()
    nvim:cmd("F1 claude")
    nvim:wait_message("claude didn't confirm")
    assert.same(before, nvim:snapshot())
    assert.same({ false, {} }, { nvim:session().primed, nvim:events("F1Ready") })
  end)

  it("waits for the screen when the end of a long turn is announced before it", function()
    nvim = editor.start()
    nvim:install("claude", "boxed=1", "delay=1000", "lag=200")
    before = nvim:snapshot()
    nvim:cmd("F1 claude")
    assert_primed_once()
  end)

  it("says so when the time is up", function()
    launch({ "delay=60000" }, { timeout = 3 })
    nvim:wait_message("mine didn't confirm")
    assert.same(before, nvim:snapshot())
  end)

  it("runs no fast timer once the session is idle", function()
    launch({})
    nvim:wait_ready()
    nvim:wait("the fast timers to stop", function()
      return nvim:lua([[
        local fastest = math.huge
        vim.uv.walk(function(handle)
          if handle:get_type() == "timer" and handle:is_active() then
            fastest = math.min(fastest, handle:get_repeat())
          end
        end)
        return fastest >= 250
      ]])
    end)
  end)
end)

describe("the mode", function()
  after_each(editor.stop_all)

  it("memory sends no prompt, and keeps its files until the agent exits", function()
    launch({}, { mode = "memory" })
    nvim:wait_state("idle")
    assert.matches("addToCart", files.read(nvim.root .. "/.f1/project-map.md"))
    assert.equal("", files.read(nvim.root .. "/.f1/smart-rules.md"))
    assert.matches("F1%-MEMORY:START", files.read(nvim.root .. "/AGENTS.md"))
    assert.is_nil(files.read(nvim.root .. "/CLAUDE.md"))
    assert.same({}, nvim:logged("paste"))
    nvim:press("<C-d>")
    nvim:wait_state("exited")
    assert.same(before, nvim:snapshot())
  end)

  it("off is a plain terminal, with no scan", function()
    launch({}, { mode = "off" })
    nvim:wait_state("idle")
    assert.same({ before, {} }, { nvim:snapshot(), nvim:logged("paste") })
    assert.is_nil(vim.uv.fs_stat(nvim.home .. "/.cache/nvim/f1"))
  end)

  it("direct uses the channel, from an owner-only file that goes with the agent", function()
    nvim = editor.start()
    nvim:install("claude", "boxed=1")
    local folder = vim.uv.fs_stat(nvim.root).mtime
    nvim:cmd("F1 claude mode=direct -- --append-system-prompt 'Be brief.' --model x")
    nvim:wait_ready()
    local args = nvim:logged("start")[1].args
    local file = args[#args - 2]
    assert.same({ "--append-system-prompt-file", file, "--model", "x" }, vim.list_slice(args, #args - 3))
    assert.matches("^Be brief.\n\n# Working rules.*addToCart", files.read(file))
    assert.equal("rw-------", vim.fn.getfperm(file))
    assert.same({ folder, {} }, { vim.uv.fs_stat(nvim.root).mtime, nvim:logged("paste") })
    nvim:cmd("F1 stop")
    assert.is_nil(files.read(file))
  end)

  it("direct pastes the rules and the map to an agent with no channel, and says so", function()
    launch({}, { mode = "direct" })
    local folder = vim.uv.fs_stat(nvim.root).mtime
    nvim:wait_ready()
    nvim:wait_message("as its first message, because it has no channel")
    assert.matches("te leo.*addToCart", nvim:texts("message")[1])
    assert.same({ before, folder }, { nvim:snapshot(), vim.uv.fs_stat(nvim.root).mtime })
  end)
end)
