-- Answers requests in this Neovim, as a session would. Run by brief.py.
-- Usage: nvim --clean -l brief.lua ROOT
-- Each line of input is a JSON list of a verb and a text. Each line of output is a JSON object.
local root = arg[1]
vim.opt.runtimepath:prepend(vim.fn.fnamemodify(arg[0], ":p:h:h:h"))

local index, settings, let_go

---@param text string
local function find(text)
  local result
  require("f1").find({ root = root, query = text }, function(err, brief)
    result = { err, brief }
  end)
  vim.wait(3600 * 1000, function()
    return result ~= nil
  end, 1)
  return assert(result[2], result[1])
end

local VERBS = {
  find = find,
  hold = function()
    index, settings = require("f1.core.index"), require("f1.core.settings").resolve(root, root)
    let_go = index.hold(root, settings)
  end,
  prompt = function(text)
    local brief = index.find(root, settings, { query = text, unasked = true })
    return brief and brief.text
  end,
  usages = function(text)
    return index.usages(root, settings, { names = vim.split(text, " ") })
  end,
  release = function()
    let_go()
    vim.wait(2000)
  end,
}

local function read_line()
  return io.read("*l")
end

for line in read_line do
  local verb, text = unpack(vim.json.decode(line))
  -- A timer that should fire every millisecond shows how long the editor was held.
  local timer, started = assert(vim.uv.new_timer()), vim.uv.hrtime()
  local last, held = started, 0
  vim.uv.update_time()
  timer:start(1, 1, function()
    last, held = vim.uv.hrtime(), math.max(held, vim.uv.hrtime() - last)
  end)
  local result = { text = VERBS[verb](text) or vim.NIL }
  result.ms, result.held_ms = (vim.uv.hrtime() - started) / 1e6, held / 1e6
  result.memory_mb = vim.uv.resident_set_memory() / 2 ^ 20
  timer:close()
  io.write(vim.json.encode(result), "\n")
  io.flush()
end
