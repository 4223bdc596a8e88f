-- Times the review's snapshots and commands, in a child Neovim with a scripted agent.
-- Usage: nvim -l scripts/bench/review.lua [REPOSITORY...]
-- Projects of 100, 5,000 and 100,000 files are made; each repository is cloned and left as it is.
-- QUICK=1 leaves out the largest. Each figure is a median in ms, with the editor's longest hold.
local report = dofile("scripts/bench/report.lua")
local editor = require("support.editor")
local files = require("support.files")
local reviewer = require("support.review")

local RUNS, EDITED, MANY = 7, 20, 5000
-- F1 reads a file again at each snapshot until it is this old, since its times can't be trusted sooner.
local SETTLE_MS = 2100
local scratch = vim.fn.tempname()

local function make(count)
  return count == 100000 and vim.env.LARGE or report.generate(("%s/%d files"):format(scratch, count), count)
end

local function clone(repository)
  local root = ("%s/%s"):format(scratch, vim.fs.basename(repository))
  report.run("git", "clone", "-q", repository, root)
  return root
end

local function megabytes_in(folder)
  local bytes = 0
  for name, kind in vim.fs.dir(folder, { depth = 9 }) do
    bytes = bytes + (kind == "file" and vim.uv.fs_stat(folder .. "/" .. name).size or 0)
  end
  return report.number(bytes / 2 ^ 20)
end

-- Returns the names of the rows in order, and the cell for each.
local function measure(root)
  local nvim, names, results = report.add_probe(reviewer.start({ root = root })), {}, {}
  local function time(name, command, condition)
    names[#names + 1] = not results[name] and name or nil
    results[name] = vim.list_extend(results[name] or {}, { nvim:get("probe.time(...)", command, { condition }) })
  end
  local function call(name, method, record)
    local work = ("require('f1.review.turns').%s(%s) done = true"):format(method, record)
    time(name, ("lua done = false require('f1.core.async').run(function() %s end)"):format(work), "done")
  end
  local tracked = vim.tbl_filter(function(path)
    return path:match("%.%a+$") and vim.uv.fs_lstat(root .. "/" .. path).type == "file"
  end, vim.split(files.git(root, "ls-files", "-z"), "\0", { trimempty = true }))
  local fresh = ("{ id = tostring(probe.now()), name = 'x', root = %q }"):format(root)
  local running = "require('f1.session').named('claude').record"
  local store = nvim:get("require('f1.review.history').dir()") .. "/review"

  vim.wait(SETTLE_MS)
  nvim:lua("require('f1.review.turns') require('f1.core').lib()")
  call("a project's first starting point", "begin", fresh)
  local first_size = megabytes_in(store)
  for _ = 1, RUNS do
    call("a later starting point", "begin", fresh)
  end
  nvim:launch("claude")
  for round = 1, RUNS do
    call("a turn's start", "turn_started", running)
    for index = 1, math.min(EDITED, #tracked) do
      vim.fn.writefile({ "edited " .. round }, root .. "/" .. tracked[#tracked + 1 - index], "a")
    end
    call(("a turn's end, with %d files changed"):format(EDITED), "turn_ended", running)
    time("`:F1 review`, until the diff shows", "F1 review", "vim.wo.diff")
    local count = nvim:get("#vim.fn.getqflist()")
    time("`reject`, until the list is current", "F1 review reject", ("#vim.fn.getqflist() == %d"):format(count - 1))
    time("`undo`", "F1 review undo", ("#vim.fn.getqflist() == %d"):format(count))
    time("`turn reject`", "F1 review turn reject", "#vim.fn.getqflist() == 0")
    nvim:cmd("tabclose")
  end

  for _, hunks in ipairs({ 500, 30000 }) do
    local function write(word)
      local lines = vim.tbl_map(function(number)
        return ("same %d\n%s %d\n"):format(number, word, number)
      end, vim.fn.range(hunks))
      files.write(root .. "/hunks.txt", table.concat(lines))
    end
    write("old")
    nvim:lua("require('f1.review.history').queue(..., 'accept')", root)
    write("new")
    local shown = hunks == 500 and "vim.wo.diff" or "vim.fn.tabpagenr() == 2"
    time(("`:F1 review` of a file with %d hunks"):format(hunks), "F1 review", shown)
    nvim:cmd("tabclose")
  end
  local disk = megabytes_in(store)
  for index = 1, math.min(MANY, #tracked) do
    vim.fn.writefile({ "edited" }, root .. "/" .. tracked[index], "a")
  end
  time(("`:F1 review` of up to %d files"):format(MANY), "F1 review", "vim.fn.tabpagenr() == 2")

  local cells = {}
  for name, runs in pairs(results) do
    local times, stall = {}, 0
    for _, result in ipairs(runs) do
      times[#times + 1], stall = result.times[1], math.max(stall, result.stall)
    end
    cells[name] = ("%s (%s)"):format(report.number(report.median(times)), report.number(stall))
  end
  table.insert(names, "MB on disk, at first and before the last row")
  cells[names[#names]] = ("%s, %s"):format(first_size, disk)
  editor.stop_all()
  return names, cells
end

local roots = vim.tbl_map(make, vim.env.QUICK and { 100, 5000 } or { 100, 5000, 100000 })
vim.list_extend(roots, vim.tbl_map(clone, { unpack(arg) }))
local names, columns = {}, {}
for index, root in ipairs(roots) do
  names, columns[index] = measure(root)
end
report.header("", unpack(vim.tbl_map(vim.fs.basename, roots)))
for _, name in ipairs(names) do
  local cells = vim.tbl_map(function(column)
    return column[name]
  end, columns)
  report.row(name, unpack(cells))
end
report.run("rm", "-rf", scratch)
if vim.env.LARGE then
  report.run("git", "-C", vim.env.LARGE, "checkout", "-q", ".")
end
