local files = require("support.files")
local real = require("agents.real")

local function prompts(nvim)
  return select(2, real.text(nvim):gsub("Your first reply must be ONLY", ""))
end

-- aider is given no prompt, so its model hears nothing before the first message.
local function assert_primed(nvim, before)
  real.wait_ready(nvim)
  assert.same(before, nvim:snapshot())
  local is_aider = nvim:session().agent == "aider"
  real.assert_has(is_aider and real.turn(nvim, "a question") or real.text(nvim), real.RULES, real.MAP)
  assert.same({ "idle", true, 1 }, { nvim:session().state, nvim:session().primed, #nvim:events("F1Ready") })
  assert.equal(is_aider and 0 or 1, prompts(nvim))
  assert.is_true(is_aider or real.machine(nvim, "looks ~= nil"), "F1 didn't know its input box")
end

-- Counts what F1 writes to the agent while a dialog is up.
local function watch_writes(nvim)
  nvim:wait("the agent to start", function()
    return nvim:get("require('f1.session').current().backend ~= nil")
  end)
  nvim:lua([[
    local session = require("f1.session").current()
    local write = session.backend.write
    _G.into_dialog = 0
    session.backend.write = function(backend, bytes)
      into_dialog = into_dialog + (session.state == "blocked" and not bytes:find("^\27%]") and 1 or 0)
      write(backend, bytes)
    end
  ]])
end

-- A CLI saves a turn some time after it shows it.
local function wait_saved(nvim, words)
  nvim:wait("the conversation to be saved", function()
    local grep = { "grep", "-rqa", "--exclude-dir=.cache", words, nvim.home, nvim.dir .. "/aider.chat.md" }
    return vim.system(grep):wait().code == 0
  end)
end

local HAS_BLOCK = { claude = true, codex = true, opencode = true, copilot = true, pi = true, kilo = true }
local TRUST = {
  claude = { "Yes, I trust", "<Down>", "<CR>" },
  codex = { "Trust and continue", "<CR>" },
  gemini = { "Trust", "<CR>" },
  copilot = { "trust", "<CR>" },
  qwen = { "Trust", "<CR>" },
  grok = { "Do you trust", "y" },
  aider = { "to .gitignore", "n<CR>" },
}
local ASKS = { claude = { "--permission-mode", "manual" }, qwen = { "--approval-mode", "default" } }
local ASKS_NOTHING = { pi = true, aider = true }
local CLEAR = { opencode = "/new", kilo = "/new", pi = "/new" }

for _, name in ipairs(real.NAMES) do
  describe("#" .. name, function()
    after_each(real.stop_all)

    -- OpenCode itself crashes in a window that is both this narrow and this short.
    for _, size in ipairs({
      { 30, (name == "opencode" or name == "kilo") and 30 or 12 },
      { 40, 12 },
      { 80, 36 },
      { 200, 12 },
    }) do
      it(("#smart primes at %dx%d, and not before the reply"):format(unpack(size)), function()
        local nvim = real.start(name, { width = size[1], height = size[2], delay = 2 })
        -- Some draw another input box when they have true colour.
        nvim:lua("vim.o.termguicolors = ...", size[1] == 30 or size[1] == 200)
        local before = nvim:snapshot()
        nvim:cmd("F1 " .. name)
        assert_primed(nvim, before)
        -- The model answers the request that brings what was read. Grok sends another after the turn.
        local answered = vim.iter(real.requests(nvim)):find(function(request)
          return #request.results > 0
        end)
        assert.is_true(name == "aider" or os.time() >= math.floor(answered.time) + 2)
        assert.same({}, real.warnings(nvim))
        nvim:wait("its own size", function()
          return nvim:pty_size() == ("%d %d\n"):format(size[2], size[1])
        end)
        if HAS_BLOCK[name] then
          real.assert_has(real.text(nvim), real.BLOCK)
        end
      end)
    end

    if name ~= "aider" then
      it("#ignored primes when .f1 is git-ignored, with the graph and the user's own instructions", function()
        local own = ({ codex = "AGENTS.md", gemini = "GEMINI.md", qwen = "QWEN.md" })[name] or "CLAUDE.md"
        local nvim =
          real.start(name, { files = { [".gitignore"] = ".f1/\n", [own] = "# Ours\r\nAlways use tabs.\r\n" } })
        vim.uv.fs_symlink(vim.env.GRAPHIFY_BIN .. "/graphify", nvim.dir .. "/bin/graphify")
        local before = nvim:snapshot()
        nvim:cmd("F1 " .. name)
        assert_primed(nvim, before)
        real.assert_has(real.text(nvim), "Always use tabs.", "Graph Report")
      end)
    end

    if TRUST[name] then
      it("#trust waits at the trust dialog, and goes on after the user's answer", function()
        local nvim = real.start(name, { stage = "untrusted", files = { ["AGENTS.md"] = "Use tabs." } })
        local before = nvim:snapshot()
        nvim:cmd("F1 " .. name)
        watch_writes(nvim)
        nvim:wait_state("blocked", real.PATIENCE_MS)
        nvim:wait_message("waiting for your answer")
        nvim:wait_screen(TRUST[name][1])
        assert.same({}, real.requests(nvim))
        -- Some leave the answered dialog on the screen.
        local pressed_at = vim.uv.now()
        nvim:wait("the answer to be taken", function()
          if nvim:session().state ~= "blocked" or nvim:screen():find("Hooks need review") then
            return true
          elseif vim.uv.now() - pressed_at > 3000 then
            nvim:press(unpack(TRUST[name], 2))
            pressed_at = vim.uv.now()
          end
        end, real.PATIENCE_MS)
        assert_primed(nvim, before)
        assert.equal(0, nvim:get("into_dialog"))
      end)
    end

    if not ASKS_NOTHING[name] then
      it("#approval sends nothing into an approval dialog", function()
        local ask = '{"permission": {"bash": "ask"}}'
        local nvim =
          real.start(name, { env = { OPENCODE_CONFIG_CONTENT = ask, KILO_CONFIG_CONTENT = ask }, delay = 0.5 })
        real.launch(nvim, name, "", ASKS[name])
        real.wait_ready(nvim)
        watch_writes(nvim)
        real.say(nvim, "RUN: echo made > made.txt")
        nvim:wait("the dialog", function()
          return real.machine(nvim, "reading.dialog")
        end)
        nvim:lua("require('f1').send('yes 1 after the dialog', { submit = true })")
        nvim:wait_message("the text goes after that")
        assert.is_nil(files.read(nvim.root .. "/made.txt"))
        local pressed_at = vim.uv.now()
        nvim:wait("the command to run", function()
          if vim.uv.now() - pressed_at > 1500 and real.machine(nvim, "reading.dialog") then
            nvim:press("<CR>")
            pressed_at = vim.uv.now()
          end
          return files.read(nvim.root .. "/made.txt")
        end)
        real.wait_request(nvim, "yes 1 after the dialog")
        assert.equal(0, nvim:get("into_dialog"))
        assert.matches("priming idle working blocked .*idle", table.concat(nvim:states(), " "))
      end)
    end

    it("#resume continues the conversation, and types a prompt only where no hook can speak", function()
      local nvim = real.start(name, { delay = 2 })
      local before = nvim:snapshot()
      nvim:cmd("F1 " .. name)
      real.wait_ready(nvim)
      real.turn(nvim, "first question")
      wait_saved(nvim, "Mock answer")
      real.stop(nvim)
      local old = prompts(nvim)
      nvim:cmd("F1 resume " .. name)
      real.wait_ready(nvim, 2)
      local is_typed = name == "gemini" or name == "grok"
      if is_typed then
        local asked = vim.iter(real.requests(nvim)):rfind(function(request)
          return table.concat(request.texts):find("nothing else", 1, true)
        end)
        assert.equal(old + 1, prompts(nvim))
        assert.is_true(os.time() >= math.floor(asked.time) + 2, "it took the old ready line")
      end
      real.assert_has(real.say(nvim, "second question"), "first question", real.RULES, real.MAP)
      assert.equal(old + (is_typed and 1 or 0), prompts(nvim))
      assert.same(before, nvim:snapshot())
    end)

    it("#again primes again with a fresh map", function()
      local nvim = real.start(name)
      nvim:cmd("F1 " .. name)
      real.wait_ready(nvim)
      files.write(nvim.root .. "/src/new.js", "export function refundOrder() {}\n")
      local before = nvim:snapshot()
      nvim:cmd("F1 prime")
      real.wait_ready(nvim, 2)
      real.assert_has(real.say(nvim, "a question"), "refundOrder")
      assert.same(before, nvim:snapshot())
    end)

    it("#direct gives the rules and the map without a file in the project", function()
      local nvim = real.start(name)
      local before, folder = nvim:snapshot(), vim.uv.fs_stat(nvim.root).mtime
      local theirs = {
        claude = " -- --append-system-prompt 'Speak like a pirate.'",
        codex = " -- -c 'developer_instructions=Speak like a pirate.'",
        qwen = " -- --append-system-prompt 'Speak like a pirate.'",
        pi = " -- --append-system-prompt 'Speak like a pirate.'",
        aider = " -- --read ../mine/my.instructions.md",
      }
      files.write(nvim.dir .. "/mine/my.instructions.md", "Speak like a pirate.")
      nvim:lua("vim.env.COPILOT_CUSTOM_INSTRUCTIONS_DIRS = ...", nvim.dir .. "/mine")
      nvim:lua(
        "vim.env.OPENCODE_CONFIG_CONTENT = ...; vim.env.KILO_CONFIG_CONTENT = ...",
        vim.json.encode({ instructions = { nvim.dir .. "/mine/my.instructions.md" } })
      )
      nvim:cmd(("F1 %s mode=direct%s"):format(name, theirs[name] or ""))
      real.wait_ready(nvim)
      if name == "gemini" or name == "grok" then
        nvim:wait_message("as its first message")
        real.assert_has(real.text(nvim), real.RULES, real.MAP)
      else
        assert.same({}, real.requests(nvim))
        real.assert_has(real.turn(nvim, "first question"), real.RULES, real.MAP, "Speak like a pirate.")
        nvim:lua("require('f1').send(..., { submit = true })", CLEAR[name] or "/clear")
        nvim:wait("the conversation to go", function()
          return not nvim:screen():find("Mock answer") or nvim:screen():find("history cleared")
        end)
        local after = real.say(nvim, "second question")
        real.assert_has(after, real.RULES, real.MAP, "Speak like a pirate.")
        assert.is_nil(after:find("first question", 1, true))
      end
      assert.same(before, nvim:snapshot())
      assert.same(folder, vim.uv.fs_stat(nvim.root).mtime)
    end)

    it("#resume in direct mode gives the rules to a conversation that began without them", function()
      local nvim = real.start(name, { env = real.NO_NPM_WAIT })
      nvim:cmd("F1 " .. name .. " mode=off" .. (name == "codex" and " -- --no-daemon" or ""))
      real.turn(nvim, "first question")
      wait_saved(nvim, "Mock answer")
      real.stop(nvim)
      nvim:cmd("F1 resume " .. name .. " mode=direct")
      real.wait_ready(nvim)
      real.assert_has(real.say(nvim, "second question"), "first question", real.RULES, real.MAP)
    end)

    it("#tab takes text after a tab has closed, as the review's does", function()
      local nvim = real.start(name, { height = 24 })
      nvim:cmd("F1 " .. name)
      real.wait_ready(nvim)
      for turn = 1, 5 do
        real.say(nvim, "filling the screen " .. turn)
      end
      real.wait_idle(nvim)
      nvim:cmd("tabnew")
      nvim:cmd("redraw | tabclose")
      real.say(nvim, "after the tab")
    end)

    if name ~= "aider" then
      it("#typed leaves the user's own text alone", function()
        local nvim = real.start(name)
        files.script(nvim.dir .. "/bin/graphify", "sleep 29")
        nvim:cmd("F1 " .. name)
        real.wait_idle(nvim)
        nvim:press("my own words")
        nvim:wait_state("idle")
        nvim:wait_screen("my own words")
        assert.same({ {}, "my own words" }, { real.requests(nvim), real.machine(nvim, "reading.box") })
      end)
    end

    it("#send puts a mention and 200 KB in the box, and compose submits", function()
      local nvim = real.start(name)
      local function is_sent()
        return real.machine(nvim, "pasted") and nvim:get("#require('f1.session').current().queue") == 0
      end
      nvim:cmd("edit src/cart.js")
      nvim:cmd("1,2F1 send explain")
      real.wait_ready(nvim)
      local turns = #real.requests(nvim)
      nvim:wait_screen("Explain")
      nvim:wait("the delivery to end", is_sent)
      assert.equal(turns, #real.requests(nvim))

      nvim:cmd("F1 compose")
      nvim:press("i1. first step<CR>2. second step<Esc>", ":w<CR>")
      if name == "aider" then
        nvim:wait_screen("Add file to the chat?")
        nvim:cmd("F1 aider")
        nvim:press("n<CR>")
      end
      real.assert_has(real.wait_request(nvim, "1. first step\n2. second step"), "src/cart.js")
      nvim:wait_screen("Mock answer")
      nvim:wait_state("idle")

      local lines = vim.fn["repeat"]({ "a line of a long log, with \27[201~ and @someone in it" }, 4000)
      nvim:cmd("wincmd t | enew")
      nvim:lua("vim.api.nvim_buf_set_lines(0, 0, -1, false, ...)", lines)
      turns = #real.requests(nvim)
      nvim:cmd("F1 send")
      nvim:wait("the delivery to end", is_sent)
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
      real.assert_has(real.say(nvim, "look at @src/cart.js now"), "Always use tabs.")
    end)
  end
end)
