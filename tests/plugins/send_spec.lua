-- `:F1 send` from the real file explorers, and the manual's lines for the pickers. $PLUGINS is a folder
-- with a checkout of each plugin, under its repository's name. fzf-lua needs fzf on PATH.
local editor = require("support.editor")
local files = require("support.files")

local PLUGINS = assert(vim.env.PLUGINS, "Set PLUGINS to the folder that holds the plugins.")
local nvim

local function start(plugins, setup)
  nvim = editor.start()
  nvim:install("claude", "boxed=1")
  vim.uv.fs_symlink(vim.fn.exepath("fzf"), nvim.dir .. "/bin/fzf")
  nvim:cmd("F1 claude mode=off")
  nvim:wait_state("idle")
  nvim:press("<F1>")
  for _, name in ipairs(plugins) do
    local folder = vim.fs.joinpath(PLUGINS, name)
    assert(vim.uv.fs_stat(folder), folder .. " is missing")
    nvim:lua(
      "vim.opt.rtp:append(...) for _, file in ipairs(vim.fn.glob(... .. '/plugin/*', 1, 1)) do vim.cmd.source(file) end",
      folder
    )
  end
  vim.fn.mkdir(nvim.home .. "/.local/share/nvim", "p")
  nvim:lua(setup)
end

-- By keys, since some explorers put the cursor back while they are still drawing.
local function go_to(text)
  nvim:wait(text, function()
    local distance = nvim:get("vim.fn.search(..., 'cnw') - vim.fn.line('.')", text)
    local is_there = nvim:get("vim.fn.getline('.')"):find(text, 1, true)
    nvim:press(is_there and "" or distance > 0 and "j" or "k")
    return is_there and nvim:get("vim.fn.getline('.')"):find(text, 1, true)
  end)
end

local function assert_pasted(...)
  local words = vim.split(nvim:wait_logged("paste").text, " ", { trimempty = true })
  assert.same({ ... }, vim.fn.sort(words))
  assert.same({}, nvim:messages())
end

local EXPLORERS = {
  oil = { { "oil.nvim" }, "require('oil').setup() require('oil').open('src')" },
  ["mini.files"] = { { "mini.nvim" }, "require('mini.files').setup() MiniFiles.open('src')" },
  ["neo-tree"] = {
    { "plenary.nvim", "nui.nvim", "neo-tree.nvim" },
    "require('neo-tree').setup({ window = { mappings = { M = 'select' } } }) vim.cmd('Neotree dir=src')",
    mark = "M",
  },
  ["nvim-tree"] = { { "nvim-tree.lua" }, "require('nvim-tree').setup() vim.cmd('NvimTreeOpen src')", mark = "m" },
  snacks = {
    { "snacks.nvim" },
    "require('snacks').setup({ picker = {}, explorer = {} }) Snacks.explorer({ cwd = vim.fn.getcwd() .. '/src' })",
    mark = "<Tab>",
  },
}

for name, explorer in vim.spairs(EXPLORERS) do
  describe("in " .. name .. ", send mentions", function()
    before_each(function()
      start(explorer[1], explorer[2])
    end)
    after_each(editor.stop_all)

    it("the file under the cursor", function()
      go_to("pay.js")
      nvim:press(":F1 send<CR>")
      assert_pasted("@src/pay.js")
    end)

    it("the selected files", function()
      go_to("cart.js")
      nvim:press("V")
      go_to("pay.js")
      nvim:press("<Cmd>F1 send<CR>")
      assert_pasted("@src/cart.js", "@src/pay.js")
    end)

    if explorer.mark then
      it("the marked files", function()
        for _, file in ipairs({ "cart.js", "pay.js" }) do
          go_to(file)
          nvim:press(explorer.mark)
        end
        nvim:press(":F1 send<CR>")
        assert_pasted("@src/cart.js", "@src/pay.js")
      end)
    end
  end)
end

-- The example that follows `tag` in the manual.
local function example(tag)
  local manual = files.read(vim.env.MANUAL or editor.PLUGIN .. "/doc/f1.txt")
  return assert(manual:match(vim.pesc("*" .. tag .. "*") .. ".->lua\n(.-)\n<"), tag)
end

local PICKERS = {
  telescope = {
    { "plenary.nvim", "telescope.nvim" },
    "require('telescope.builtin').git_files({ cwd = 'src', use_git_root = false })",
  },
  ["fzf-lua"] = { { "fzf-lua" }, "require('fzf-lua').git_files({ cwd = 'src' })" },
  snacks = { { "snacks.nvim" }, "Snacks.picker.git_files({ cwd = 'src' })" },
}

describe("the manual's line", function()
  after_each(editor.stop_all)

  local function wait_shown(text)
    nvim:wait(text, function()
      return nvim:lua(
        [[
        for _, win in ipairs(vim.api.nvim_list_wins()) do
          if table.concat(vim.fn.getbufline(vim.fn.winbufnr(win), 1, "$"), "\n"):find(...) then return true end
        end
      ]],
        text
      )
    end)
  end

  for name, picker in vim.spairs(PICKERS) do
    it("sends the files picked in " .. name, function()
      start(picker[1], example("f1-" .. name) .. "\n" .. picker[2])
      wait_shown("cart%.js")
      wait_shown("pay%.js")
      nvim:press("<Tab>", "<Tab>", "<M-a>")
      assert_pasted("@src/cart.js", "@src/pay.js")
    end)
  end
end)
