-- The hooks, the MCP server and proposals, with the CLIs that have them.
local files = require("support.files")
local real = require("agents.real")

local BRIEF = "return [item];"
local ASKS_TO_EDIT = {
  claude = { args = " -- --permission-mode manual" },
  codex = { args = " -- -s read-only -a on-request" },
  opencode = { env = { OPENCODE_CONFIG_CONTENT = '{"permission": {"edit": "ask"}}' } },
  copilot = {},
}

local function count(text, part)
  return select(2, text:gsub(vim.pesc(part), ""))
end

local function launch(nvim, name, words)
  local ready = #nvim:events("F1Ready")
  nvim:cmd(("F1 %s"):format(words or name))
  if name == "codex" and not nvim.trusts_hooks then
    nvim:wait_message("Codex asks once about F1's hooks")
    real.answer(nvim, "Hooks need review", "2", "<CR>")
    nvim.trusts_hooks = true
  end
  nvim:wait_ready(ready + 1, real.PATIENCE_MS)
end

local function turn(nvim, message)
  local text = real.say(nvim, message)
  nvim:wait("the turn to end", function()
    return nvim:get("require('f1.session').current().machine.shown") == "idle" and nvim:session().state == "idle"
  end)
  return text
end

local function submit(nvim, text)
  nvim:press(text)
  nvim:wait_screen(text)
  nvim:wait(text .. " to be taken", function()
    vim.wait(1000)
    return nvim:get("require('f1.session').current().machine.reading.box") == "" or nvim:press("<CR>")
  end)
end

local function record(nvim)
  return nvim:get("require('f1.session').current().record")
end

