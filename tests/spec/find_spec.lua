local editor = require("support.editor")

local FILES = {
  ["shop/tax.py"] = "RATE = 2\n\n\ndef vat_for(amount):\n    return amount * RATE\n",
  ["shop/cart.py"] = "def total_price(net):\n    return net + vat_for(net)\n",
}

local nvim

local function start()
  nvim = editor.start({ files = FILES })
  nvim:lua(
    [[
      _G.index, _G.root = require("f1.core.index"), ...
      _G.settings = require("f1.core.settings").resolve(root, root)
    ]],
    nvim.root
  )
end

describe("the brief", function()
  after_each(editor.stop_all)

  it("fills the quickfix list for :F1 find, where <CR> goes to the definition", function()
    start()
    nvim:cmd("F1 find vat for")
    nvim:wait("the quickfix window", function()
      return nvim:get("vim.bo.buftype") == "quickfix"
    end)
    assert.equal("vat_for", nvim:get("vim.fn.getqflist()[1].text"))
    nvim:press("<CR>")
    assert.same({ "shop/tax.py", 4 }, nvim:get("{ vim.fn.expand('%:.'), vim.fn.line('.') }"))
  end)

  it("is shown by :F1 find alone, where <CR> goes to a quoted line", function()
    start()
    nvim:cmd("F1 find")
    nvim:wait("the message", function()
      return table.concat(nvim:messages()):find("No brief")
    end)
    nvim:lua("index.last_brief[root] = index.find(root, settings, { query = 'vat_for' })")
    nvim:cmd("F1 find")
    nvim:wait("the brief", function()
      return table.concat(nvim:lines(), "\n"):find("shop/tax.py:4%-5 vat_for")
    end)
    nvim:lua("vim.fn.search('amount . RATE')")
    nvim:press("<CR>")
    assert.same({ "shop/tax.py", 5 }, nvim:get("{ vim.fn.expand('%:.'), vim.fn.line('.') }"))
  end)

  it("counts code as seen only when it came in time", function()
    start()
    nvim:lua([[
      _G.seen = index.conversation()
      function _G.ask(patience_ms)
        local options = { query = "vat_for", unasked = true, seen = seen, patience_ms = patience_ms }
        return index.find(root, settings, options) ~= nil
      end
      local core = require("f1.core")
      local await, gate = core.await, require("f1.core.async").signal()
      core.await = function(...)
        gate:wait()
        return await(...)
      end
      _G.late = ask(1)
      core.await = await
      gate:fire()
    ]])
    assert.same({ false, true, false }, nvim:get("{ late, ask(), ask() }"))
  end)

  it("takes the editor's context, even if it is not UTF-8", function()
    start()
    local text = nvim:get([[index.find(root, settings, {
      query = "why does this fail? \255",
      editor = {
        file = "shop/cart.py",
        selection = { first = 1, last = 2 },
        buffers = { "caf\233.py" },
        diagnostics = { { line = 2, text = "undefined \255" } },
      },
    }).text]])
    assert.matches("\n\nshop/cart.py:1%-2 total_price\n.*shop/cart.py:2 undefined", text)
  end)

  it("can be let go twice, and is still there for the other holder", function()
    start()
    nvim:lua("local first = index.hold(root, settings) index.hold(root, settings) first() first()")
    assert.matches("cart.py:2 in total_price", nvim:get("index.usages(root, settings, { names = { 'vat_for' } })"))
  end)

  it("names the cause of a bad request", function()
    start()
    local function refusal(options)
      return nvim:get("tostring(select(2, pcall(index.find_on_request, ...)))", options)
    end
    assert.matches("query: expected string", refusal({ chars = 1000 }))
    assert.matches("chars: expected a whole number from 200", refusal({ query = "vat", chars = 0 }))
    assert.matches("nowhere", refusal({ query = "vat", root = nvim.root .. "/nowhere" }))
  end)
end)
