local files = require("support.files")
local real = require("agents.real")

local function prompts(nvim)
  return select(2, real.text(nvim):gsub("Your first reply must be ONLY", ""))
end

local function assert_primed(nvim, before)
  nvim:wait_ready(1, real.PATIENCE_MS)
  assert.same(before, nvim:snapshot())
  real.assert_has(real.text(nvim), real.RULES, real.MAP)
  assert.same({ "idle", true }, { nvim:session().state, nvim:session().primed })
  assert.equal(1, #nvim:events("F1Ready"))
  assert.is_true(nvim:get("require('f1.session').all()[1].watch.looks ~= nil"), "F1 didn't know its input box")
end

for _, name in ipairs(real.NAMES) do
  describe("#" .. name, function()
    after_each(real.stop_all)

    -- OpenCode itself crashes in a window that is both this narrow and this short.
    for _, size in ipairs({ { 30, name == "opencode" and 30 or 12 }, { 40, 12 }, { 80, 36 }, { 200, 12 } }) do
      it(("#smart primes at %dx%d, and not before the reply"):format(unpack(size)), function()
        local nvim = real.start(name, { width = size[1], height = size[2], delay = 2 })
        -- Some draw another input box when they have true colour.
        nvim:lua("vim.o.termguicolors = ...", size[1] == 30 or size[1] == 200)
        local before = nvim:snapshot()
        nvim:cmd("F1 " .. name)
        assert_primed(nvim, before)
        local requests = real.requests(nvim)
        assert.is_true(os.time() >= math.floor(requests[#requests].time) + 2)
        assert.equal(1, prompts(nvim))
        assert.same({}, nvim:messages())
        nvim:wait("its own size", function()
          return nvim:pty_size() == ("%d %d\n"):format(size[2], size[1])
        end)
        if name ~= "gemini" then
          real.assert_has(real.text(nvim), real.BLOCK)
        end
      end)
    end

    it("#ignored primes when .f1 is git-ignored, with the graph and the user's own instructions", function()
      local own = ({ codex = "AGENTS.md", gemini = "GEMINI.md" })[name] or "CLAUDE.md"
      local nvim = real.start(name, { files = { [".gitignore"] = ".f1/\n", [own] = "# Ours\r\nAlways use tabs.\r\n" } })
      vim.uv.fs_symlink(vim.env.GRAPHIFY_BIN .. "/graphify", nvim.dir .. "/bin/graphify")
      local before = nvim:snapshot()
      nvim:cmd("F1 " .. name)
      assert_primed(nvim, before)
      real.assert_has(real.text(nvim), "Always use tabs.", "Graph Report")
    end)

    if name ~= "opencode" then
      it("#trust waits at the trust dialog, and goes on after the user's answer", function()
        local nvim = real.start(name, { stage = "untrusted" })
        local before = nvim:snapshot()
        nvim:cmd("F1 " .. name)
        nvim:wait_state("blocked", real.PATIENCE_MS)
        nvim:wait_message("waiting for your answer")
        vim.wait(3000)
        assert.equal("blocked", nvim:session().state)
        assert.matches("[Tt]rust", nvim:screen())
        assert.same({}, real.requests(nvim))
        nvim:press(name == "claude" and "<Down>" or "")
        vim.wait(300)
        nvim:press("<CR>")
        assert_primed(nvim, before)
        assert.equal(1, prompts(nvim))
      end)
    end

    it("#approval sends nothing into an approval dialog", function()
      local asks = { OPENCODE_CONFIG_CONTENT = '{"permission": {"bash": "ask"}}' }
      local nvim = real.start(name, { env = asks, delay = 0.5 })
      nvim:cmd("F1 " .. name .. (name == "claude" and " -- --permission-mode manual" or ""))
      nvim:wait_ready(1, real.PATIENCE_MS)
      real.say(nvim, "RUN: touch made.txt")
      nvim:wait_state("blocked")
      nvim:lua("require('f1').send('yes 1 after the dialog', { submit = true })")
      vim.wait(3000)
      assert.equal("blocked", nvim:session().state)
      assert.is_nil(files.read(nvim.root .. "/made.txt"))
      nvim:press("<CR>")
      nvim:wait_file("made.txt")
      real.wait_request(nvim, "yes 1 after the dialog")
      assert.matches("priming idle working blocked .*idle", table.concat(nvim:states(), " "))
    end)

    it("#resume continues the conversation, and doesn't take the old ready line for the new", function()
      local nvim = real.start(name, { delay = 2 })
      local before = nvim:snapshot()
      nvim:cmd("F1 " .. name)
      nvim:wait_ready(1, real.PATIENCE_MS)
      vim.wait(1500) -- they save a turn after showing it
      nvim:cmd("F1 stop")
      vim.wait(1500)
      nvim:cmd("F1 resume " .. name)
      nvim:wait_ready(2, real.PATIENCE_MS)
      local requests = real.requests(nvim)
      assert.is_true(os.time() >= math.floor(requests[#requests].time) + 2)
      assert.equal(2, prompts(nvim))
      assert.same(before, nvim:snapshot())
    end)

    it("#again primes again with a fresh map", function()
      local nvim = real.start(name)
      nvim:cmd("F1 " .. name)
      nvim:wait_ready(1, real.PATIENCE_MS)
      files.write(nvim.root .. "/src/new.js", "export function refundOrder() {}\n")
      local before = nvim:snapshot()
      nvim:cmd("F1 prime")
      nvim:wait_ready(2, real.PATIENCE_MS)
      real.assert_has(real.text(nvim), "refundOrder")
      assert.same(before, nvim:snapshot())
    end)

    it("#direct gives the rules and the map without a file in the project", function()
      local nvim = real.start(name)
      local before, folder = nvim:snapshot(), vim.uv.fs_stat(nvim.root).mtime
      local theirs = {
        claude = " -- --append-system-prompt 'Speak like a pirate.'",
        codex = " -- -c 'developer_instructions=Speak like a pirate.'",
      }
      files.write(nvim.dir .. "/mine/my.instructions.md", "Speak like a pirate.")
      nvim:lua("vim.env.COPILOT_CUSTOM_INSTRUCTIONS_DIRS = ...", nvim.dir .. "/mine")
      nvim:lua(
        "vim.env.OPENCODE_CONFIG_CONTENT = ...",
        vim.json.encode({ instructions = { nvim.dir .. "/mine/my.instructions.md" } })
      )
      nvim:cmd(("F1 %s mode=direct%s"):format(name, theirs[name] or ""))
      nvim:wait_ready(1, real.PATIENCE_MS)
      if name == "gemini" then
        nvim:wait_message("as its first message")
        real.assert_has(real.text(nvim), real.RULES, real.MAP)
      else
        assert.same({}, real.requests(nvim))
        real.assert_has(real.say(nvim, "first question"), real.RULES, real.MAP, "Speak like a pirate.")
        nvim:wait_screen("Mock answer")
        nvim:wait_state("idle")
        nvim:press(name == "opencode" and "/new" or "/clear")
        vim.wait(1000)
        nvim:press("<CR>")
        nvim:wait("the conversation to go", function()
          return not nvim:screen():find("Mock answer")
        end)
        local after = real.say(nvim, "second question")
        real.assert_has(after, real.RULES, real.MAP, "Speak like a pirate.")
        assert.is_nil(after:find("first question", 1, true))
      end
      assert.same(before, nvim:snapshot())
      assert.same(folder, vim.uv.fs_stat(nvim.root).mtime)
    end)

    it("#resume in direct mode gives the rules to a conversation that began without them", function()
      local nvim = real.start(name)
      nvim:cmd("F1 " .. name .. " mode=off" .. (name == "codex" and " -- --no-daemon" or ""))
      real.say(nvim, "first question")
      vim.wait(2500)
      nvim:cmd("F1 stop")
      vim.wait(1500)
      nvim:cmd("F1 resume " .. name .. " mode=direct")
      nvim:wait_ready(1, real.PATIENCE_MS)
      real.assert_has(real.say(nvim, "second question"), "first question", real.RULES, real.MAP)
    end)

    it("#tab takes text after a tab has closed, as the review's does", function()
      local nvim = real.start(name, { height = 24 })
      nvim:cmd("F1 " .. name)
      nvim:wait_ready(1, real.PATIENCE_MS)
      for turn = 1, 5 do
        real.say(nvim, "filling the screen " .. turn)
      end
      vim.wait(1000)
      nvim:cmd("tabnew")
      vim.wait(500)
      nvim:cmd("tabclose")
      vim.wait(1000)
      real.say(nvim, "after the tab")
    end)

    it("#typed leaves the user's own text alone", function()
      local nvim = real.start(name)
      files.script(nvim.dir .. "/bin/graphify", "sleep 29")
      local before = nvim:snapshot()
      nvim:cmd("F1 " .. name)
      nvim:wait("the input box", function()
        return nvim:get("(require('f1.session').all()[1].watch or {}).activity") == "idle"
      end, real.PATIENCE_MS)
      nvim:press("my own words")
      nvim:wait_message("`:F1 prime` does it")
      nvim:wait_restored(before)
      nvim:wait_screen("my own words")
      assert.same({}, real.requests(nvim))
    end)

    it("#send puts a mention and 200 KB in the box, and compose submits", function()
      local nvim = real.start(name)
      nvim:cmd("edit src/cart.js")
      nvim:cmd("1,2F1 send explain")
      nvim:wait_ready(1, real.PATIENCE_MS)
      local turns = #real.requests(nvim)
      nvim:wait_screen("Explain")
      vim.wait(1000)
      assert.equal(turns, #real.requests(nvim))

      nvim:cmd("F1 compose")
      nvim:press("i1. first step<CR>2. second step<Esc>", ":w<CR>")
      real.assert_has(real.wait_request(nvim, "1. first step\n2. second step"), "src/cart.js")
      nvim:wait_screen("Mock answer")
      nvim:wait_state("idle")

      local lines = vim.fn["repeat"]({ "a line of a long log, with \27[201~ and @someone in it" }, 4000)
      nvim:cmd("wincmd t | enew")
      nvim:lua("vim.api.nvim_buf_set_lines(0, 0, -1, false, ...)", lines)
      turns = #real.requests(nvim)
      nvim:cmd("F1 send")
      nvim:wait("the paste", function()
        return nvim:screen():find("%[.*[Pp]asted")
      end)
      vim.wait(1000)
      assert.equal(turns, #real.requests(nvim))
      local text = real.say(nvim, "what is this?")
      -- Copilot saves a paste of this size to a file, and tells the model where.
      text = name == "copilot" and files.read(assert(text:match('<pasted_content file="(.-)"'))) or text
      assert.equal(4000, select(2, text:gsub("a long log, with ␛%[201~ and \\?@someone in it", "")))
    end)
  end)
end

describe("#own instructions still reach the model:", function()
  after_each(real.stop_all)

  for _, case in ipairs({
    { "claude", { [".claude/AGENTS.md"] = "Always use tabs." } },
    { "claude", { ["../AGENTS.md"] = "Always use tabs." } },
    { "claude", { ["src/AGENTS.md"] = "Always use tabs." } },
    { "claude", { [".claude/CLAUDE.md"] = "Always use tabs.", ["src/AGENTS.md"] = "x" } },
    { "codex", { ["AGENTS.override.md"] = "Always use tabs." } },
    {
      "codex",
      { ["TEAM.md"] = "Always use tabs.", [".codex/config.toml"] = 'project_doc_fallback_filenames = ["TEAM.md"]' },
    },
    {
      "gemini",
      { ["TEAM.md"] = "Always use tabs.", [".gemini/settings.json"] = '{"context": {"fileName": "TEAM.md"}}' },
    },
  }) do
    local name, own = unpack(case)
    it(("#%s with %s"):format(name, table.concat(vim.tbl_keys(own), " and ")), function()
      local nvim = real.start(name, { files = own })
      nvim:cmd("F1 " .. name .. " mode=off -- --version") -- which writes its config
      nvim:wait_state("exited")
      local before = nvim:snapshot()
      nvim:cmd("F1 " .. name)
      assert_primed(nvim, before)
      real.assert_has(real.text(nvim), name ~= "gemini" and real.BLOCK or real.RULES)
      real.assert_has(real.say(nvim, "look at @src/cart.js now"), "Always use tabs.")
    end)
  end
end)
