local editor = require("support.editor")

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

  it("uses each CLI's syntax", function()
    for name, expected in pairs({
      codex = "`f.c:2-3`",
      opencode = "@f.c#2-3",
      gemini = "@f.c (lines 2-3)",
      copilot = "@f.c:2-3",
    }) do
      assert.equal(expected, require("f1.editor.context").mention(require("f1.agents").all()[name], "f.c", 2, 3))
    end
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
      "vim.diagnostic.set(vim.api.nvim_create_namespace('x'), 0, { { lnum = 1, col = 0, message = 'bad item' } })"
    )
    assert.equal("Diagnostics:\n- `src/cart.js:2` error: bad item ", pasted_by(":F1 send diagnostics<CR>"))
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
