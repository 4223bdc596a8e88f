local config = require("f1.config")
local files = require("support.files")

local manual = files.read("doc/f1.txt")

local function assert_has(format, names)
  assert.is_true(#names > 0)
  for _, name in ipairs(names) do
    assert(manual:find(format:format(name), 1, true), "doc/f1.txt lacks " .. format:format(name))
  end
end

local function option_paths(schema, prefix, paths)
  for key, check in pairs(schema) do
    if not check[1] then
      option_paths(check, prefix .. key .. ".", paths)
    elseif key ~= "*" then
      table.insert(paths, prefix .. key)
    else
      table.insert(paths, prefix:sub(1, -2))
    end
  end
  return paths
end

describe("the manual", function()
  it("has every subcommand", function()
    local implemented = vim.tbl_keys(require("f1.command").SUBCOMMANDS)
    assert.same(vim.fn.sort(vim.list_slice(config.SUBCOMMANDS)), vim.fn.sort(implemented))
    assert_has("*:F1-%s*", implemented)
  end)

  it("has every option", function()
    assert_has("\n`%s`", option_paths(config.SCHEMA, "", {}))
  end)

  it("has every function, mapping, agent and thing to send", function()
    assert_has("*f1.%s()*", vim.tbl_keys(require("f1")))
    vim.cmd.runtime("plugin/f1.lua")
    assert_has("<Plug>(f1-%s)", vim.iter(vim.fn.execute("map <Plug>(f1-"):gmatch("<Plug>%(f1%-(%a+)")):totable())
    assert_has("%s", vim.tbl_keys(require("f1.agents").all()))
    assert_has("%s", require("f1.ui.send").names())
  end)

  it("has no link that leads nowhere", function()
    local tags = files.read(vim.env.VIMRUNTIME .. "/doc/tags")
    for link in manual:gmatch("|([^%s|]+)|") do
      assert(manual:find("*" .. link .. "*", 1, true) or tags:find("\n" .. link .. "\t", 1, true), link)
    end
  end)
end)
