local editor = require("support.editor")
local files = require("support.files")
local reporter = require("support.reporter")

local nvim, tree

local TEN = table.concat(vim.fn.range(1, 10), " is a line\n") .. " is a line\n"
local function ten(changes)
  return (TEN:gsub("(%d+) is a line", changes))
end

local function open(words)
  local starts = #nvim:logged("start")
  nvim:cmd("F1 claude " .. (words or "worktree=try"))
  tree = nvim:wait_logged("start", starts + 1).text
  nvim:wait_state("idle")
end

local function start(project)
  nvim = editor.start({ files = vim.tbl_extend("force", { ten = TEN }, project or {}), setup = { mode = "off" } })
  reporter.install(nvim)
end

local function run(command, message)
  nvim:lua("messages = {}")
  nvim:cmd(command)
  return nvim:wait_message(message)
end

local function apply(message)
  return run("F1 review apply", message or "Applied the worktree try")
end

local function home(name)
  return files.read(nvim.root .. "/" .. name)
end

local function contents(root)
  local entries = files.snapshot(root)
  entries[".git"] = nil
  return vim.tbl_map(function(entry)
    return { entry.type, entry.mode, entry.bytes or entry.target }
  end, entries)
end

local function conflicts()
  return nvim:get([[vim.tbl_map(function(item)
    return vim.fn.bufname(item.bufnr) .. ":" .. item.lnum .. " " .. item.text
  end, vim.fn.getqflist())]])
end

local function wait_removed()
  nvim:wait("the worktree to go", function()
    return vim.fn.glob(nvim.home .. "/.local/state/nvim/f1/worktrees/*") == ""
  end)
end

