local editor = require("support.editor")
local files = require("support.files")

local nvim

local function start(options, script)
  nvim = editor.start(options)
  if script then
    files.script(nvim.dir .. "/bin/claude", script)
  else
    nvim:install("claude", "boxed=1", "delay=400")
  end
  nvim:press(":edit src/cart.js<CR>", ":F1 claude mode=off<CR>")
  nvim:wait_screen(script and "done" or "stand-in")
end

local function window()
  return nvim:get(
    "{ buf = vim.fn.bufnr(), width = vim.fn.winwidth(0), top = vim.fn.line('w0'), line = vim.fn.line('.') }"
  )
end

describe("sessions", function()
  after_each(editor.stop_all)

  it("come through a closed tab with their size, their focus and no error", function()
    start()
    local before, resizes = nvim:pty_size(), #nvim:logged("resize")
    nvim:cmd("tabnew | tabclose")
    nvim:wait_logged("resize", resizes + 1)
    nvim:wait("one window for it", function()
      return nvim:get("#vim.fn.win_findbuf(vim.fn.bufnr())") == 1
    end)
    nvim:wait("the old size", function()
      return nvim:pty_size() == before
    end)
    assert.same({ "", {}, 2 }, { nvim:get("vim.v.errmsg"), nvim:messages(), nvim:get("#vim.api.nvim_list_wins()") })

    nvim:cmd("tabnew | tabclose")
    nvim:cmd("F1 stop")
    nvim:wait("its windows to close", function()
      return nvim:get("#vim.api.nvim_list_wins()") == 1
    end)
    assert.same({ "", {}, 1 }, { nvim:get("vim.v.errmsg"), nvim:messages(), nvim:get("#vim.api.nvim_list_wins()") })
  end)

  it("are freed once they are stopped", function()
    start()
    nvim:lua("_G.weak = setmetatable(require('f1.session').all(), { __mode = 'v' })")
    assert.equal(1, nvim:get("#weak"))
    -- Neovim frees a job's callbacks once it has been idle for 'updatetime'.
    nvim:cmd("set updatetime=50 | F1 stop")
    nvim:wait("the session to be collected", function()
      return nvim:lua("jit.flush() collectgarbage() return #weak == 0")
    end)
  end)

  it("are any number, named, listed with their states, and stopped one by one", function()
    start()
    nvim:cmd("F1 claude")
    nvim:cmd("F1 new claude mode=off")
    nvim:cmd("F1 new claude mode=off name=tests")
    nvim:wait("three idle agents", function()
      return nvim:get("require('f1').status()") == "claude idle · claude-2 idle · tests idle"
    end)
    assert.equal(2, nvim:get("vim.fn.winnr('$')"))

    nvim:lua("picks = { 'claude-2' }")
    nvim:cmd("F1 sessions")
    nvim:wait("the choice", function()
      return window().buf == nvim:sessions()[2].buf
    end)
    assert.matches("^tests +idle +.*project$", nvim:get("menus")[1][3])
    nvim:cmd("F1 stop")
    nvim:cmd("F1 stop tests")
    assert.equal("claude idle", nvim:get("require('f1').status()"))
    nvim:wait("two agents to end", function()
      return #vim.tbl_filter(function(entry)
        return files.is_running(entry.pid)
      end, nvim:logged("start")) == 1
    end)
  end)

  it("take turns in their window without putting the user's file in Insert mode", function()
    start()
    nvim:cmd("F1 new claude mode=off")
    nvim:wait_logged("start", 2)
    nvim:press("<C-\\><C-n>", "<C-w>h")
    nvim:lua("require('f1').send('x', { session = 'claude', submit = true, focus = false })")
    nvim:wait_logged("message")
    assert.same({ "n", "cart.js" }, { nvim:mode(), nvim:get("vim.fn.expand('%:t')") })
  end)

  it("give one notice when they finish or need the user out of view", function()
    start()
    nvim:press("seen<CR>")
    nvim:wait_screen("only a stand-in")
    nvim:wait_state("idle")
    nvim:press("hello<CR><F1>")
    nvim:wait_message("claude has finished")
    nvim:press("<F1>", "ASK<CR><F1>")
    nvim:wait_message("claude is waiting for your answer")
    assert.equal(2, #nvim:messages())
  end)

  it("get the right root with 'autochdir', from a subfolder, and in two tabs", function()
    nvim = editor.start({ setup = { mode = "off" } })
    nvim:install("claude", "boxed=1")
    local other = files.project(nvim.dir .. "/other")
    nvim:press(":set autochdir | edit src/cart.js<CR>", ":F1 claude<CR>")
    nvim:wait_logged("start")
    nvim:press("<C-\\><C-n>", (":tabedit %s/src/pay.js<CR>"):format(other), ":F1 claude<CR>")
    nvim:wait_logged("start", 2)
    assert.same({ nvim.root, other }, nvim:texts("start"))
    nvim:press("<F1>", "gT", "<F1>", "<F1>")
    assert.equal(nvim:sessions()[1].buf, window().buf)
  end)
end)