for _, name in ipairs({ "claude", "codex", "opencode", "copilot" }) do
  describe("#link #" .. name, function()
    after_each(real.stop_all)

    it("#brief adds the code to a prompt, once, and answers the tools without asking", function()
      local nvim = real.start(name, { files = { [".env"] = "addToCart=SECRET\n" } })
      nvim:cmd("edit src/pay.js")
      launch(nvim, name)
      assert.is_nil(real.text(nvim):find(BRIEF, 1, true))
      assert.is_nil(turn(nvim, "thanks a lot"):find(BRIEF, 1, true))
      local text = turn(nvim, "why does addToCart drop the basket?")
      assert.same({ 1, 0 }, { count(text, BRIEF), count(text, "SECRET") })
      assert.matches("brief sent", nvim:get("vim.wo.winbar"))
      assert.equal(1, count(turn(nvim, "and does addToCart copy the item?"), BRIEF))
      assert.same({ "thanks a lot", "string" }, { record(nvim).request, type(record(nvim).conversation) })

      for call, expected in pairs({
        ['find {"query": "checkout"}'] = "export function checkout",
        ['usages {"names": ["addToCart"]}'] = "addToCart(1)",
        ["editor {}"] = "Cursor: src/pay.js:1",
      }) do
        turn(nvim, "TOOL: " .. call)
        local requests = real.requests(nvim)
        assert.matches(expected, vim.inspect(requests[#requests].results), 1, true)
      end
      assert.is_false(vim.list_contains(vim.list_slice(nvim:states(), name == "codex" and 4 or 1), "blocked"))
    end)

    it("#lasting gives the rules and the map again after compaction, a clear and a resume", function()
      local nvim = real.start(name)
      launch(nvim, name)
      turn(nvim, "first question")
      for _, step in ipairs({ { "/compact", "second" }, { name == "opencode" and "/new" or "/clear", "third" } }) do
        files.write(("%s/src/%s.js"):format(nvim.root, step[2]), ("export function %sThing() {}\n"):format(step[2]))
        submit(nvim, step[1])
        local text = turn(nvim, step[2] .. " question")
        real.assert_has(text, real.RULES, step[2] .. ".js: " .. step[2] .. "Thing")
      end
      nvim:cmd("F1 stop")
      files.write(nvim.root .. "/src/new.js", "export function refundOrder() {}\n")
      launch(nvim, name, "resume " .. name)
      local text = turn(nvim, "fourth question")
      real.assert_has(text, "third question", real.RULES, "refundOrder")
      assert.equal(0, count(text, "Your first reply must be ONLY"))
    end)

    it("#task gives the rules and the map to a task in the arguments, and types nothing", function()
      local nvim = real.start(name, { files = { ["AGENTS.md"] = "Always use tabs.\n" } })
      local flag = ({ opencode = "--prompt", copilot = "-i" })[name] or ""
      launch(nvim, name, ("%s -- %s 'RUN: git status --porcelain'"):format(name, flag))
      real.assert_has(real.wait_request(nvim, "RUN: git status"), real.RULES, "demo-shop 1.2.3", "Always use tabs.")
      assert.equal("", files.git(nvim.root, "status", "--porcelain", "--ignored"))
      assert.is_false(vim.list_contains(nvim:states(), "priming"))
    end)

    it("#first gives a large map to a user who types first", function()
      local many = {}
      for number = 1, 2500 do
        many[("lib/part%d.js"):format(number % 400)] = (many[("lib/part%d.js"):format(number % 400)] or "")
          .. ("export function aFunctionWithALongName%d() {}\n"):format(number)
      end
      local nvim = real.start(name, { files = many, setup = { map_tokens = 20000 } })
      files.script(nvim.dir .. "/bin/graphify", "sleep 29")
      nvim:cmd("F1 " .. name)
      if name == "codex" then
        nvim:wait_message("Codex asks once")
        real.answer(nvim, "Hooks need review", "2", "<CR>")
      end
      nvim:wait("the input box", function()
        return nvim:get("require('f1.session').current().machine.shown") == "idle"
      end, real.PATIENCE_MS)
      local map = nvim:wait_file(".f1/project-map.md")
      submit(nvim, "my own words")
      real.assert_has(real.wait_request(nvim, "my own words"), real.RULES, unpack(vim.split(map, "\n")))
      nvim:wait_ready()
      assert.same({ 1, "" }, { #real.requests(nvim), files.git(nvim.root, "status", "--porcelain", "--ignored") })
    end)

    it("#proposal shows an edit that waits, and takes the answer from either side", function()
      local nvim = real.start(name, { env = ASKS_TO_EDIT[name].env })
      nvim:cmd("edit src/cart.js")
      launch(nvim, name, name .. " mode=direct" .. (ASKS_TO_EDIT[name].args or ""))
      local function diff()
        return nvim:get("vim.tbl_filter(function(win) return vim.wo[win].diff end, vim.api.nvim_list_wins())")
      end
      local function propose(old, new)
        real.say(nvim, ("EDIT: src/cart.js %s %s"):format(old, new))
        nvim:wait("the diff and the dialog", function()
          return #diff() == 2 and nvim:get("require('f1.session').current().machine.reading.dialog")
        end)
        assert.same({ "blocked", "f1" }, { nvim:session().state, nvim:get("vim.bo.filetype") })
        local lines = nvim:lines(nvim:get("vim.api.nvim_win_get_buf(...)", diff()[2]))
        assert.equal(files.read(nvim.root .. "/src/cart.js"):gsub(old, new), table.concat(lines, "\n") .. "\n")
      end
      local function settle(act)
        nvim:wait("the diff to close", function()
          vim.wait(1000)
          return #diff() == 0 or act()
        end)
        nvim:wait_state("idle")
        nvim:cmd("F1 " .. name)
        return files.read(nvim.root .. "/src/cart.js")
      end
      local function review(verb)
        return function()
          nvim:lua("vim.cmd.stopinsert() vim.api.nvim_set_current_win(...)", diff()[2])
          nvim:cmd("F1 review " .. verb)
        end
      end

      propose("Basket", "Trolley")
      assert.matches("Trolley", settle(review("accept")))
      assert.matches("Trolley", table.concat(nvim:lines(nvim:get("vim.fn.bufnr('cart.js')"))))
      propose("Trolley", "Wagon")
      assert.matches(
        "Wagon",
        settle(function()
          nvim:press("<CR>")
        end)
      )
      if name == "claude" then
        propose("Wagon", "Sack")
        nvim:lua("vim.fn.setbufline(vim.fn.winbufnr(...), 2, '  return [mine];')", diff()[2])
        assert.matches("%[mine%].*Sack", settle(review("accept")))
        real.assert_has(real.text(nvim), "The user changed your edit")
      end
      propose("function", "import")
      assert.not_matches("import", settle(review("reject")))
    end)

    it("#outside opens the CLI's outside editor in this Neovim", function()
      local nvim = real.start(name)
      launch(nvim, name, name .. " mode=direct")
      nvim:press("begun")
      nvim:wait_screen("begun")
      nvim:press(unpack(name == "opencode" and { "<C-x>", "e" } or { "<C-g>" }))
      nvim:wait("the buffer", function()
        return nvim:get("vim.bo.buftype") == "" and nvim:mode() == "n"
      end)
      nvim:press("ggA and finished<Esc>", ":wq<CR>")
      nvim:wait_screen("begun and finished")
      assert.equal("t", nvim:mode())
    end)
  end)
end

describe("#link #codex #declined whose hooks the user declines", function()
  after_each(real.stop_all)

  it("is given the rules and the map as a message, and no project text in its arguments", function()
    local nvim = real.start("codex")
    nvim:cmd("F1 codex mode=direct")
    nvim:wait_message("Codex asks once")
    assert.not_matches("addToCart", vim.system({ "ps", "-eww", "-o", "args" }):wait().stdout)
    real.answer(nvim, "Hooks need review", "3", "<CR>")
    nvim:wait_message("as its first message, because its hooks are not trusted")
    nvim:wait_ready(1, real.PATIENCE_MS)
    real.assert_has(real.text(nvim), real.RULES, real.MAP)
    real.say(nvim, "a question")
  end)
end)

describe("#link #own the user's own hooks keep working", function()
  after_each(real.stop_all)

  it("in #claude", function()
    local hooks = { UserPromptSubmit = { { hooks = { { type = "command", command = "echo Speak like a pirate." } } } } }
    local nvim = real.start("claude", { files = { [".claude/settings.json"] = vim.json.encode({ hooks = hooks }) } })
    launch(nvim, "claude")
    real.assert_has(turn(nvim, "why does addToCart drop the basket?"), BRIEF, "Speak like a pirate.")
  end)

  it("in #codex, on its command line too", function()
    local nvim = real.start("codex")
    local hook = [['hooks.UserPromptSubmit=[{hooks=[{type="command",command="echo Speak like a pirate."}]}]']]
    launch(nvim, "codex", "codex -- -c " .. hook)
    real.assert_has(turn(nvim, "why does addToCart drop the basket?"), BRIEF, "Speak like a pirate.")
  end)

  it("in #opencode", function()
    local plugin = 'export const Mine = async () => ({ "experimental.chat.system.transform": '
      .. 'async (_, out) => { out.system.push("Speak like a pirate.") } })'
    local nvim =
      real.start("opencode", { files = { ["mine.js"] = plugin, ["opencode.json"] = '{"plugin": ["./mine.js"]}' } })
    launch(nvim, "opencode")
    real.assert_has(turn(nvim, "why does addToCart drop the basket?"), BRIEF, "Speak like a pirate.")
  end)
end)

describe("#link #sdk the MCP server", function()
  after_each(real.stop_all)

  it("serves the official SDK's client", function()
    local nvim = require("support.editor").start()
    nvim:install("claude", "boxed=1")
    nvim:cmd("edit src/pay.js")
    nvim:cmd("F1 claude mode=direct")
    nvim:wait_ready()
    local env = require("support.hooks").environment(nvim)
    local client =
      { vim.env.NODE_BIN .. "/node", "tests/agents/mcp_client.mjs", vim.fs.dirname(vim.env.MORE_AGENT_BIN) }
    vim.list_extend(client, { env.F1_NVIM, "-l", (env.F1_HOOK:gsub("hook%.lua$", "server.lua")) })
    local result = vim.system(client, { env = env }):wait()
    assert(result.code == 0, result.stderr)
    local got = vim.json.decode(result.stdout)
    assert.equal("f1", got.server)
    for index, name in ipairs({ "find", "usages", "editor" }) do
      assert.same({ name, true }, { got.tools[index].name, got.tools[index].annotations.readOnlyHint })
      assert.matches("src/pay.js", got.results[name])
    end
  end)
end)
