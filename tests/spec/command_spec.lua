local editor = require("support.editor")
local files = require("support.files")

local nvim

describe("the plugin", function()
  after_each(editor.stop_all)

  it("loads no module until it is used", function()
    nvim = editor.start()
    assert.same(
      {},
      nvim:get("vim.tbl_filter(function(name) return name:match('^f1') end, vim.tbl_keys(package.loaded))")
    )
    assert.equal("", nvim:get("require('f1').status()"))
    assert.is_nil(nvim:get("package.loaded['f1.core']"))
  end)

  it("takes <F1> only when it is free and wanted", function()
    for before, mapping in pairs({
      [""] = "<Plug>(f1-toggle)",
      ["vim.g.f1_keymap = false"] = "",
      ["vim.keymap.set('n', '<F1>', 'mine')"] = "mine",
    }) do
      assert.equal(mapping, editor.start({ before = before }):get("vim.fn.maparg('<F1>', 'n')"))
    end
  end)

  it("has a launcher with running sessions, installed agents, the others behind one row, and the modes", function()
    nvim = editor.start()
    nvim:install("gemini")
    nvim:lua("picks = { 'more, not installed', '( ) memory', 'Gemini' }")
    nvim:press("<F1>")
    nvim:wait_state("idle")
    local first, second, third = unpack(nvim:get("menus"))
    local function modes(menu)
      return vim
        .iter(menu)
        :map(function(row)
          return row:match("^%(.%) %a+")
        end)
        :join(" ")
    end
    assert.same({ 6, "Gemini CLI" }, { #first, first[1] })
    assert.equal("(x) smart ( ) memory ( ) direct ( ) off", modes(first))
    assert.is_true(vim.list_contains(second, "Antigravity (not installed)"))
    assert.equal("( ) smart (x) memory ( ) direct ( ) off", modes(third))
    assert.equal("memory", nvim:session().mode)

    nvim:lua("require('f1').open()")
    assert.matches("^gemini +idle", nvim:get("menus")[4][1])
  end)

  it("says so when a running agent can't take the options, and leaves the user typing to it", function()
    nvim = editor.start()
    nvim:install("claude", "boxed=1")
    nvim:cmd("F1 claude mode=off")
    nvim:wait_state("idle")
    nvim:press("<C-\\><C-n>", "<F1>", ":F1 claude mode=direct -- --model x<CR>")
    nvim:wait_message("claude is already running, so those options were not applied. `:F1 new claude")
    assert.same({ 1, "t" }, { #nvim:logged("start"), nvim:mode() })
  end)

  it("starts in the folder that cwd= names, and finds that session by name from anywhere", function()
    nvim = editor.start({ setup = { mode = "off" } })
    nvim:install("claude", "boxed=1")
    local other = files.project(nvim.dir .. "/other")
    nvim:cmd("F1 claude cwd=../other/src name=wt")
    assert.equal(other .. "/src", nvim:wait_logged("start").text)
    nvim:press("<F1>", ":F1 wt<CR>")
    assert.same({ other, nvim:session().buf, "t" }, { nvim:session().root, nvim:get("vim.fn.bufnr()"), nvim:mode() })
  end)

  it("sends a file to the session of the file's project, whatever the current folder", function()
    nvim = editor.start({ setup = { mode = "off" } })
    nvim:install("claude", "boxed=1")
    local other = files.project(nvim.dir .. "/other")
    nvim:cmd("F1 claude cwd=../other name=there")
    nvim:press("<F1>", ":F1 claude<CR>")
    nvim:wait_logged("start", 2)
    for index, root in ipairs({ other, nvim.root }) do
      nvim:press("<C-\\><C-n>", "<C-w>h", (":edit %s/src/pay.js<CR>"):format(root), ":F1 send<CR>")
      assert.matches("^@src/pay.js", nvim:wait_logged("paste", index).text)
      assert.same({ nvim:sessions()[index].buf, "t" }, { nvim:get("vim.fn.bufnr()"), nvim:mode() })
    end
  end)

  it("leaves :F1 find to an agent of that name", function()
    nvim = editor.start()
    nvim:setup({ mode = "off", agents = { find = { cmd = nvim:stand_in() } } })
    nvim:cmd("F1 find")
    nvim:wait_logged("start")
    assert.same({}, nvim:messages())
  end)

  it("says in its health report why a session has no link", function()
    nvim = editor.start({ setup = { mode = "memory" } })
    nvim:install("claude", "boxed=1", "delay=300")
    nvim:install("codex")
    nvim:cmd("F1 claude")
    nvim:wait_state("idle")
    nvim:press("hello<CR>")
    nvim:wait_screen("only a stand-in")
    nvim:cmd("checkhealth f1")
    local report = nvim:wait("the report", function()
      return table.concat(nvim:lines(), "\n"):match(".*Settings")
    end)
    assert.matches("codex's screen, because its hooks are not trusted.*claude in .*its hooks never spoke", report)
  end)

  it("finds a program off PATH where its installer puts it, and expands ~ in a cmd", function()
    nvim = editor.start({ setup = { mode = "off", agents = { mine = { cmd = { "~/.claude/local/claude", "~/x" } } } } })
    nvim:install("claude")
    files.script(nvim.home .. "/.claude/local/claude", files.read(nvim.dir .. "/bin/claude"))
    os.remove(nvim.dir .. "/bin/claude")
    nvim:cmd("F1 claude")
    nvim:wait_logged("start")
    nvim:cmd("F1 mine")
    assert.equal(nvim.home .. "/x", nvim:wait_logged("start", 2).args[2])
  end)

  it("knows claude.cmd for Claude Code", function()
    nvim = editor.start({ setup = { agents = { mine = { cmd = { [[C:\npm\Claude.CMD]] } } } } })
    assert.same({ "--continue" }, nvim:get("require('f1.agents').all().mine.resume"))
  end)

  it("says how to install a missing agent, and writes nothing", function()
    nvim = editor.start()
    local before = nvim:snapshot()
    nvim:cmd("F1 codex")
    nvim:wait_message("To install it: npm install -g @openai/codex")
    assert.same({ before, {}, 1 }, { nvim:snapshot(), nvim:sessions(), nvim:get("vim.fn.winnr('$')") })
  end)

  it("answers a wrong command with what is right", function()
    nvim = editor.start()
    for command, message in pairs({
      ["F1 clod"] = "no agent named clod. Try aider, antigravity, claude",
      ["F1 claude mode=fast"] = "mode must be one of smart, memory, direct, off, not fast",
      ["F1 claude --model x"] = "Arguments for the agent go after --",
      ["F1 claude cwd=nowhere"] = "cwd must be a folder",
      ["F1 map now"] = "`:F1 map` doesn't take now",
      ["F1 stop"] = "No agent is running",
      ["F1 send nonsense"] = "no prompt named nonsense",
      ["F1 review accept all"] = "doesn't take all",
    }) do
      nvim:cmd(command)
      nvim:wait_message(message)
    end
  end)

  it("passes arguments to the agent as they were typed", function()
    nvim = editor.start()
    nvim:install("codex")
    nvim:cmd([[F1 resume codex mode=off -- -m "two words" it's $HOME\ % C:\dir mode=x]])
    local args = nvim:wait_logged("start").args
    assert.same(
      { "resume", "--last", "-m", "two words", "it's", "$HOME %", [[C:\dir]], "mode=x" },
      vim.list_slice(args, 2)
    )
  end)

  it("completes agents, subcommands and options", function()
    nvim = editor.start({ setup = { agents = { crow = { cmd = { "crow" } }, cursor = false } } })
    for line, expected in pairs({
      ["F1 c"] = { "claude", "clean", "codex", "compose", "copilot", "crow" },
      ["F1 new g"] = { "gemini", "grok" },
      ["F1 claude mode=m"] = { "mode=memory" },
      ["F1 claude cwd=s"] = { "cwd=src/" },
      ["F1 claude -- m"] = {},
      ["1,1F1 send e"] = { "explain" },
      ["F1 review a"] = { "accept", "apply" },
    }) do
      assert.same(expected, nvim:get("vim.fn.getcompletion(..., 'cmdline')", line))
    end
  end)

  it("names the key of a bad option, and keeps the good ones", function()
    local agents = { a = { cmd = "x" }, map = { cmd = { "x" } } }
    nvim = editor.start({ setup = { mode = "off", window = { side = "up" }, colour = 1, agents = agents } })
    nvim:wait_message('opts.window.side must be one of right, left, top, bottom, float, not "up"')
    nvim:wait_message("opts.colour is not an option")
    nvim:wait_message("opts.agents.a.cmd must be a list of one or more strings")
    nvim:wait_message("opts.agents.map needs another name")
    local options = nvim:get("require('f1.core.options').get()")
    assert.same({ "off", "right" }, { options.mode, options.window.side })
  end)

  it("takes the mode from the highest layer that sets it", function()
    nvim = editor.start({ setup = { mode = "off" } })
    nvim:install("kiro-cli")
    local function mode(argument)
      nvim:cmd("F1 new kiro " .. (argument or ""))
      return nvim:session().mode
    end
    assert.equal("off", mode())
    files.write(nvim.home .. "/.config/f1/config.json", '\239\187\191{ // mine\r\n "mode": "memory", }')
    assert.equal("memory", mode())
    files.write(nvim.root .. "/.f1/config.json", '{ "mode": "direct",\n  "mapTokens": "many" }')
    assert.equal("direct", mode())
    nvim:wait_message(".f1/config.json:2:16: mapTokens must be")
    nvim:lua("vim.env.F1_MODE = 'smart'")
    assert.equal("smart", mode())
    assert.equal("off", mode("mode=off"))
  end)

  it("reports its health", function()
    nvim = editor.start()
    nvim:install("claude")
    nvim:cmd("checkhealth f1")
    local report = nvim:wait("the report", function()
      return table.concat(nvim:lines(), "\n"):match(".*Nothing is pending")
    end)
    assert.matches("OK library: .*OK claude: .*mode smart", report)
    assert.is_nil(report:find("ERROR"))
  end)
end)

describe("the library", function()
  after_each(editor.stop_all)

  local function start_copy()
    local copy = vim.fn.tempname()
    vim.fn.mkdir(copy)
    vim.system({ "cp", "-R", "lua", "plugin", "src", "assets", "Cargo.lock", copy }):wait()
    nvim = editor.start({ plugin = copy })
    nvim:install("claude", "boxed=1")
    return copy
  end

  it("that is missing, old or broken gives the cause and the fix, and a plain agent", function()
    local copy = start_copy()
    nvim:cmd("F1 claude")
    nvim:wait_message("The library is not built yet. Run `:F1 build`.")
    nvim:wait_state("idle")

    files.write(copy .. "/lib/f1_core-0123456789ab.so", "")
    nvim:cmd("F1 map")
    nvim:wait_message("The library is older than the plugin. Run `:F1 build`.")

    files.write(nvim:get("require('f1.core.build').library()"), "not a library")
    nvim:cmd("F1 map")
    assert.matches("f1_core.*Run `:F1 build`", nvim:wait_message("The library won't load"))
  end)

  it("can't be built without cargo, or when cargo fails, and F1 says which", function()
    start_copy()
    nvim:lua("vim.env.PATH = ...", nvim.dir .. "/bin")
    nvim:cmd("F1 build")
    nvim:wait_message("cargo is not on PATH")
    files.script(nvim.dir .. "/bin/cargo", "echo 'error: linker cc not found' >&2; exit 101")
    nvim:cmd("F1 build")
    nvim:wait_message("linker cc not found")
  end)

  it("is taken from wherever cargo says that it put it, and an update under it asks for a restart", function()
    local copy = start_copy()
    local filenames = { "x.rlib", require("f1.core.build").library() }
    local artifact =
      vim.json.encode({ reason = "compiler-artifact", target = { name = "f1_core" }, filenames = filenames })
    files.script(nvim.dir .. "/bin/cargo", ("echo '%s'"):format(artifact))
    nvim:cmd("F1 build")
    nvim:wait_message("The library is built")
    nvim:cmd("F1 claude")
    nvim:wait_ready()

    files.write(copy .. "/src/newer.rs", "// newer")
    nvim:cmd("checkhealth f1")
    nvim:wait("the warning", function()
      return table.concat(nvim:lines()):find("F1 was updated")
    end)
  end)
end)
