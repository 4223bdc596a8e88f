local editor = require("support.editor")
local files = require("support.files")

local nvim, before

local function start(options)
  nvim = editor.start(options)
  nvim:lua("_G.memory, _G.smart, _G.root = require('f1.memory'), require('f1.smart'), ...", nvim.root)
  before = nvim:snapshot()
end

describe("the services:", function()
  after_each(editor.stop_all)

  it("memory does nothing until it is enabled, and cleanup returns what it undid", function()
    start()
    nvim:lua("memory.on_launch(root, 'claude')")
    assert.same({ false, before }, { nvim:get("memory.is_enabled()"), nvim:snapshot() })

    nvim:lua("memory.set_enabled(true) memory.on_launch(root, 'claude') memory.write_rules(root, 'Be kind.')")
    assert.matches("demo%-shop.*1%.2%.3", files.read(nvim.root .. "/.f1/project-map.md"))
    assert.equal("Be kind.", files.read(nvim.root .. "/.f1/smart-rules.md"))
    local written = nvim:snapshot()
    nvim:lua("memory.on_launch(root, 'claude') memory.write_rules(root, 'Be kind.')")
    assert.same(written, nvim:snapshot())

    local paths = nvim:get("memory.cleanup(root)")
    for _, name in ipairs({ ".f1", "AGENTS.md", "CLAUDE.md" }) do
      assert.is_true(vim.list_contains(paths, nvim.root .. "/" .. name), name)
    end
    assert.same({ before, {} }, { nvim:snapshot(), nvim:get("memory.cleanup(root)") })
  end)

  it("what a script wrote goes when Neovim quits", function()
    start()
    assert.is_true(nvim:get("smart.prepare_context(root, 'gemini')"))
    assert.matches("@./.f1/project%-map.md", files.read(nvim.root .. "/GEMINI.md"))
    nvim:quit()
    assert.same(before, nvim:snapshot())
  end)

  it("bad arguments are at most a message", function()
    start()
    for _, root in ipairs({ "nil", "42", "'/no/such/folder'" }) do
      nvim:lua("local bad = " .. root .. [[

        smart.prepare_context(bad) smart.write_rules(bad, "x") smart.write_rules(root, nil)
        smart.build_graph(bad) smart.cleanup(bad)
      ]])
    end
    nvim:wait_message("/no/such/folder")
    assert.is_nil(table.concat(nvim:messages()):find("%.lua:%d"))
    assert.same(before, nvim:snapshot())
  end)

  it("the rules lose their front matter, and a missing phrase is a warning", function()
    start()
    local rules = nvim:get("smart.load_rules()")
    assert.matches("^# Working rules", rules)
    files.write(nvim.dir .. "/copy/assets/skills/default/SKILL.md", (rules:gsub("te leo", "")))
    nvim:lua("smart.load_rules(...)", nvim.dir .. "/copy")
    assert.same({ nvim:wait_message('lack "te leo"') }, nvim:messages())
  end)

  it("the rules option names the user's file, and falls back when it is unreadable", function()
    start({ setup = { rules = "~/rules.md" } })
    assert.matches("^# Working rules", nvim:get("smart.load_rules()"))
    nvim:wait_message("rules.md cannot be read")
    files.write(nvim.home .. "/rules.md", "\239\187\191---\r\na: b\r\n---\r\nSé breve.\r\n")
    assert.equal("Sé breve.\n", nvim:get("smart.load_rules()"))
  end)
end)

