local editor = require("support.editor")
local files = require("support.files")

local nvim

local function start(options)
  nvim = editor.start(options)
  nvim:install("claude", "boxed=1")
  nvim:press(":edit src/cart.js<CR>", ":F1 claude mode=off<CR>")
  nvim:wait_state("idle")
  nvim:press("<F1>")
end

-- The paste that the keys cause. Leaves the box empty and the cursor in the editor.
local function pasted_by(...)
  local count = #nvim:logged("paste")
  nvim:press(...)
  local text = nvim:wait_logged("paste", count + 1).text
  nvim:wait("the paste to be seen", function()
    return nvim:get("#require('f1.session').all()[1].queue") == 0
  end)
  assert.same({ {}, "t" }, { nvim:logged("message"), nvim:mode() })
  nvim:press("<C-u>", "<F1>")
  return text
end

describe("send", function()
  after_each(editor.stop_all)

  it("mentions a saved file or its lines, from the session's root", function()
    start({ files = { ["a b.js"] = "x\n" } })
    nvim:cmd("cd src")
    assert.equal("@src/cart.js ", pasted_by(":F1 send<CR>"))
    assert.equal("@src/cart.js#L2-3 ", pasted_by("2GVj", ":F1 send<CR>"))
    assert.equal("Explain @src/cart.js#L1-1 ", pasted_by(":1F1 send explain<CR>"))
    assert.equal('@"a b.js#L1-1" ', pasted_by(":edit ../a\\ b.js<CR>", ":F1 send line<CR>"))
  end)

  it("leaves the user typing in the box, also after they left it through normal mode", function()
    start()
    nvim:press("<F1>", "<C-\\><C-n>", "<C-w>h")
    assert.equal("@src/cart.js ", pasted_by(":F1 send<CR>"))
  end)

  it("uses the agent's own syntax, and sends the lines where that would attach nothing", function()
    start({ files = { [".gitignore"] = "ignored\n", ignored = "" } })
    local function render(agent, template)
      local code = [[
        local place = require("f1.editor.place").capture({ 2, 2, count = 1 })
        return require("f1.editor.context").render(select(2, ...), place, { agent = loadstring("return " .. ...)(), dir = vim.fn.getcwd() })
      ]]
      return nvim:lua(code, agent, template)
    end
    local own = "{ mention = function(path, first) return '@' .. path .. (first or '') end, skips_ignored = true }"
    assert.equal("( @src/cart.js2 )? ", render(own, "({this})?"))
    assert.equal("`src/cart.js:2`:\n```javascript\n  return [item];\n```\n", render("{}", "{this}"))
    assert.equal("`src/cart.js`? ", render("{}", "{file}?"))
    nvim:cmd("edit ignored")
    assert.equal("`ignored` ", render(own, "{file}"))
  end)

  it("sends what y would yank, however the command is called, and leaves the registers alone", function()
    start({ files = { a = "one two\n\tthré 字 long line\nfour\n" } })
    nvim:cmd("edit a | xmap s <Cmd>F1 send<CR>")
    nvim:cmd("xmap S :F1 send selection<CR>")
    for _, case in ipairs({
      { "gg0wviw", "`a:1`", "s" },
      { "gg0wvje", "`a:1-2`", "S" },
      { "gg0l<C-v>jj$", "`a:1-3`", ":F1 send<CR>" },
      { ":set selection=exclusive<CR>2G0wvee", "`a:2`", "s" },
      { ":set virtualedit=all<CR>gg04l<C-v>j5l", "`a:1-2`", "s" },
    }) do
      nvim:press(case[1] .. "y")
      local yanked = nvim:get("vim.fn.getreg('\"')")
      nvim:lua("vim.fn.setreg('z', 'mine') vim.fn.setreg('a', 'last', 'u')")
      assert.equal(("%s:\n```\n%s\n```\n"):format(case[2], yanked), pasted_by(case[1] .. case[3]))
      assert.same({ "mine", "last" }, nvim:get("{ vim.fn.getreg('z'), vim.fn.getreg('\"') }"))
    end
    assert.equal("@a#L2-3 ", pasted_by("2GVjs"))
    for _, command in ipairs({ ":1F1 send selection<CR>", ":1,1F1 send selection<CR>", "<Cmd>1F1 send selection<CR>" }) do
      assert.equal("`a:1`:\n```\none two\n```\n", pasted_by("gg0viw<Esc>", command))
    end
  end)

  it("finds the function and the class around the cursor, with or without a parser in Neovim", function()
    start({
      files = {
        ["a.py"] = "class A:\n    @cached\n    def f(self):\n        return 1\n\n    def g(self):\n        pass\n",
        ["a.vim"] = "let a = 1\nfunction F()\n  return 1\nendfunction\n",
      },
    })
    assert.equal("@a.py#L2-4 ", pasted_by(":edit +4 a.py<CR>", ":F1 send function<CR>"))
    assert.equal("@a.py#L1-7 ", pasted_by(":F1 send class<CR>"))
    assert.equal("@a.vim#L2-4 ", pasted_by(":edit +3 a.vim<CR>", ":F1 send function<CR>"))
    assert.equal("@src/cart.js @a.py @a.vim ", pasted_by(":F1 send buffers<CR>"))
    nvim:press(":F1 send class<CR>")
    nvim:wait_message("The cursor is in no class")
  end)

  it("gives the uncommitted changes, and runs none of the repository's filters", function()
    start({ files = { [".gitattributes"] = "a filter=trap diff=trap\n", a = "one\n" } })
    nvim:cmd("F1 send diff")
    nvim:wait_message("Nothing has changed")
    for _, key in ipairs({ "filter.trap.clean", "diff.trap.textconv", "diff.trap.command" }) do
      files.git(nvim.root, "config", key, "touch ran; cat")
    end
    files.git(nvim.root, "config", "filter.trap.required", "true")
    files.write(nvim.root .. "/a", "two\n")
    files.write(nvim.root .. "/new", "")
    assert.matches("\n```diff\n.*\n%-one\n%+two\nUntracked: new\n```\n$", pasted_by(":F1 send diff<CR>"))
    assert.is_nil(files.read(nvim.root .. "/ran"))
  end)

  it("takes a function for a prompt, a pick from the list, and a list of files", function()
    start()
    nvim:lua([[require("f1").setup({ prompts = {
      here = function(place) return "Line " .. place.line .. " of {file}" end,
      quiet = function() end,
      hint = "addToCart {brief}",
    } })]])
    nvim:cmd("F1 send quiet")
    assert.equal("Line 2 of @src/cart.js ", pasted_by("2G", ":F1 send here<CR>"))
    nvim:lua("picks = { 'explain' }")
    assert.equal("Explain @src/cart.js ", pasted_by(":F1 send pick<CR>"))
    assert.matches("^addToCart .*src/cart%.js", pasted_by(":F1 send hint<CR>"))
    local call = ":lua require('f1').send({ 'src/pay.js', vim.fn.expand('%:p'), 'src/' }, { focus = true })<CR>"
    assert.equal("@src/pay.js @src/cart.js @src ", pasted_by(call))
  end)

  it("mentions the file under the cursor in netrw, or the marked ones", function()
    start({ files = { ["src/deep/a b.js"] = "" } })
    for style = 0, 3 do
      nvim:cmd(
        ("let g:netrw_liststyle = %d | new | only | Explore %s/src"):format(style, vim.fn.fnameescape(nvim.root))
      )
      assert.equal("@src/pay.js ", pasted_by("/pay.js<CR>", ":F1 send<CR>"))
    end
    assert.equal('@"src/deep/a b.js" ', pasted_by("/deep<CR>", "<CR>", "/a b<CR>", ":F1 send<CR>"))
    nvim:cmd("let g:netrw_liststyle = 0 | new | only | Explore " .. vim.fn.fnameescape(nvim.root) .. "/src")
    assert.equal("@src/cart.js @src/pay.js ", pasted_by("/cart<CR>", "mf", "/pay<CR>", "mf", "gg", ":F1 send<CR>"))
  end)

  it("gives the text itself when the buffer is unsaved or no file", function()
    start()
    assert.equal(
      "`src/cart.js:1` (unsaved):\n```javascript\nnew\n```\n",
      pasted_by("Obrand new<Esc>", "viw", ":F1 send<CR>")
    )
    assert.equal("From the editor:\n````\n```{file}\n````\n", pasted_by(":enew<CR>", "i```{file}<Esc>", ":F1 send<CR>"))
  end)

  it("gives diagnostics, the quickfix list and the user's own prompts", function()
    start({ setup = { prompts = { port = "Port {file} to {lang}" } } })
    nvim:cmd("F1 send diagnostics")
    nvim:wait_message("no diagnostics")
    nvim:lua(
      "vim.diagnostic.set(vim.api.nvim_create_namespace('x'), 0, { ... })",
      { lnum = 1, col = 4, message = "bad item", source = "lint", code = 7 }
    )
    local listed = "Diagnostics:\n- `src/cart.js:2:5` error [lint 7]: bad item "
    assert.equal(listed, pasted_by(":F1 send diagnostics<CR>"))
    assert.equal(listed, pasted_by(":edit package.json<CR>", ":F1 send diagnostics_all<CR>"))
    nvim:cmd("edit src/cart.js")
    nvim:cmd("silent vimgrep /checkout/j src/*")
    assert.equal("Quickfix list:\n- `src/pay.js:3` export function checkout() { ", pasted_by(":F1 send quickfix<CR>"))
    assert.equal("Port @src/cart.js to {lang} ", pasted_by(":F1 send port<CR>"))
  end)

  it("keeps text as text, takes 200 KB as one paste, and refuses past its limit", function()
    start()
    nvim:lua([[require("f1").send("a\r\nb\27[201~\r\3c")]])
    assert.equal("a\nb␛[201~␍␃c", nvim:wait_logged("paste").text)
    nvim:lua([[require("f1").send(("123456789\n"):rep(20000))]])
    assert.equal(("123456789\n"):rep(20000), nvim:wait_logged("paste", 2).text)
    nvim:lua([[require("f1").send(("x"):rep(2 ^ 21))]])
    nvim:wait_message("That is 2048 KB, and F1 sends at most 1024 KB")
    assert.same({ {}, 2 }, { nvim:logged("key"), #nvim:logged("paste") })
  end)

  it("refuses several lines to an agent that would take them as keys", function()
    nvim = editor.start({ setup = { mode = "off" } })
    nvim:install("grok", "keys=1")
    nvim:lua([[require("f1").send("one\ntwo")]])
    nvim:wait_message("each line would be submitted")
    assert.same({}, nvim:logged("key"))
  end)

  it("starts a session when there is none, and sends after priming", function()
    nvim = editor.start()
    nvim:install("claude", "boxed=1")
    nvim:press(":edit src/pay.js<CR>", ":F1 send<CR>")
    assert.equal("@src/pay.js ", nvim:wait_logged("paste", 2).text)
    assert.same({ true, 1 }, { nvim:session().primed, #nvim:logged("message") })
  end)
end)

describe("compose", function()
  after_each(editor.stop_all)

  local function draft()
    nvim:cmd("F1 compose")
    return nvim:lines()
  end

  it("submits on :w and on :wq, and then forgets the draft", function()
    start()
    for index, write in ipairs({ ":w<CR>", ":wq<CR>" }) do
      nvim:press(":F1 compose<CR>", "iline one<CR>line two<Esc>", write)
      assert.equal("line one\nline two", vim.trim(nvim:wait_logged("message", index).text))
      assert.same({ "t", 2 }, { nvim:mode(), nvim:get("vim.fn.winnr('$')") })
      nvim:wait("the draft to go", function()
        return #vim.fn.glob(nvim.home .. "/.local/state/nvim/f1/drafts/*") == 0
      end)
      nvim:wait_state("idle")
      nvim:press("<F1>")
    end
    assert.same({ "" }, draft())
  end)

  it("waits while a dialog is up", function()
    start()
    nvim:press("<F1>", "ASK<CR>")
    nvim:wait_state("blocked")
    nvim:press("<F1>", ":F1 compose<CR>", "ilater<Esc>", ":w<CR>")
    nvim:wait_message("the text goes after that")
    vim.wait(300)
    assert.same({}, nvim:logged("paste"))
    nvim:press("F")
    assert.equal("later", vim.trim(nvim:wait_logged("message", 2).text))
  end)

  it("keeps the draft over a closed window, :wa, a failed send and a restart", function()
    start()
    nvim:press(":F1 compose<CR>", "iprecious<Esc>", ":wa<CR>", ":q!<CR>")
    assert.same({ "precious" }, draft())
    nvim:press(":bwipeout!<CR>", "<F1>", "half typed", "<F1>")
    assert.same({ "precious" }, draft())
    nvim:press(":w<CR>")
    nvim:wait_message("its input box holds unsent text. `:F1 compose` has the draft")
    assert.same({}, nvim:logged("message"))
    nvim:kill()
    nvim = editor.start({ beside = nvim })
    assert.same({ "precious" }, draft())
  end)

  it("fills in placeholders, but not in quoted code", function()
    start()
    nvim:press(":F1 compose<CR>", "iSee {file} and `{file}`<Esc>", ":w<CR>")
    assert.equal("See @src/cart.js and `{file}`", vim.trim(nvim:wait_logged("message").text))
  end)

  it("keeps what was typed when Neovim dies in insert mode", function()
    start()
    nvim:press(":F1 compose<CR>", "iprecious")
    nvim:wait("the draft", function()
      return files.read(vim.fn.glob(nvim.home .. "/.local/state/nvim/f1/drafts/*")) == "precious\n"
    end)
    assert.equal("i", nvim:mode())
    nvim:kill()
    nvim = editor.start({ beside = nvim })
    assert.same({ "precious" }, draft())
  end)

  it("submits when the draft can't be saved, and says that once", function()
    start()
    files.write(nvim.home .. "/.local/state/nvim/f1/drafts", "a file in the folder's place")
    nvim:press(":F1 compose<CR>", "iprecious", "<Esc>", ":bwipeout!<CR>")
    assert.same({ "precious" }, draft())
    nvim:press(":w<CR>")
    assert.equal("precious", vim.trim(nvim:wait_logged("message").text))
    assert.same({ nvim:wait_message("kept only until Neovim ends") }, nvim:messages())
  end)

  it("quotes a range, and completes paths and symbols", function()
    start()
    nvim:press(":2,3F1 compose<CR>")
    nvim:wait("the names", function()
      return #nvim:get("require('f1.ui.compose.completion').complete(0, 'add').words") > 0
    end)
    nvim:press("Aand ", "@", "pay", "<C-n>", " uses addT", "<C-x><C-o>", "<C-n>", "<Esc>")
    assert.same({ "@src/cart.js#L2-3 and @src/pay.js uses addToCart" }, nvim:lines())
  end)
end)
