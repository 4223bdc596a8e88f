local editor = require("support.editor")
local files = require("support.files")

local nvim

local function start(contents, commands)
  nvim = editor.start({ files = contents })
  nvim:cmd(commands)
  nvim:lua([[
    _G.reads = 0
    vim.api.nvim_create_autocmd("BufReadPost", { callback = function() reads = reads + 1 end })
    require("f1.editor.reload").keep_on(true)
  ]])
end

local function write(name, text)
  files.write(nvim.root .. "/" .. name, text)
end

local function wait_first_line(text, buf)
  nvim:wait(text, function()
    return nvim:get("vim.fn.getbufoneline(..., 1)", buf or "%") == text
  end)
end

describe("reload", function()
  after_each(editor.stop_all)

  it("follows a file that is written, replaced, or made after its buffer", function()
    start({ a = "one\n" }, "set noautoread | edit a | vsplit new/b")
    write("a", "two\n")
    wait_first_line("two", "^a$")
    write("temp", "three\n")
    assert(vim.uv.fs_rename(nvim.root .. "/temp", nvim.root .. "/a"))
    wait_first_line("three", "^a$")
    write("new/b", "made\n")
    wait_first_line("made")
    assert.same({ "n", {} }, { nvim:mode(), nvim:messages() })
  end)

  for _, hidden in ipairs({ false, true }) do
    it("can be undone in a long buffer that is " .. (hidden and "hidden" or "in view"), function()
      start(
        { long = ("line\n"):rep(12000), other = "one\n" },
        "edit long | " .. (hidden and "edit" or "split") .. " other"
      )
      write("long", "gone\n")
      write("other", "two\n")
      wait_first_line("two")
      if hidden then
        assert.equal("line", nvim:get("vim.fn.getbufoneline('^long$', 1)"))
      end
      nvim:press(":buffer long<CR>")
      wait_first_line("gone")
      nvim:press("u")
      wait_first_line("line")
      assert.equal(12000, #nvim:lines())
      assert.same({ 10000, -1 }, nvim:get("{ vim.o.undoreload, vim.bo.autoread == nil and -1 or vim.bo.autoread }"))
    end)
  end

  it("says once that a file changed under unsaved edits, and keeps them", function()
    start({ a = "one\n" }, "edit a")
    nvim:press("Isaved <Esc>:w<CR>Ityped <Esc>")
    wait_first_line("typed saved one")
    nvim:lua("require('f1.editor.reload').now()")
    assert.same({}, nvim:messages())
    for _, text in ipairs({ "two\n", "three\n" }) do
      write("a", text)
      nvim:lua("require('f1.editor.reload').file(...)", nvim.root .. "/a")
    end
    assert.same({ nvim:wait_message("a was changed on disk under your unsaved edits") }, nvim:messages())
    assert.same({ "typed saved one" }, nvim:lines())
  end)

  it("reads a file that holds only a BOM once for each change", function()
    start({ a = "one\n" }, "edit a")
    write("a", "\239\187\191")
    wait_first_line("")
    local reads = nvim:get("reads")
    nvim:lua("for _ = 1, 3 do require('f1.editor.reload').now() end")
    assert.equal(reads, nvim:get("reads"))
    write("a", "back\n")
    wait_first_line("back")
  end)
end)
