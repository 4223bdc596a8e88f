-- Checks that a built library loads, and puts it in dist/ under its name in a release, with its checksum.
-- Prints the release's tag. Usage: nvim -l scripts/package.lua [LIBRARY]
local build, download = dofile("lua/f1/core/build.lua"), dofile("lua/f1/core/download.lua")

local function run(cmd)
  local result = vim.system(cmd):wait()
  return result.code == 0 and result.stdout or error(result.stderr, 0)
end

local tag, name = download.asset(build.version())
if arg[1] then
  local file = vim.fs.abspath("dist/" .. name)
  vim.fn.mkdir("dist", "p")
  assert(vim.uv.fs_copyfile(arg[1], file))
  download.check_loads(run, file)
  vim.fn.writefile({ download.checksum(run, file) .. "  " .. name }, file .. ".sha256")
end
io.write(tag, "\n")