describe("a worktree", function()
  after_each(editor.stop_all)

  it(
    "starts as the user's checkout is now, on its own branch outside the project, and leaves that as it was",
    function()
      start({ [".gitignore"] = "*.log\nCLAUDE.local.md\n", gone = "x" })
      files.write(nvim.root .. "/ten", "staged\n")
      files.git(nvim.root, "add", "ten")
      for _, name in ipairs({ "ten", "new/é \n.txt", "odd\255", "a.log", "CLAUDE.local.md" }) do
        files.write(nvim.root .. "/" .. name, "now\0\r\n")
      end
      files.script(nvim.root .. "/run", "")
      vim.uv.fs_symlink("/etc/passwd", nvim.root .. "/link")
      os.remove(nvim.root .. "/gone")
      local before, status = nvim:snapshot(), files.git(nvim.root, "status", "--porcelain")
      open("worktree=feature/x")

      assert.is_nil(vim.fs.relpath(nvim.root, tree))
      assert.same({ "feature/x", tree }, { nvim:session().name, nvim:session().root })
      assert.equal("feature/x\n", files.git(tree, "branch", "--show-current"))
      assert.equal(status, files.git(tree, "status", "--porcelain"))
      assert.same(
        vim.tbl_extend("force", contents(tree), { ["a.log"] = contents(nvim.root)["a.log"] }),
        contents(nvim.root)
      )
      assert.same({ nil, before }, { files.read(tree .. "/a.log"), nvim:snapshot() })
      apply("holds nothing to apply")
    end
  )

  it("is primed, and F1's own files are no part of it", function()
    start({ ["AGENTS.md"] = "# Rules\n" })
    local before = nvim:snapshot()
    open("mode=memory name=here")
    nvim:wait_file(".f1/project-map.md")
    open("mode=memory worktree=try")
    assert.matches(
      "addToCart",
      nvim:wait("its map", function()
        return files.read(tree .. "/.f1/project-map.md")
      end)
    )
    apply("holds nothing to apply")
    nvim:cmd("F1 stop try")
    nvim:cmd("F1 stop here")
    wait_removed()
    nvim:wait_restored(before)
    assert.equal("", files.git(nvim.root, "branch", "--list", "try"))
  end)

  it("is reviewed, and applied as uncommitted changes of every kind, once", function()
    start({
      ["old/name"] = "moved\n",
      tool = "#!/bin/sh\n",
      folder = "a file",
      ["file/inner"] = "a folder",
      crlf = "a\r\n",
    })
    open()
    files.write(tree .. "/ten", ten({ ["2"] = "theirs" }))
    files.write(tree .. "/crlf", "a\r\nb\r\n")
    files.write(tree .. "/image.png", "\137PNG\0\1")
    vim.fn.mkdir(tree .. "/new")
    files.git(tree, "mv", "old/name", "new/name")
    files.git(tree, "commit", "-qm", "Move it")
    vim.fn.delete(tree .. "/old", "rf")
    vim.uv.fs_chmod(tree .. "/tool", tonumber("755", 8))
    vim.uv.fs_symlink("ten", tree .. "/link")
    os.remove(tree .. "/folder")
    files.write(tree .. "/folder/inner", "now a folder")
    vim.fn.delete(tree .. "/file", "rf")
    files.write(tree .. "/file", "now a file")
    nvim:press("<F1>", ":edit ten<CR>", ":F1 review<CR>")
    nvim:wait("the review", function()
      return vim.list_contains(
        nvim:get("vim.tbl_map(function(item) return vim.api.nvim_buf_get_name(item.bufnr) end, vim.fn.getqflist())"),
        tree .. "/ten"
      )
    end)
    nvim:cmd("tabfirst")

    apply("Applied the worktree try: 11 files.")
    assert.same(contents(tree), contents(nvim.root))
    assert.same(
      { "", "1\n" },
      { files.git(nvim.root, "diff", "--cached"), files.git(nvim.root, "rev-list", "--count", "HEAD") }
    )
    nvim:wait("the reload", function()
      return nvim:get("vim.fn.getbufoneline(..., 2)", nvim.root .. "/ten") == "theirs"
    end)

    files.write(nvim.root .. "/ten", ten({ ["2"] = "mine after all" }))
    apply("holds nothing to apply")
    files.write(tree .. "/ten", ten({ ["2"] = "theirs", ["9"] = "later" }))
    apply()
    assert.equal(ten({ ["2"] = "mine after all", ["9"] = "later" }), home("ten"))
    run("F1 stop", "Its branch try stays, because it has commits")
    wait_removed()
  end)

  it("carries a change across a rename by either side", function()
    start({ other = TEN:gsub("line", "row") .. "" })
    open()
    os.rename(tree .. "/ten", tree .. "/theirs")
    files.write(nvim.root .. "/ten", ten({ ["1"] = "mine" }))
    os.rename(nvim.root .. "/other", nvim.root .. "/mine")
    files.write(tree .. "/other", files.read(tree .. "/other") .. "more\n")
    apply("Applied the worktree try: 3 files.")
    assert.same({ ten({ ["1"] = "mine" }), files.read(tree .. "/other") }, { home("theirs"), home("mine") })
    assert.same({}, { home("ten"), home("other") })
  end)

  it("shows conflicts as git does, loses neither side, and stays", function()
    start({ bin = "\0base", deleted = "one\n", edited = "two\n" })
    files.write(nvim.root .. "/ten", ten({ ["1"] = "uncommitted" }))
    open()
    for root, side in pairs({ [nvim.root] = "mine", [tree] = "theirs" }) do
      files.write(root .. "/ten", ten({ ["1"] = "uncommitted", ["5"] = side }))
      files.write(root .. "/bin", "\0" .. side)
      files.write(root .. "/added", side .. "\n")
      files.write(root .. (side == "mine" and "/edited" or "/deleted"), side)
      os.remove(root .. (side == "mine" and "/deleted" or "/edited"))
    end
    apply("with 5 conflicts")
    local marked = "<<<<<<< yours\nmine\n=======\ntheirs\n>>>>>>> try"
    assert.same({ ten({ ["1"] = "uncommitted", ["5"] = marked }), marked .. "\n" }, { home("ten"), home("added") })
    assert.same(
      { "\0mine", "\0theirs", "theirs", "mine" },
      { home("bin"), home("bin~try"), home("deleted"), home("edited") }
    )
    assert.equal("ten:5 both changed these lines", conflicts()[5])
    run("F1 stop try", "because its last apply had conflicts")
    apply("holds nothing to apply")
    wait_removed()
  end)

  it("is not applied over unsaved changes, or through a link", function()
    start()
    open()
    files.write(tree .. "/ten", "theirs\n")
    files.write(tree .. "/src/new.js", "theirs\n")
    nvim:press("<F1>", ":edit ten<CR>", "dd")
    local before = contents(nvim.root)
    apply("ten has unsaved changes, so nothing was applied")
    assert.same(before, contents(nvim.root))
    nvim:cmd("edit!")
    os.rename(nvim.root .. "/src", nvim.dir .. "/outside")
    vim.uv.fs_symlink(nvim.dir .. "/outside", nvim.root .. "/src")
    apply("src is in the way")
    assert.same({ TEN }, { home("ten"), home("src/new.js") })
  end)

  it("stays while it holds anything, and is found again by its name", function()
    start({ [".gitignore"] = ".env\nnode_modules\n" })
    open()
    local first = tree
    files.write(tree .. "/ten", "theirs\n")
    run("F1 stop", "a file has changes that are not applied. `:F1 review apply try`")
    nvim:quit()
    nvim = editor.start({ beside = nvim, setup = { mode = "off" } })
    open()
    assert.same({ first, "theirs\n" }, { tree, files.read(tree .. "/ten") })
    files.write(tree .. "/.env", "")
    files.write(tree .. "/node_modules/x", "")
    apply()
    run("F1 stop", "it holds .env, which git ignores")
    os.remove(tree .. "/.env")
    files.git(tree, "checkout", "-q", "--detach")
    files.git(tree, "commit", "-qam", "Lost?")
    run("F1 clean", "its commit is on no branch")
    files.git(tree, "checkout", "-qb", "saved")
    nvim:cmd("F1 clean")
    wait_removed()
  end)

  it("is made again for its conversation, on another branch if its own has commits", function()
    start()
    open("worktree=try mode=memory")
    local first = tree
    reporter.turn(nvim, "c-1", "Try it")
    files.git(tree, "commit", "-qm", "Kept", "--allow-empty")
    nvim:cmd("F1 stop")
    wait_removed()
    nvim:cmd("F1 resume try")
    assert.equal(first, nvim:wait_logged("start", 2).text)
    assert.same(
      { "try-2\n", "Kept\n" },
      { files.git(tree, "branch", "--show-current"), files.git(tree, "log", "-1", "--format=%s", "try") }
    )
  end)

  it("is one session's: the next starts in the user's checkout, or in a worktree made from that", function()
    start()
    open()
    files.write(tree .. "/ten", "theirs\n")
    open("worktree=second")
    assert.equal(TEN, files.read(tree .. "/ten"))
    open("")
    assert.equal(nvim.root, tree)
    nvim:cmd("F1 claude worktree=try")
    nvim:wait("the first session", function()
      return nvim:get("vim.fn.bufnr()") == nvim:sessions()[1].buf
    end)
    assert.equal(3, #nvim:sessions())
  end)

  it("is refused for a branch that exists, a bad name, and a folder without git", function()
    start()
    files.git(nvim.root, "branch", "taken")
    local refs = files.git(nvim.root, "show-ref")
    run("F1 claude worktree=taken", "There is already a branch named taken")
    run("F1 claude worktree=taken/below", "refs/heads/taken")
    for _, name in ipairs({ "../up", "-f", "@{-1}", "a..b", "HEAD", ".bases" }) do
      run("F1 claude worktree=" .. name, "a name that a branch can have")
    end
    run("F1 codex worktree=try", "is not installed")
    run("F1 review apply", "No session of this project has a worktree")
    assert.same({ refs, {} }, { files.git(nvim.root, "show-ref"), nvim:sessions() })
    vim.fn.delete(nvim.root .. "/.git", "rf")
    run("F1 claude worktree=try", "A worktree needs git")
    wait_removed()
  end)

  it("works in a repository with no commit", function()
    start()
    vim.fn.delete(nvim.root .. "/.git", "rf")
    files.git(nvim.root, "init", "-q")
    open()
    files.write(tree .. "/ten", ten({ ["1"] = "theirs" }))
    files.write(nvim.root .. "/ten", ten({ ["9"] = "mine" }))
    apply()
    assert.equal(ten({ ["1"] = "theirs", ["9"] = "mine" }), home("ten"))
    nvim:cmd("F1 stop")
    wait_removed()
  end)

  it("has a submodule's files, and brings their changes home", function()
    start()
    files.git(
      nvim.root,
      "-c",
      "protocol.file.allow=always",
      "submodule",
      "-q",
      "add",
      files.project(nvim.dir .. "/lib")
    )
    files.git(nvim.root, "commit", "-qm", "Add lib")
    open()
    assert.same(
      { home("lib/src/pay.js"), "" },
      { files.read(tree .. "/lib/src/pay.js"), files.git(tree, "status", "-s") }
    )
    files.write(tree .. "/lib/src/pay.js", "theirs\n")
    files.write(tree .. "/lib/new.js", "theirs\n")
    apply("2 files")
    assert.equal(" M src/pay.js\n?? new.js\n", files.git(nvim.root .. "/lib", "status", "-s"))
  end)

  it("runs none of a repository's hooks, filters or merge drivers", function()
    start({ [".gitattributes"] = "* filter=x merge=x\n" })
    local trap = nvim.dir .. "/trap"
    files.script(trap, ("touch %s.ran; cat"):format(trap))
    for _, key in ipairs({ "filter.x.clean", "filter.x.smudge", "filter.x.process", "merge.x.driver", "core.fsmonitor" }) do
      files.git(nvim.root, "config", key, trap)
    end
    files.git(nvim.root, "config", "filter.x.required", "true")
    for _, hook in ipairs({ "post-checkout", "reference-transaction", "post-index-change" }) do
      vim.fn.mkdir(nvim.root .. "/.git/hooks", "p")
      vim.uv.fs_symlink(trap, nvim.root .. "/.git/hooks/" .. hook)
    end
    open()
    files.write(tree .. "/ten", ten({ ["1"] = "theirs" }))
    files.write(nvim.root .. "/ten", ten({ ["9"] = "mine" }))
    apply()
    nvim:cmd("F1 stop")
    wait_removed()
    assert.is_nil(files.read(trap .. ".ran"))
  end)
end)

describe("kill -9 at a random moment", function()
  after_each(editor.stop_all)

  local ROUNDS = tonumber(vim.env.F1_KILL_ROUNDS or "") or 8

  -- Runs `commands`, and kills Neovim up to `ms` after the last has begun.
  local function kill_during(command, ms)
    vim.rpcnotify(nvim.job, "nvim_command", command)
    vim.uv.sleep(math.random(0, ms))
    nvim:kill()
    nvim = editor.start({ beside = nvim, setup = { mode = "off" } })
    for _, record in ipairs(nvim:records()) do
      assert.is_table(nvim:get("require('f1.session.saved').load(...)", record.id))
    end
  end

  it("while a worktree is made, applied or removed loses no work and spoils no record", function()
    math.randomseed(tonumber(vim.env.F1_SEED or "") or 15)
    local project = {}
    for number = 1, 60 do
      project["many/" .. number] = TEN
    end
    start(project)
    for round = 1, ROUNDS do
      local work = ("work %d\n"):format(round)
      kill_during("F1 claude worktree=try", 150)
      open()
      for name in pairs(project) do
        files.write(tree .. "/" .. name, work)
      end
      kill_during("F1 review apply try", 200)
      nvim:cmd("F1 review apply try")
      nvim:wait_message("worktree try")
      for name in pairs(project) do
        assert.equal(work, home(name))
      end
      open()
      kill_during("F1 stop", 150)
    end
    open()
    assert.same(contents(nvim.root), contents(tree))
    files.git(nvim.root, "fsck")
  end)

  it("while a record is saved again and again leaves it whole", function()
    math.randomseed(tonumber(vim.env.F1_SEED or "") or 15)
    start()
    open("name=fix mode=memory")
    reporter.turn(nvim, "c-1", "Fix the cart")
    for round = 1, ROUNDS do
      kill_during("lua while true do require('f1.session').all()[1]:remember({}) end", 40)
      assert.same({ 1, "Fix the cart" }, { #nvim:records(), nvim:records()[1].request })
      nvim:cmd("F1 resume fix")
      nvim:wait_logged("start", round + 1)
    end
  end)
end)
