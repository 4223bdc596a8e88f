-- The workspace's promise, as it is kept from inside Neovim. tests/workspace/ has the odd files.
local editor = require("support.editor")
local files = require("support.files")

local OURS = "# Ours\n\nBe kind.\n"
local nvim, before

local function launch(options, mode)
  nvim = editor.start(options)
  nvim:install("claude", "boxed=1", "delay=60000")
  before = nvim:snapshot()
  nvim:cmd("F1 claude mode=" .. (mode or "smart"))
  nvim:wait_state(mode and "idle" or "priming")
  nvim:wait_file(".f1/project-map.md")
  assert.are_not.same(before, nvim:snapshot())
  return nvim
end

local function stop()
  nvim:cmd("F1 stop")
  nvim:wait("the exit", function()
    return vim.list_contains(nvim:states(), "exited")
  end)
end

describe("the workspace comes back", function()
  after_each(editor.stop_all)

  for name, action in pairs({
    ["the agent exits"] = 'call chansend(&channel, "\\<C-d>")',
    ["its buffer is wiped"] = "bwipeout!",
    ["the session is stopped"] = "F1 stop",
  }) do
    it("when " .. name, function()
      launch():cmd(action)
      nvim:wait_restored(before)
      assert.same({}, nvim:messages())
    end)
  end

  it("when Neovim quits, or is told to end", function()
    for _, signal in ipairs({ "quit", "sigterm", "sighup" }) do
      launch()
      nvim[signal == "quit" and "quit" or "kill"](nvim, signal)
      assert.same(before, nvim:snapshot())
    end
  end)

  it("when Neovim quits at any moment of a launch", function()
    for ms = 0, 60, 4 do
      nvim = editor.start()
      nvim:install("claude", "boxed=1")
      before = nvim:snapshot()
      vim.rpcnotify(nvim.job, "nvim_command", ("execute 'F1 claude' | call wait(%d, 'v:false') | qa!"):format(ms))
      nvim:wait_exit()
      assert.same(before, nvim:snapshot())
    end
  end)

  it("when the agent can't start, whose message stays on the screen", function()
    nvim = editor.start()
    files.script(nvim.dir .. "/bin/claude", "echo 'bad flag' >&2; exit 2")
    before = nvim:snapshot()
    nvim:cmd("F1 claude")
    nvim:wait_state("exited")
    nvim:wait_restored(before)
    nvim:press("j")
    assert.matches("bad flag", table.concat(nvim:lines()))
  end)

  it("after the last of several launches, from several Neovims", function()
    local first = launch()
    local second = editor.start({ beside = first })
    second:cmd("F1 claude")
    second:wait_state("priming")
    first:quit()
    assert.matches("addToCart", files.read(second.root .. "/.f1/project-map.md"))
    second:cmd("F1 stop")
    second:wait_restored(before)
  end)

  it("after the last of two Neovims with different names", function()
    local first = launch({ env = { NVIM_APPNAME = "configs/mine" } })
    local second = editor.start({ beside = first })
    second:cmd("F1 claude")
    second:wait_state("priming")
    first:quit()
    assert.matches("addToCart", files.read(second.root .. "/.f1/project-map.md"))
    second:quit()
    assert.same(before, second:snapshot())
  end)

  it("from a journal that version 0.1 left under another name", function()
    launch():kill()
    local state = nvim.home .. "/.local/state/"
    assert(vim.uv.fs_rename(state .. "nvim", state .. "mine"))
    local later = editor.start({ beside = nvim, env = { NVIM_APPNAME = "mine" } })
    later:cmd("F1 clean")
    later:wait_restored(before)
  end)

  for _, use in ipairs({ "F1 clean", "F1 sessions", "lua require('f1').map({}, function() end)" }) do
    it("after kill -9, at `" .. use .. "` in another project", function()
      launch({ files = { ["AGENTS.md"] = OURS } }, "memory"):kill()
      local later = editor.start({ beside = nvim })
      later:cmd("cd " .. files.project(nvim.dir .. "/other") .. " | checkhealth f1")
      later:wait("the report", function()
        return table.concat(later:lines(), "\n"):find("project is pending cleanup:.*AGENTS.md")
      end)
      later:cmd(use)
      later:wait_message("Restored " .. nvim.root)
      assert.same(before, nvim:snapshot())
    end)
  end
end)

