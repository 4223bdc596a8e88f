-- What the benchmarks share: the probe, and Markdown tables.
local M = {}

package.path = "tests/?.lua;" .. package.path
io.stdout:setvbuf("line")

function M.add_probe(nvim)
  nvim:lua("_G.probe = dofile(...)", vim.fn.getcwd() .. "/scripts/bench/probe.lua")
  return nvim
end

function M.median(values)
  table.sort(values)
  return values[math.ceil(#values / 2)]
end

function M.number(value)
  return (value < 1 and "%.2f" or value < 10 and "%.1f" or "%.0f"):format(value)
end

function M.row(...)
  io.write("| ", table.concat({ ... }, " | "), " |\n")
end

function M.header(...)
  io.write("\n")
  M.row(...)
  io.write(("|---"):rep(select("#", ...)), "|\n")
end

return M
