-- What a CLI, or its git, runs as $VISUAL: nvim -l edit.lua [+LINE] FILE
-- It returns when the user has closed the file in the editor that holds the session.
local PATIENCE_MS = 5000

local ask = dofile((arg[0]:gsub("edit%.lua$", "wire.lua")))
local line = #arg > 1 and tonumber(arg[1]:match("^%+(%d+)$")) or nil
if not ask({ ask = "edit", path = vim.fn.fnamemodify(arg[#arg], ":p"), line = line }, PATIENCE_MS) then
  io.stderr:write("F1: the editor didn't answer.\n")
  os.exit(1)
end
