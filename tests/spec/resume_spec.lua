local editor = require("support.editor")
local files = require("support.files")
local reporter = require("support.reporter")

local nvim

local function start(command, options)
  nvim = editor.start(vim.tbl_deep_extend("force", { setup = { mode = "memory" } }, options or {}))
  reporter.install(nvim)
  nvim:cmd(command)
  nvim:wait_state("idle")
end

local function another()
  nvim = editor.start({ beside = nvim })
  return nvim
end

-- The arguments of the agent's nth start, without the stand-in's and F1's own.
local function arguments(count)
  return vim.tbl_filter(function(word)
    return not (
      word:find("^%a+=")
      or word:find("f1")
      or word:find(nvim.dir, 1, true)
      or word == "--plugin-dir"
      or word:find("prompt%-file")
    )
  end, nvim:wait_logged("start", count).args)
end

local function state_folder()
  return nvim.home .. "/.local/state/nvim/f1/sessions"
end

describe("a conversation", function()
  after_each(editor.stop_all)

  local ENDINGS = {
    [":qa"] = function()
      nvim:quit()
      another()
    end,
    ["kill -9"] = function()
      nvim:kill()
      another()
    end,
    ["the agent's exit"] = function()
      nvim:press("<C-d>")
      nvim:wait_state("exited")
    end,
    ["the agent's exit, in another Neovim"] = function()
      nvim:press("<C-d>")
      nvim:wait_state("exited")
      another()
    end,
  }
  for ending, finish in vim.spairs(ENDINGS) do
    it("comes back by name, with its arguments, its mode and its review, after " .. ending, function()
      start("F1 claude name=fix -- --model opus")
      reporter.run(nvim, "UserPromptSubmit", { session_id = "c-1", prompt = "Fix the cart" })
      files.write(nvim.root .. "/src/cart.js", "fixed\n")
      reporter.run(nvim, "Stop", { session_id = "c-1" })
      finish()
      nvim:cmd("F1 resume fix")
      assert.same({ "--resume", "c-1", "--model", "opus" }, arguments(2))
      assert.same({ 1, "fix", "memory" }, { #nvim:sessions(), nvim:session().name, nvim:session().mode })
      assert.equal(1, #nvim:records())
      nvim:cmd("F1 review")
      nvim:wait("the unreviewed change", function()
        return nvim:get("vim.fn.bufname((vim.fn.getqflist()[1] or { bufnr = -1 }).bufnr)"):find("cart.js")
      end)
    end)
  end

  it("is picked by its first request and its age, and one that /clear ended is there too", function()
    start("F1 claude")
    reporter.turn(nvim, "c-1", "Fix the cart\nand its \27tests")
    reporter.turn(nvim, "c-1", "Thanks")
    reporter.turn(nvim, "c-2", "Add a coupon")
    nvim:cmd("F1 stop")
    nvim:cmd("F1 claude name=unused")
    nvim:cmd("F1 stop")
    another():lua("picks = { 'Fix the cart' }")
    local starts = #nvim:logged("start")
    nvim:cmd("F1 resume")
    assert.same({ "--resume", "c-1" }, arguments(starts + 1))
    assert.same({
      "claude           just now    Add a coupon",
      "claude           just now    Fix the cart and its ^[tests",
      "An agent's last conversation…",
    }, nvim:get("menus")[1])
  end)

  it("is the CLI's last for `resume {agent}`, in the record that F1 has of it", function()
    start("F1 claude name=fix -- --model opus")
    reporter.turn(nvim, "c-1", "Fix the cart")
    local id = nvim:records()[1].id
    nvim:quit()
    another():cmd("F1 resume claude")
    assert.same({ "--continue" }, arguments(2))
    assert.same({ 1, id, "Fix the cart" }, { #nvim:records(), nvim:records()[1].id, nvim:records()[1].request })
    assert.same({ "--model", "opus" }, nvim:records()[1].args)
  end)

  it("is not started twice while it runs, here or in another Neovim", function()
    start("F1 claude name=fix")
    reporter.turn(nvim, "c-1", "Fix the cart")
    nvim:press("<F1>", ":F1 resume fix<CR>")
    assert.same({ 1, "t" }, { #nvim:sessions(), nvim:mode() })
    for _, word in ipairs({ "fix", "claude" }) do
      another():cmd("F1 resume " .. word)
      nvim:wait_message("fix is running in another Neovim")
    end
    assert.equal(1, #nvim:logged("start"))
  end)

  it("is found by name from another project, and says so when its folder is gone", function()
    start("F1 claude name=fix cwd=src")
    reporter.turn(nvim, "c-1", "Fix the cart")
    nvim:quit()
    local root = nvim.root
    another():cmd("cd " .. files.project(nvim.dir .. "/other"))
    nvim:cmd("F1 fix")
    nvim:wait_message("`:F1 resume fix` continues it")
    nvim:cmd("F1 resume fix")
    assert.equal(root .. "/src", nvim:wait_logged("start", 2).text)
    nvim:cmd("F1 stop fix")
    nvim:wait("the cleanup", function()
      return not vim.uv.fs_stat(root .. "/src/.f1")
    end)
    vim.fn.delete(root .. "/src", "rf")
    nvim:cmd("F1 resume fix")
    nvim:wait_message("/src, which is gone")
  end)

  it("of an agent without hooks is known by what the user typed, or F1 sent", function()
    nvim = editor.start()
    nvim:setup({ mode = "off", agents = { mine = { cmd = nvim:stand_in(), resume = { "--last" } } } })
    nvim:cmd("F1 mine name=typed")
    nvim:wait_state("idle")
    nvim:press("Fix itt<BS>")
    nvim:wait_screen("> Fix it")
    nvim:press("<CR>")
    nvim:wait_screen("only a stand-in")
    nvim:cmd("F1 stop typed")
    nvim:cmd("F1 mine name=sent")
    nvim:lua("require('f1').send('Add a coupon', { submit = true })")
    nvim:wait("the second request", function()
      return nvim:records()[1].request == "Add a coupon"
    end)
    assert.equal("Fix it", nvim:records()[2].request)
    nvim:cmd("F1 resume typed")
    assert.same({ "--last" }, arguments(3))
    nvim:wait_message("F1 has no id for typed's conversation")
  end)

  it("doesn't run its task again", function()
    local lasting = require("f1.launch.arguments").lasting
    local agents = require("f1.agents").builtin()
    for _, case in ipairs({
      { "claude", { "fix it", "--model", "x" }, { "--model", "x" } },
      { "claude", { "--dangerously-skip-permissions", "fix it" }, { "--dangerously-skip-permissions" } },
      { "claude", { "--verbose", "go" }, { "--verbose" }, request = "go" },
      { "claude", { "--disallowedTools", "Edit", "Write" }, { "--disallowedTools", "Edit", "Write" } },
      { "claude", { "--append-system-prompt", "be brief", "-c" }, { "--append-system-prompt", "be brief" } },
      { "claude", { "--resume", "old", "--model=x", "--", "-go" }, { "--model=x" } },
      { "claude", { "--resume", "--verbose" }, { "--verbose" } },
      { "codex", { "resume", "--last", "-m", "x" }, { "-m", "x" } },
      { "gemini", { "-i", "go", "--yolo" }, { "--yolo" } },
    }) do
      local record = { args = case[2], dir = "/nowhere", request = case.request }
      assert.same(case[3], lasting(record, agents[case[1]]))
    end
  end)
end)

describe("a record", function()
  after_each(editor.stop_all)

  it("is the owner's alone, has a format, and holds nothing of the environment", function()
    start("F1 claude", { env = { TOKEN = "s3cret" }, setup = { agents = { claude = { env = { KEY = "s3cret" } } } } })
    reporter.turn(nvim, "c-1", "Fix the cart")
    local record = nvim:records()[1]
    local path = ("%s/%s.json"):format(state_folder(), record.id)
    assert.same(
      { "rwx------", "rw-------", 1 },
      { vim.fn.getfperm(state_folder()), vim.fn.getfperm(path), record.format }
    )
    assert.is_nil(files.read(path):find("s3cret"))
    assert.is_nil(files.read(path):find(reporter.environment(nvim).F1_LINK_ID))
  end)

  it("that is damaged, or of a later format, costs only itself", function()
    start("F1 claude name=fix")
    reporter.turn(nvim, "c-1", "Fix the cart")
    nvim:quit()
    local good = nvim:records()[1]
    local later, odd = vim.tbl_extend("force", good, { format = 2 }), vim.tbl_extend("force", good, { args = { 1 } })
    for index, text in ipairs({ "", '{"format":', "[]", "null", vim.json.encode(later), vim.json.encode(odd) }) do
      files.write(("%s/%s%d.json"):format(state_folder(), good.id, index), text)
    end
    another():cmd("F1 resume")
    assert.same({ 2, {} }, { #nvim:get("menus")[1], nvim:messages() })
  end)

  it("goes when it is too old, or the oldest when they take too much room, unless it runs", function()
    start("F1 claude")
    reporter.turn(nvim, "c-1", "Fix the cart")
    local running, day = nvim:records()[1], 86400
    local function add(id, age, bytes)
      local path = ("%s/%s.json"):format(state_folder(), id)
      files.write(path, vim.json.encode(vim.tbl_extend("force", running, { id = id, request = ("x"):rep(bytes) })))
      vim.uv.fs_utime(path, os.time() - age, os.time() - age)
    end
    local function ids()
      nvim:lua("require('f1.session.saved').prune()")
      return vim.fn.sort(vim.tbl_map(function(record)
        return record.id == running.id and "running" or record.id
      end, nvim:records()))
    end
    add(running.id, 99 * day, 1)
    add("a1", 29 * day, 1)
    add("a2", 31 * day, 1)
    assert.same({ "a1", "running" }, ids())
    add("b1", 10, 600000)
    add("b2", 20, 600000)
    assert.same({ "b1", "running" }, ids())
  end)

  it("that can't be written costs one message, and not the agent", function()
    nvim = editor.start({ setup = { mode = "off" } })
    files.write(state_folder(), "")
    reporter.install(nvim)
    nvim:cmd("F1 claude")
    nvim:wait_state("idle")
    nvim:wait_message("`:F1 resume` won't know this session")
    assert.equal(1, #nvim:messages())
  end)
end)

describe("a session file", function()
  after_each(editor.stop_all)

  for _, options in ipairs({ "", "+=localoptions", "-=terminal" }) do
    it(
      ("with 'sessionoptions'%s starts nothing, and a window that it brings back offers to"):format(options),
      function()
        start("edit src/cart.js | F1 claude name=fix")
        reporter.turn(nvim, "c-1", "Fix the cart")
        nvim:cmd(("set sessionoptions%s | mksession %s/Session.vim"):format(options == "" and "&" or options, nvim.dir))
        nvim:quit()
        another():cmd("source " .. nvim.dir .. "/Session.vim")
        assert.same({ {}, 1, "" }, { nvim:sessions(), #nvim:logged("start"), nvim:get("vim.v.errmsg") })
        if options ~= "-=terminal" then
          nvim:cmd("2wincmd w")
          nvim:wait("the offer", function()
            return nvim:lines()[1]:find("^fix %(claude%) +just now +Fix the cart")
          end)
          nvim:press("<CR>")
          assert.same({ "--resume", "c-1" }, arguments(2))
          nvim:wait("the user to be typing", function()
            return nvim:mode() == "t"
          end)
          assert.same({ 2, nvim:session().buf }, nvim:get("{ vim.fn.winnr('$'), vim.fn.winbufnr(2) }"))
        end
      end
    )
  end
end)