describe("AGENTS.md in a buffer", function()
  after_each(editor.stop_all)

  local function assert_saves_quietly(text)
    nvim:cmd("checktime")
    assert.equal(text, table.concat(nvim:lines(), "\n") .. "\n")
    nvim:press(":w<CR>")
    assert.equal("n", nvim:mode())
    assert.equal(text, files.read(nvim.root .. "/AGENTS.md"))
    assert.is_nil(nvim:get("vim.fn.execute('messages')"):match("[WE]%d+:"))
  end

  it("that was modified before the launch keeps its typing", function()
    nvim = editor.start({ files = { ["AGENTS.md"] = OURS } })
    nvim:install("claude", "boxed=1")
    nvim:press(":edit AGENTS.md<CR>", "GoTyped.<Esc>", ":F1 claude<CR>")
    nvim:wait_ready()
    nvim:press("<F1>")
    assert_saves_quietly(OURS .. "Typed.\n")
  end)

  for _, keys in ipairs({ "", "GoTyped.<Esc>", "GoTyped.<Esc>:w<CR>" }) do
    it("that was opened with the block in it loses only the block, after " .. vim.inspect(keys), function()
      launch({ files = { ["AGENTS.md"] = OURS } }, "memory")
      nvim:press("<F1>", ":edit AGENTS.md<CR>", keys)
      assert.matches("F1%-MEMORY", table.concat(nvim:lines()))
      stop()
      assert.equal(keys == "GoTyped.<Esc>", nvim:get("vim.bo.modified"))
      assert_saves_quietly(OURS .. (keys == "" and "" or "Typed.\n"))
    end)
  end

  for _, keys in ipairs({ "u", "u:w<CR>" }) do
    it("loses the block at :F1 clean when it came back with " .. keys, function()
      launch({ files = { ["AGENTS.md"] = OURS } }, "memory")
      nvim:press("<F1>", ":edit AGENTS.md<CR>")
      stop()
      nvim:wait("the block to go", function()
        return #nvim:lines() == 3
      end)
      nvim:press(keys)
      assert.matches("F1%-MEMORY", table.concat(nvim:lines()))
      nvim:cmd("F1 clean")
      nvim:wait("the block to go again", function()
        return #nvim:lines() == 3
      end)
      assert_saves_quietly(OURS)
    end)
  end

  it("that is Latin-1 with CRLF loses only the block too", function()
    launch({ files = { ["AGENTS.md"] = "# Caf\233\r\nBe kind.\r\n" } }, "memory")
    nvim:press("<F1>", ":edit AGENTS.md<CR>", "GoTyped.<Esc>")
    stop()
    assert.same({ "# Café", "Be kind.", "Typed." }, nvim:lines())
  end)

  it("that F1 made keeps what was typed into it", function()
    launch():press("<F1>", ":edit AGENTS.md<CR>", "GoTyped.<Esc>")
    stop()
    assert.is_nil(files.read(nvim.root .. "/AGENTS.md"))
    assert_saves_quietly("Typed.\n")
  end)

  for _, keys in ipairs({ "", "GoTyped.<Esc>" }) do
    it("that is open in another Neovim is not left with the block, after " .. vim.inspect(keys), function()
      local first = launch({ files = { ["AGENTS.md"] = OURS } }, "memory")
      nvim = editor.start({ beside = first })
      nvim:press(":edit AGENTS.md<CR>", keys)
      first:quit()
      nvim:wait("the block to go", function()
        return not table.concat(nvim:lines()):find("F1-MEMORY", 1, true)
      end)
      assert_saves_quietly(OURS .. (keys == "" and "" or "Typed.\n"))
    end)
  end
end)

