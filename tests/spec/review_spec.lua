local editor = require("support.editor")
local files = require("support.files")

local nvim

local function review()
  nvim:cmd("F1 review")
  nvim:wait("the review", function()
    return nvim:get("vim.wo.diff")
  end)
  return nvim:get([[vim.tbl_map(function(item)
    return ("%s:%d %s"):format(vim.fn.fnamemodify(vim.fn.bufname(item.bufnr), ":t"), item.lnum, item.text)
  end, vim.fn.getqflist())]])
end

local function launch(project_files)
  nvim = editor.start({ files = project_files })
  files.write(nvim.root .. "/before.txt", "not the agent's\n")
  nvim:install("claude", "boxed=1")
  nvim:cmd("F1 claude mode=memory -- now")
  nvim:wait_state("idle")
  nvim:press("<C-\\><C-n>")
end

describe("review", function()
  after_each(editor.stop_all)

  it("lists every hunk since the launch, across commits, and `do` takes one back", function()
    launch({ ["a.txt"] = "é\r\n2\r\n3\r\n4\r\n5\r\n" })
    files.write(nvim.root .. "/a.txt", "one\r\n2\r\n3\r\n4\r\nfive\r\n")
    files.write(nvim.root .. "/b.txt", "new\n")
    files.git(nvim.root, "add", "-A")
    files.git(nvim.root, "commit", "-qm", "The agent's")
    local git = files.snapshot(nvim.root .. "/.git")
    assert.same({ "a.txt:1 +1 -1  one", "a.txt:5 +1 -1  five", "b.txt:1 added +1 -0  new" }, review())
    nvim:press("do", ":w<CR>")
    assert.equal("é\r\n2\r\n3\r\n4\r\nfive\r\n", files.read(nvim.root .. "/a.txt"))

    nvim:press(":clast<CR>")
    nvim:wait("the next file's earlier self", function()
      return nvim:get("vim.fn.bufname(vim.fn.winbufnr(1))") == "f1://earlier/b.txt"
    end)
    assert.same({ true, 3 }, nvim:get("{ vim.wo.diff, vim.fn.winnr('$') }"))

    nvim:cmd("F1 review accept")
    nvim:wait_message("Accepted")
    assert.equal(1, nvim:get("vim.fn.tabpagenr('$')"))
    nvim:cmd("F1 review")
    nvim:wait_message("Nothing has changed")
    assert.same(git, files.snapshot(nvim.root .. "/.git"))
  end)

  for _, keys in ipairs({ "do:w<CR>", ":F1 review restore<CR>" }) do
    it("brings a deleted file back with " .. keys, function()
      launch({ ["gone/a.txt"] = "1\n2\n" })
      vim.fn.delete(nvim.root .. "/gone", "rf")
      assert.same({ "a.txt:1 deleted +0 -2  1" }, review())
      nvim:press(keys)
      assert.equal("1\n2\n", nvim:wait_file("gone/a.txt"))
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
end)
