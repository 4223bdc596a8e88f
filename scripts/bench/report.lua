-- What the benchmarks share: the projects, the probe, and Markdown tables.
local M = {}

package.path = "tests/?.lua;" .. package.path
io.stdout:setvbuf("line")

function M.run(...)
  local result = vim.system({ ... }):wait()
  assert(result.code == 0, result.stderr)
end

function M.generate(root, count)
  local make = "import sys, pathlib, map_synthetic as m; m.write_project(pathlib.Path(sys.argv[1]), int(sys.argv[2]))"
  M.run("env", "PYTHONPATH=scripts/bench", "python3", "-c", make, root, tostring(count))
  return root
end

-- A small project, a clone of each repository in the arguments, and unless QUICK is set one of 100,000 files.
-- LARGE names one that an earlier run has generated.
function M.projects(scratch)
  local files = require("support.files")
  local projects = { { name = "3 files", root = files.project(scratch .. "/small") } }
  for _, repository in ipairs(arg) do
    local root = ("%s/%d"):format(scratch, #projects)
    M.run("git", "clone", "-q", repository, root)
    local count = select(2, files.git(root, "ls-files"):gsub("\n", ""))
    table.insert(projects, { name = ("%s, %d files"):format(vim.fs.basename(repository), count), root = root })
  end
  if not vim.env.QUICK then
    table.insert(projects, { name = "100,000 files", root = vim.env.LARGE or M.generate(scratch .. "/large", 100000) })
  end
  return projects
end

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

-- Prints a column for each project. `measure(project, note)` calls `note(name, result)` for every run
-- of a figure, with a result as `probe.time` gives it, or else with the text of a cell.
-- `of_holds` makes one figure of a row's holds: their median, unless it is given.
function M.compare(projects, measure, of_holds)
  local names, figures = {}, vim.defaulttable()
  for column, project in ipairs(projects) do
    measure(project, function(name, result)
      names[#names + 1] = not vim.list_contains(names, name) and name or nil
      table.insert(figures[name][column], result)
    end)
  end
  local function each(list, key)
    return vim.tbl_map(function(item)
      return key == "time" and item.times[1] or item[key]
    end, list)
  end
  M.header("ms (longest hold of the main loop)", unpack(each(projects, "name")))
  for _, name in ipairs(names) do
    local cells = vim.tbl_map(function(results)
      if type(results[1]) == "string" then
        return results[1]
      end
      local hold = (of_holds or M.median)(each(results, "stall"))
      return M.number(M.median(each(results, "time"))) .. (hold > 0 and (" (%s)"):format(M.number(hold)) or "")
    end, figures[name])
    M.row(name, unpack(cells))
  end
end

return M
