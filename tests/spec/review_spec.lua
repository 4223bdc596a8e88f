local editor = require("support.editor")
local files = require("support.files")
local reviewer = require("support.review")

local TEXT = "1\n2\n3\n4\n5\n"
local nvim

local function launch(project_files)
  nvim = reviewer.start({ files = project_files })
  nvim:write("before.txt", "not the agent's\n")
  nvim:launch("claude")
end

describe("review", function()
  after_each(editor.stop_all)

  it("lists every hunk since the launch, across commits, and `do` takes one back", function()
    launch({ ["a.txt"] = "é\r\n2\r\n3\r\n4\r\n5\r\n" })
    nvim:turn("claude", { ["a.txt"] = "one\r\n2\r\n3\r\n4\r\nfive\r\n", ["b.txt"] = "new\n" })
    files.git(nvim.root, "add", "-A")
    files.git(nvim.root, "commit", "-qm", "The agent's")
    local git = files.snapshot(nvim.root .. "/.git")
    local list = { "a.txt:1 [claude] +1 -1  one", "a.txt:5 [claude] +1 -1  five", "b.txt:1 [claude] added +1 -0  new" }
    assert.same(list, nvim:review())
    nvim:wait_diff("a.txt")
    nvim:press("do", ":w<CR>")
    nvim:wait_bytes("a.txt", "é\r\n2\r\n3\r\n4\r\nfive\r\n")
    nvim:wait_list({ list[2], list[3] })

    nvim:press(":clast<CR>")
    nvim:wait_diff("b.txt")
    assert.same({ true, 3 }, nvim:get("{ vim.wo.diff, vim.fn.winnr('$') }"))

    nvim:cmd("F1 review accept")
    nvim:wait_message("Accepted")
    assert.equal(1, nvim:get("vim.fn.tabpagenr('$')"))
    nvim:cmd("F1 review")
    nvim:wait_message("Nothing has changed")
    assert.same(git, files.snapshot(nvim.root .. "/.git"))
  end)

  for _, keys in ipairs({ "do:w<CR>", ":F1 review restore<CR>", ":F1 review reject<CR>" }) do
    it("brings a deleted file back with " .. keys, function()
      launch({ ["gone/a.txt"] = "1\r\n2" })
      vim.fn.delete(nvim.root .. "/gone", "rf")
      assert.same({ "a.txt:1 [you] deleted +0 -2  1" }, nvim:review())
      nvim:wait_diff("gone/a.txt")
      nvim:press(keys)
      nvim:wait_bytes("gone/a.txt", "1\r\n2")
      nvim:wait_list({})
      assert.same({ "1", "2" }, nvim:lines())
    end)
  end

  it("says that it needs git", function()
    nvim = editor.start()
    vim.fn.delete(nvim.root .. "/.git", "rf")
    nvim:install("claude", "boxed=1")
    nvim:cmd("F1 claude")
    nvim:wait_ready()
    nvim:cmd("F1 review")
    nvim:wait_message("needs git")
  end)

  it("says who made each hunk, by session and by turn, and what a turn has changed", function()
    launch({ ["a.txt"] = TEXT })
    nvim:launch("other")
    nvim:turn("claude", { ["a.txt"] = "one\n2\n3\n4\n5\n" })
    nvim:turn("other", { ["a.txt"] = "one\ntwo\n3\n4\n5\n" })
    nvim:turn("claude", function()
      nvim:cmd("only | edit a.txt")
      nvim:write("b.txt", "x\ny\n")
      nvim:press("<Esc>", "Gccfive<Esc>:w<CR>")
      nvim:wait_bytes("a.txt", "one\ntwo\n3\n4\nfive\n")
    end)
    nvim:wait_message("claude has finished: 1 file, +2 −0.")
    local list = {
      "a.txt:1 [claude] +1 -1  one",
      "a.txt:2 [other] +1 -1  two",
      "a.txt:5 [you] +1 -1  five",
      "b.txt:1 [claude] added +2 -0  x",
    }
    assert.same(list, nvim:review())
    assert.same({ list[2] }, nvim:review("other"))
    nvim:wait_diff("a.txt")
    assert.same({ "one", "2", "3", "4", "five" }, nvim:lines(nvim:get("vim.fn.winbufnr(1)")))
    assert.same({ list[1], list[4] }, nvim:review("claude"))
    assert.same({ list[4] }, nvim:review("turn"))
    assert.same({ "other" }, nvim:get("vim.fn.getcompletion('F1 review o', 'cmdline')"))
  end)

  it("agrees with another Neovim on authors and on what is accepted, and outlives its own", function()
    launch({ ["a.txt"] = TEXT })
    local other = reviewer.start({ beside = nvim })
    other:launch("second")
    nvim:turn("claude", { ["a.txt"] = "one\n2\n3\n4\n5\n" })
    nvim:start_turn("claude")
    other:turn("second", { ["a.txt"] = "one\n2\n3\n4\nfive\n" })
    nvim:end_turn("claude")
    local list = { "a.txt:1 [claude] +1 -1  one", "a.txt:5 [can't tell: claude or second] +1 -1  five" }
    assert.same(list, other:review())

    nvim:kill()
    local later = reviewer.start({ beside = nvim })
    assert.same(list, later:review("claude"))
    later:cmd("F1 review accept")
    later:wait_message("Accepted")
    other:cmd("F1 review")
    other:wait_message("Nothing has changed")
  end)

  it("rejects in the list and in the file, keeps the list current, undoes, and tells the agent", function()
    launch({ ["a.txt"] = TEXT, image = "\0old" })
    nvim:turn("claude", { ["a.txt"] = "one\n2\nthree\n4\nfive\n", image = "\0new", ["new/deep/b.txt"] = "b\n" })
    local list = nvim:review()
    nvim:press("<C-w>b", "4G", "Vj", ":F1 review reject<CR>")
    nvim:wait_list({ list[1], list[2], list[3] })
    assert.same({ "\0old", false }, { nvim:read("image"), vim.uv.fs_stat(nvim.root .. "/new") ~= nil })

    nvim:press(":cfirst<CR>", "3G", ":F1 review reject<CR>")
    nvim:wait_list({ list[1], list[3] })
    assert.same({ "one", "2", "3", "4", "five" }, nvim:lines())
    nvim:press(":F1 review undo<CR>")
    nvim:wait_list({ list[1], list[2], list[3] })
    nvim:wait_diff("a.txt")
    nvim:press("<C-w>h", "G", ":F1 review reject<CR>")
    nvim:wait_bytes("a.txt", "one\n2\nthree\n4\n5\n")

    nvim:start_turn("claude")
    local told = vim.iter(nvim:texts("claude")[2]:gmatch("\n%- ([^:]*)")):totable()
    assert.same({ "image", "new/deep/b.txt", "a.txt, near line 5" }, told)
  end)

  it("rejects a whole turn without opening the review, but not over unsaved typing", function()
    launch({ ["a.txt"] = TEXT })
    nvim:turn("claude", { ["a.txt"] = "one\n2\n3\n4\nfive\n", ["b.txt"] = "b\n" })
    nvim:press(":edit a.txt<CR>", "jccmine<Esc>", ":F1 review turn reject<CR>")
    nvim:wait_message("a.txt has unsaved changes")
    assert.equal("b\n", nvim:read("b.txt"))
    nvim:press(":w<CR>", ":F1 review turn reject<CR>")
    nvim:wait_message("Rejected 3 changes")
    assert.same({ "1\nmine\n3\n4\n5\n" }, { nvim:read("a.txt"), nvim:read("b.txt") })
    assert.same({ "1", "mine", "3", "4", "5" }, nvim:lines())
  end)

  it("sends the comments as one message, to the agent that made the changes", function()
    launch({ ["a.txt"] = TEXT })
    nvim:turn("claude", { ["a.txt"] = "one\n2\n3\nfour\nfive\n" })
    nvim:launch("other")
    nvim:review()
    nvim:wait_diff("a.txt")
    nvim:press([[:F1 review comment Don't say "one", it's  1<CR>]])
    nvim:wait_message("1 comment to send")
    nvim:press("<C-w>b", "2G", ":F1 review comment<CR>")
    nvim:wait("the question", function()
      return nvim:mode() == "c"
    end)
    nvim:press("Why?<CR>")
    nvim:wait_message("2 comments to send")
    nvim:cmd("F1 review send")
    nvim:wait_message("Sent 2 comments to claude")
    local message = {
      "I have reviewed the changes. Please address these comments:",
      "1. a.txt:1\n```diff\n-1\n+one\n```\nDon't say \"one\", it's  1",
      "2. a.txt:4-5\n```diff\n-4\n-5\n+four\n+five\n```\nWhy? ",
    }
    assert.same({ "Go", table.concat(message, "\n\n") }, nvim:texts("claude"))
    nvim:cmd("F1 review send")
    nvim:wait_message("There are no comments")
  end)

  it("keeps both sides equally wide when the agent's window opens beside them", function()
    launch({ ["a.txt"] = TEXT })
    nvim:turn("claude", { ["a.txt"] = "one\n" })
    nvim:review()
    nvim:wait_diff("a.txt")
    nvim:press(":F1 send<CR>")
    nvim:wait("the agent beside two equal windows", function()
      local widths = nvim:get("{ vim.fn.winwidth(1), vim.fn.winwidth(2), vim.fn.winnr('$') }")
      return widths[3] == 4 and math.abs(widths[1] - widths[2]) <= 1
    end)
  end)

  it("lists a file with too many hunks without its diff", function()
    local function text(word)
      return table.concat(vim.tbl_map(function(n)
        return ("same %d\n%s %d\n"):format(n, word, n)
      end, vim.fn.range(10000)))
    end
    launch({ ["a.txt"] = text("old") })
    nvim:write("a.txt", text("new"))
    assert.same({ "a.txt:1 [you] modified (10000 hunks, too many to show) +10000 -10000  new 0" }, nvim:review())
    nvim:press(":F1 review reject<CR>")
    nvim:wait_message("Rejected")
    assert.same({ true, false }, { nvim:read("a.txt") == text("old"), nvim:get("vim.wo.diff") })
  end)
end)