describe("the terminal", function()
  after_each(editor.stop_all)

  it("gets Esc and double Esc, whatever is mapped globally", function()
    start({ before = "vim.cmd([[tnoremap <Esc> <C-\\><C-n>]]) vim.cmd([[tnoremap <Esc><Esc> <C-\\><C-n>]])" })
    nvim:press("<Esc>", "<Esc><Esc>")
    nvim:wait_logged("key", 3)
    assert.same({ { "\27", "\27", "\27" }, "t" }, { nvim:texts("key"), nvim:mode() })
  end)

  it("keeps the place and the mode when the user scrolls back, leaves and returns", function()
    start(nil, "seq 300; echo done; sleep 60")
    nvim:press("<C-\\><C-n>", "100Gzt5j")
    local place = window()
    nvim:press("<C-w>h", "<C-w>l")
    assert.same({ place, "nt" }, { window(), nvim:mode() })
    nvim:press("<F1>", "<F1>")
    assert.same({ place, "nt" }, { window(), nvim:mode() })

    nvim:cmd([[tnoremap <C-h> <C-\><C-n><C-w>h]])
    nvim:press("i", "<C-h>")
    assert.equal("n", nvim:mode())
    nvim:press("<C-w>l")
    assert.equal("t", nvim:mode())
  end)

  for _, side in ipairs({ "right", "bottom", "float" }) do
    it("keeps its size and the cursor over ten toggles, at the " .. side, function()
      start({ setup = { window = { side = side } } })
      nvim:cmd(({ right = "vertical resize 50", bottom = "resize 9", float = "" })[side])
      nvim:press("typed")
      local function geometry()
        return nvim:get("{ vim.fn.winwidth(0), vim.fn.winheight(0), vim.fn.line('.'), vim.fn.mode() }")
      end
      nvim:wait_screen("typed")
      local first = geometry()
      for _ = 1, 10 do
        nvim:press("<F1>")
        assert.same({ "n", "cart.js" }, { nvim:mode(), nvim:get("vim.fn.expand('%:t')") })
        nvim:press("<F1>")
      end
      assert.same(first, geometry())
      assert.equal("t", first[4])
    end)
  end

  it("lets the user's own window keys through, and goes on typing if they lead nowhere", function()
    local before = "vim.keymap.set('n', '<C-h>', '<C-w>h') vim.keymap.set('n', '<C-l>', '<C-w>l')"
    start({ before = before, setup = { window = { keys = { "<C-h>", "<C-l>" } } } })
    local function wait_for(name, mode)
      nvim:wait(name .. " in mode " .. mode, function()
        return nvim:get("vim.bo.filetype") == name and nvim:mode() == mode
      end)
    end
    nvim:press("<C-l>")
    wait_for("f1", "t")
    nvim:press("<C-h>")
    wait_for("javascript", "n")
    nvim:press("<C-l>")
    wait_for("f1", "t")
    assert.same({}, nvim:logged("key"))
  end)

  it("is not taken over by <C-w>= or :edit", function()
    start({ before = "vim.o.number = true" })
    local agent = window()
    nvim:press("<C-\\><C-n>", "<C-w>=", ":edit +3 src/pay.js<CR>")
    assert.same({ "pay.js", 3, 1 }, nvim:get("{ vim.fn.expand('%:t'), vim.fn.line('.'), vim.fn.winnr() }"))
    assert.same({ true, "", "n" }, nvim:get("{ vim.wo.number, vim.wo.winbar, vim.fn.mode() }"))
    assert.same({ agent.buf, agent.width }, nvim:get("{ vim.fn.winbufnr(2), vim.fn.winwidth(2) }"))
  end)

  it("hides when it is the last window", function()
    start()
    nvim:press("<C-\\><C-n>", "<C-w>o", "<F1>")
    assert.same({ "cart.js", 1 }, nvim:get("{ vim.fn.expand('%:t'), vim.fn.winnr('$') }"))
    nvim:press("<F1>")
    assert.equal(64, window().width)
  end)

  it("opens path:line with gf in an editing window", function()
    start(nil, "echo 'see (src/pay.js:4:3). done'; sleep 60")
    nvim:press("<C-\\><C-n>", "gg0fp", "gf")
    assert.same({ "pay.js", 4, 3 }, nvim:get("{ vim.fn.expand('%:t'), vim.fn.line('.'), vim.fn.col('.') }"))
    assert.same({ 1, 2 }, nvim:get("{ vim.fn.winnr(), vim.fn.winnr('$') }"))
  end)

  it("finds paths as agents print them", function()
    nvim = editor.start({ files = { ["app/(shop)/[id].tsx"] = "" } })
    for row, expected in pairs({
      ["● Read(src/pay.js)"] = { "src/pay.js" },
      ["in `src/pay.js:12`,"] = { "src/pay.js", 12 },
      ["see @src/pay.js#L2-3"] = { "src/pay.js", 2 },
      ["edited src/pay.js."] = { "src/pay.js" },
      ["the app/(shop)/[id].tsx:7"] = { "app/(shop)/[id].tsx", 7 },
    }) do
      local path, line = require("f1.ui.keys").place_at(row, 12, nvim.root)
      assert.same(expected, { path and path:sub(#nvim.root + 2), line }, row)
    end
  end)
end)

describe("quitting", function()
  after_each(editor.stop_all)

  local STUBBORN = [[trap '' HUP TERM; sleep 60 & echo $$ $! > "$HOME/pids"; echo done; wait]]

  local function assert_no_agent_left()
    local agent, child = files.read(nvim.home .. "/pids"):match("(%d+) (%d+)")
    assert.is_true(vim.wait(10000, function()
      return not files.is_running(agent) and not files.is_running(child)
    end, 50))
  end

  for _, keys in ipairs({ ":wqa<CR>", "<Cmd>xa<CR>" }) do
    for _, edit in ipairs({ "", "ggdG" }) do
      it(("with %s%s ends an agent that ignores SIGHUP"):format(edit, keys), function()
        start(nil, STUBBORN)
        nvim:press("<F1>", edit)
        vim.rpcnotify(nvim.job, "nvim_input", keys)
        nvim:wait_exit()
        assert.equal(edit ~= "", files.read(nvim.root .. "/src/cart.js") == "")
        assert_no_agent_left()
      end)
    end
  end

  it("by kill -9 ends it too", function()
    start(nil, STUBBORN)
    nvim:kill()
    assert_no_agent_left()
  end)

  for _, keys in ipairs({ ":wqa<CR>", "<Cmd>wqa<CR>", "<Cmd>lua pcall(vim.cmd.wqa)<CR>" }) do
    it("with " .. keys .. " costs no agent when a write fails", function()
      start()
      nvim:cmd("autocmd BufWritePre *.js let g:tried = 1 | throw 'no'")
      nvim:press("<F1>", "dd", keys, "<Esc>")
      nvim:wait("the write", function()
        return nvim:get("vim.g.tried")
      end)
      nvim:lua("require('f1').send('still there?')")
      assert.equal("still there?", nvim:wait_logged("paste").text)
    end)
  end

  it("with :wqa costs no agent when the user won't overwrite a changed file", function()
    start()
    nvim:press("<F1>", "dd")
    files.write(nvim.root .. "/src/cart.js", "the agent's\n")
    vim.uv.fs_utime(nvim.root .. "/src/cart.js", os.time() + 9, os.time() + 9)
    nvim:press(":wqa<CR>", "n", "<Esc>")
    nvim:lua("require('f1').send('still there?')")
    assert.equal("still there?", nvim:wait_logged("paste").text)
    assert.equal("the agent's\n", files.read(nvim.root .. "/src/cart.js"))
  end)

  it("after :mksession leaves a session file that starts nothing", function()
    start()
    nvim:cmd("mksession " .. nvim.dir .. "/Session.vim")
    assert.is_nil(files.read(nvim.dir .. "/Session.vim"):find("term://", 1, true))
    nvim:quit()
    local later = editor.start({ beside = nvim })
    later:cmd("source " .. nvim.dir .. "/Session.vim")
    assert.same({}, later:get("vim.tbl_filter(function(chan) return chan.pty end, vim.api.nvim_list_chans())"))
  end)

  it("that Neovim refuses costs no agent", function()
    start()
    nvim:press("<F1>", "dd")
    assert.has_error(function()
      nvim:cmd("qa")
    end)
    nvim:lua("require('f1').send('still there?')")
    assert.equal("still there?", nvim:wait_logged("paste").text)
  end)
end)

describe("a buffer", function()
  after_each(editor.stop_all)

  it("reloads while the terminal has the focus, unless it has unsaved changes", function()
    start({ before = "vim.o.autoread = false" })
    nvim:press("<F1>", ":split src/pay.js<CR>", "ccmine<Esc>", ":split src/new.js<CR>", "<F1>")
    for _, name in ipairs({ "cart", "pay", "new" }) do
      files.write(("%s/src/%s.js"):format(nvim.root, name), "the agent's\n")
    end
    local function first_line(name)
      return nvim:get("vim.fn.getbufoneline(..., 1)", name)
    end
    nvim:wait("the reload", function()
      return first_line("cart.js") == "the agent's" and first_line("new.js") == "the agent's"
    end)
    assert.same({ "mine", "t" }, { first_line("pay.js"), nvim:mode() })
  end)
end)
