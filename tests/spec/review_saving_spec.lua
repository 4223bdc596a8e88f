local editor = require("support.editor")
local reviewer = require("support.review")

local BOM = "\239\187\191"

local function utf16(text)
  return "\255\254" .. text:gsub(".", "%0\0")
end

-- What it is, the file before, after the agent, the keys, and after those and `:w`.
local CASES = {
  { "an LF line added to a CRLF file", ("a\r\n"):rep(100), ("a\r\n"):rep(100) .. "b\n", "do", ("a\r\n"):rep(100) },
  { "one of two such lines", "a\r\nb\r\n", "x\na\r\nb\r\ny\n", "do", "a\r\nb\r\ny\n" },
  { "a CRLF line among LF", "a\r\nb\nc\n", "x\nb\ny\n", "do", "a\r\nb\ny\n" },
  { "a file turned to CRLF", "a\nb\n", "x\r\nb\r\n", "do", "a\nb\n" },
  { "a file only turned to CRLF", "a\nb\n", "a\r\nb\r\n", "do", "a\nb\n" },
  { "a file turned to LF", "a\r\nb\r\n", "a\nb\n", ":%diffget<CR>", "a\r\nb\r\n" },
  {
    "mangled Shift-JIS",
    "\130\160\nb\n\130\162\n",
    "\239\191\189\nb\n\239\191\189\n",
    "do",
    "\130\160\nb\n\239\191\189\n",
  },
  { "Latin-1 turned to UTF-8", "\233\nb\nc\n", "é\nb\nx\n", "do", "\233\nb\nx\n" },
  { "a bad byte added to UTF-8", "é\nb\nc\nd\n", "é\n\255\nc\nx\n", "do", "é\nb\nc\nx\n" },
  { "a hunk in a file with a BOM", BOM .. "a\nb\nc\n", BOM .. "x\nb\ny\n", "do", BOM .. "a\nb\ny\n" },
  { "a lost BOM", BOM .. "a\nb\nc\n", "a\nb\ny\n", "do", BOM .. "a\nb\ny\n" },
  { "a hunk far from a lost BOM", BOM .. "a\nb\nc\n", "a\nb\ny\n", "Gdo", "a\nb\nc\n" },
  { "UTF-16", utf16("a\r\nb\r\nc"), utf16("x\r\nb\r\ny"), "do", utf16("a\r\nb\r\ny") },
  { "a hunk in a file with no last line end", "a\nb\nc", "x\nb\ny", "do", "a\nb\ny" },
  { "lines after one with no end", "a\nb\nc", "x\nb\nc\nd\n", "Gdo", "x\nb\nc" },
  { "a lost last line end", "a\nb\n", "a\nb", "do", "a\nb\n" },
  { "an emptied file", "a\r\nb", "", "do", "a\r\nb" },
  { "a filled file", "", "a\n", "do", "" },
  {
    "a hunk, with typing",
    "\233\r\nb\r\nc\r\n",
    "x\r\n\233\r\nb\r\n",
    "Godd<Esc>ggdoGccé<Esc>",
    "\233\r\nb\r\n\233\r\n",
  },
}

describe("review's `do` and `:w`", function()
  local nvim

  local function open(before, change)
    nvim = reviewer.start({ files = { a = before } })
    nvim:launch("claude")
    change()
    nvim:review()
  end

  after_each(editor.stop_all)

  for _, case in ipairs(CASES) do
    local what, before, after, keys, expected = unpack(case)
    it("take back exactly " .. what, function()
      open(before, function()
        nvim:write("a", after)
      end)
      nvim:wait_diff("a")
      nvim:press(keys .. ":w<CR>")
      nvim:wait_bytes("a", expected)
      nvim:wait("the buffer to count as saved", function()
        return not nvim:get("vim.bo.modified")
      end)
    end)
  end

  it("remove a new link, and leave what it leads to", function()
    open("Rules.\n", function()
      nvim:cmd("edit a")
      vim.uv.fs_symlink("a", nvim.root .. "/CLAUDE.md")
    end)
    nvim:wait_diff("CLAUDE.md")
    assert.same({ "a" }, nvim:lines())
    nvim:press("do:w<CR>")
    nvim:wait_list({})
    assert.same({ "Rules.\n" }, { nvim:read("a"), (vim.uv.fs_lstat(nvim.root .. "/CLAUDE.md")) })
  end)

  it("leave a rename alone on a line that has no change", function()
    open("1\n2\n3\n4\n", function()
      os.remove(nvim.root .. "/a")
      nvim:write("b", "1\n2\n3\nx\n")
    end)
    nvim:wait_diff("b")
    nvim:press("ggdo", "Gdo:w<CR>")
    nvim:wait_list({ "b:1 [you] renamed from a" })
  end)

  it("remove a new file with its folder", function()
    open("", function()
      nvim:write("new/b", "b\n")
    end)
    nvim:wait_diff("new/b")
    nvim:press("do:w<CR>")
    nvim:wait_list({})
    assert.is_nil(vim.uv.fs_stat(nvim.root .. "/new"))
  end)

  it("must have been saved before the review is accepted, and stay exact after it is closed", function()
    open("a\r\n", function()
      nvim:write("a", "a\r\nb\n")
      nvim:write("b", "b\n")
    end)
    nvim:wait_diff("a")
    nvim:press("do", ":cnext<CR>", ":F1 review accept<CR>")
    nvim:wait_message("Nothing was accepted, because a has unsaved changes")
    nvim:press(":tabclose<CR>", ":wall<CR>")
    nvim:wait_bytes("a", "a\r\n")
  end)

  it("run no formatter, which plain typing still does, and overwrite no newer change", function()
    open("1\n2\n3\n", function()
      nvim:write("a", "x\n2\ny\n")
      nvim:cmd("autocmd BufWritePre * $normal! A;")
    end)
    nvim:wait_diff("a")
    nvim:press("do:w<CR>")
    nvim:wait_bytes("a", "1\n2\ny\n")
    nvim:wait_list({ "a:3 [you] +1 -1  y" })
    nvim:press("GAz<Esc>:w<CR>")
    nvim:wait_list({ "a:3 [you] +1 -1  yz;" })

    nvim:wait("the diff to be current", function()
      return nvim:get("require('f1.review.saving').shown[vim.fn.bufnr()] ~= nil")
    end)
    nvim:press("do")
    nvim:write("a", "newer\n")
    nvim:press(":w<CR>")
    nvim:wait_message("a has changed since it was read")
    assert.same({ "newer\n", true }, { nvim:read("a"), nvim:get("vim.bo.modified") })
  end)
end)