describe("a launch is plain, and says why,", function()
  after_each(editor.stop_all)

  local function assert_plain(why, also)
    nvim:install("claude", "boxed=1")
    nvim:cmd("F1 claude")
    nvim:wait_state("idle")
    local expected = { nvim:wait_message(why), also and nvim:wait_message(also) }
    assert.same(vim.fn.sort(expected), vim.fn.sort(nvim:messages()))
    assert.same({}, nvim:logged("paste"))
  end

  it("in the home folder", function()
    nvim = editor.start()
    nvim:cmd("cd ~")
    assert_plain("this is your home folder")
    assert.is_nil(vim.uv.fs_stat(nvim.home .. "/.f1"))
  end)

  it("when .f1 is a link out of the project", function()
    nvim = editor.start()
    vim.fn.mkdir(nvim.dir .. "/outside")
    vim.uv.fs_symlink("../outside", nvim.root .. "/.f1")
    before = nvim:snapshot()
    assert_plain(".f1")
    assert.same({ before, {} }, { nvim:snapshot(), files.snapshot(nvim.dir .. "/outside") })
  end)

  it("when the journal can't be written", function()
    nvim = editor.start()
    files.write(nvim.home .. "/.local/state/nvim/f1", "a file in the folder's place")
    before = nvim:snapshot()
    assert_plain("state/nvim/f1/workspaces", "`:F1 resume` won't know this session")
    assert.same(before, nvim:snapshot())
  end)
end)

describe("a project", function()
  after_each(editor.stop_all)

  it("with an AGENTS.md in a subfolder gets no CLAUDE.md, which would hide it", function()
    launch({ files = { ["src/AGENTS.md"] = OURS } })
    assert.matches("F1%-MEMORY:START", files.read(nvim.root .. "/AGENTS.md"))
    assert.is_nil(files.read(nvim.root .. "/CLAUDE.md"))
  end)

  it("below a .claude/AGENTS.md gets no CLAUDE.md either", function()
    nvim = editor.start()
    files.write(nvim.dir .. "/.claude/AGENTS.md", OURS)
    assert.is_true(nvim:get("require('f1.smart').prepare_context(..., 'claude')", nvim.root))
    assert.is_nil(files.read(nvim.root .. "/CLAUDE.md"))
  end)

  it("below a repository of dotfiles is its own folder", function()
    nvim = editor.start()
    files.project(nvim.home, { ["code/new/a.c"] = "" })
    local new = nvim.home .. "/code/new"
    assert.equal(new, nvim:get("require('f1.core.project').root(...)", new))
    assert.is_true(nvim:get("require('f1.smart').prepare_context(..., 'claude')", new))
    assert.equal("", files.git(nvim.home, "status", "--porcelain", "code"))
  end)

  it("can't stand in for a program through a relative entry of PATH", function()
    nvim = editor.start()
    files.script(nvim.root .. "/graphify", "true")
    nvim:lua("vim.env.PATH = '.::' .. vim.env.PATH")
    assert.is_nil(nvim:get("require('f1.core.project').program('graphify')"))
    assert.equal(nvim.dir .. "/bin/git", nvim:get("require('f1.core.project').program('git')"))
  end)

  it("whose path has spaces, accents and bytes that aren't UTF-8 is primed and restored", function()
    nvim = editor.start()
    local root = nvim.dir .. (vim.fn.has("mac") == 1 and "/my café %d $HOME" or "/my café \255 %d $HOME")
    vim.uv.fs_rename(nvim.root, root)
    nvim.root = root
    nvim:install("claude", "boxed=1")
    before = nvim:snapshot()
    nvim:lua("require('f1').open('claude', { cwd = ... })", root .. "/src")
    nvim:wait_ready()
    assert.same({ root, before, {} }, { nvim:session().root, nvim:snapshot(), nvim:messages() })
  end)
end)