describe("graphify", function()
  after_each(editor.stop_all)

  local function launch(script, options)
    start(options)
    if script then
      files.script(nvim.dir .. "/bin/graphify", script)
    else
      vim.uv.fs_symlink(vim.env.GRAPHIFY_BIN .. "/graphify", nvim.dir .. "/bin/graphify")
    end
    nvim:install("claude", "boxed=1")
    nvim:cmd("F1 claude")
  end

  local function files_read()
    nvim:wait_ready()
    assert.same(before, nvim:snapshot())
    return nvim:logged("read")[1].files
  end

  it("the real one's report reaches the agent, and it runs nothing of the project's", function()
    local trap = "open(__file__ + '.ran', 'w')\n"
    launch(nil, { files = { ["random.py"] = trap, ["graphify.py"] = trap }, env = { PYTHONPATH = ":" } })
    assert.matches("Graph Report.*addToCart", files_read()["./graphify-out/GRAPH_REPORT.md"])
    assert.same({}, nvim:messages())
  end)

  it("the real one's report follows a project that has shrunk", function()
    start()
    vim.uv.fs_symlink(vim.env.GRAPHIFY_BIN .. "/graphify", nvim.dir .. "/bin/graphify")
    local function report()
      assert.is_true(nvim:get("smart.build_graph(root)"))
      return files.read(nvim.root .. "/graphify-out/GRAPH_REPORT.md")
    end
    assert.matches("checkout", report())
    assert(os.remove(nvim.root .. "/src/pay.js"))
    assert.is_nil(report():find("checkout"))
  end)

  it("leaves the user's own graphify-out alone", function()
    launch('echo new > "$GRAPHIFY_OUT/GRAPH_REPORT.md"', { files = { ["graphify-out/GRAPH_REPORT.md"] = "theirs" } })
    assert.equal("new\n", files_read()["./.f1/GRAPH_REPORT.md"])
  end)

  it("is left out when the agent may not read some of the code, which its report could name", function()
    for rule, has_report in pairs({ ["Read(./.env)"] = true, ["Read(./src/pay.js)"] = false }) do
      local settings = vim.json.encode({ permissions = { deny = { rule } } })
      nvim = editor.start({ files = { [".claude/settings.json"] = settings, [".env"] = "A=1\n" } })
      nvim:install("claude", "boxed=1")
      files.script(nvim.dir .. "/bin/graphify", 'echo new > "$GRAPHIFY_OUT/GRAPH_REPORT.md"')
      nvim:cmd("F1 claude")
      assert.equal(has_report, nvim:wait_logged("message").text:find("GRAPH_REPORT") ~= nil)
    end
  end)

  it("costs only the graph, and one line, when it fails", function()
    launch("echo 'no code here' >&2; exit 1")
    assert.equal(2, vim.tbl_count(files_read()))
    assert.same({ "F1: Going on without graphify: it failed with exit status: 1: no code here." }, nvim:messages())
  end)

  it("is not run when it is turned off", function()
    launch("touch ran", { files = { [".f1/config.json"] = '{ "graphify": false }' } })
    assert.equal(2, vim.tbl_count(files_read()))
  end)

  for _, command in ipairs({ "F1 prime", "F1 stop", "qa!" }) do
    it("and its workers are ended by :" .. command, function()
      launch('sleep 29 & echo $! > "$HOME/worker"; wait')
      local worker = nvim:wait("graphify", function()
        return tonumber(files.read(nvim.home .. "/worker") or "")
      end)
      assert.matches("claude · graph %d+s", nvim:get("vim.wo.winbar"))
      vim.rpcnotify(nvim.job, "nvim_command", command)
      if command == "F1 prime" then
        assert.equal(2, vim.tbl_count(files_read()))
      end
      assert.is_true(vim.wait(10000, function()
        return not files.is_running(worker)
      end, 20))
      nvim:wait_restored(before)
    end)
  end
end)

describe("the map", function()
  after_each(editor.stop_all)

  local function map(options)
    nvim:lua("_G.got = nil require('f1').map(..., function(err, text) got = { err = err, text = text } end)", options)
    return nvim:wait("the map", function()
      return nvim:get("got")
    end)
  end

  it("keeps to its budget and writes nothing in the project", function()
    start({ files = { ["src/big.js"] = (("function f() {}\n"):rep(500):gsub("f%(()", "name%1(")) } })
    assert.is_true(#map({ root = nvim.root, tokens = 200 }).text <= 800)
    assert.is_true(#map({ root = nvim.root }).text > 800)
    assert.same(before, nvim:snapshot())
  end)

  it("passes bad input to its callback", function()
    start()
    assert.matches("cannot read the folder /no/such", map({ root = "/no/such" }).err)
    assert.matches("tokens: expected a whole number from 200", map({ tokens = 1 }).err)
  end)

  it("is shown by :F1 map, where <CR> goes to a name", function()
    start()
    nvim:cmd("F1 map")
    nvim:wait("the map", function()
      return nvim:get("vim.fn.bufname()") == "f1://map"
    end)
    assert.matches("3 files · %d+ tokens · %d+ ms", nvim:get("vim.wo.winbar"))
    nvim:press("/Basket<CR>", "<CR>")
    assert.same({ "cart.js", 5 }, nvim:get("{ vim.fn.expand('%:t'), vim.fn.line('.') }"))
  end)
end)
