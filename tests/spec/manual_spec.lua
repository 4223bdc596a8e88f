-- Checks the manual by the tags that :helptags finds in it.
local config = require("f1.config")
local files = require("support.files")

local manual = files.read("doc/f1.txt")

local function tags_of(folder)
  local tags = {}
  for tag in ("\n" .. files.read(folder .. "/tags")):gmatch("\n([^\t]+)") do
    tags[tag] = true
  end
  return tags
end

local copy = vim.fn.tempname()
files.write(copy .. "/f1.txt", manual)
vim.cmd.helptags(copy)
local tags = tags_of(copy)

local function assert_tags(format, names)
  assert.is_true(#names > 0)
  for _, name in ipairs(names) do
    assert(tags[format:format(name)], "doc/f1.txt has no tag " .. format:format(name))
  end
end

describe("the manual", function()
  it("has every subcommand", function()
    local implemented = vim.tbl_keys(require("f1.command").SUBCOMMANDS)
    assert.same(vim.fn.sort(vim.list_slice(config.SUBCOMMANDS)), vim.fn.sort(implemented))
    assert_tags(":F1-%s", implemented)
  end)

  it("has every option, and names the file that explains every field of an agent", function()
    assert_tags("f1-opt-%s", vim.tbl_keys(config.SCHEMA))
    for key in pairs(config.SCHEMA.window) do
      assert.matches(("\n`window.%s`"):format(key), manual, 1, true)
    end
    local types = files.read(assert(manual:match("`(lua/%S+/types.lua)`")))
    for key in pairs(config.SCHEMA.agents["*"]) do
      assert.matches(("@field %s%%?? "):format(key), types)
    end
  end)

  it("has every function, mapping, agent and thing to send", function()
    assert_tags("f1.%s()", vim.tbl_keys(require("f1")))
    vim.cmd.runtime("plugin/f1.lua")
    assert_tags("<Plug>(f1-%s)", vim.iter(vim.fn.execute("map <Plug>(f1-"):gmatch("<Plug>%(f1%-(%a+)")):totable())
    assert_tags("f1-%s", vim.tbl_keys(require("f1.agents").all()))
    assert_tags("f1-send-%s", require("f1.ui.send").names())
  end)

  it("has no link that leads nowhere", function()
    local neovims = tags_of(vim.env.VIMRUNTIME .. "/doc")
    for link in manual:gsub("\n\t[^\n]*|%d+|[^\n]*", ""):gmatch("|([^%s|]+)|") do
      assert(tags[link] or neovims[link], link)
    end
  end)
end)
