local editor = require("support.editor")

describe(":F1 map", function()
  local nvim

  local function open()
    nvim:cmd("F1 map")
    nvim:wait("the map", function()
      return nvim:get("vim.fn.bufname()") == "f1://map" and nvim:get("vim.fn.foldlevel('$')") > 0
    end)
  end

  local function row_of(pattern)
    return nvim:get("vim.fn.search(..., 'nw')", pattern)
  end

  local function highlight_of(word)
    return nvim:lua(
      [[local at = vim.fn.searchpos(..., "nw")
      local marks = vim.inspect_pos(0, at[1] - 1, at[2] - 1).extmarks
      table.sort(marks, function(a, b) return a.opts.priority > b.opts.priority end)
      return marks[1].opts.hl_group]],
      word
    )
  end

  before_each(function()
    nvim = editor.start({
      files = {
        ["api/cart.py"] = "class Cart:\n    def add(self, item):\n        pass\n",
        ["web/page.js"] = "export function render(page) {}\n",
      },
    })
  end)
  after_each(editor.stop_all)

  it("highlights folders, files, types and functions", function()
    open()
    assert.same(
      { "F1MapFolder", "F1MapFile", "F1MapType", "F1MapFunction" },
      vim.tbl_map(highlight_of, { "^api/$", "cart.py", "Cart{", "add}" })
    )
  end)

  it("folds each file to one row, within its folder and its section, also when it is opened again", function()
    open()
    nvim:press("zR")
    nvim:cmd("F1 map")
    local file = row_of("^- cart.py")
    nvim:wait("the folds", function()
      return nvim:get("vim.fn.foldclosed(...)", file) == file
    end)
    assert.equal(row_of("def add"), nvim:get("vim.fn.foldclosedend(...)", file))
    assert.equal(3, nvim:get("vim.fn.foldlevel(...)", file))
    assert.equal(-1, nvim:get("vim.fn.foldclosed(...)", row_of("^api/$")))
    nvim:press(file .. "G", "<CR>")
    assert.equal("cart.py", nvim:get("vim.fn.expand('%:t')"))
  end)

  it("starts with the current folder", function()
    nvim:cmd("cd web")
    open()
    assert.is_true(row_of("^web/$") < row_of("^api/$"))
  end)
end)
