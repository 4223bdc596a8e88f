-- Where in a project the user works, which decides what gets the room in its map.
local M = {}

---@param root string
---@param dir string
---@return { folder: string?, files: string[] } focus paths from the root
function M.of(root, dir)
  local files = {}
  for _, buffer in ipairs(vim.fn.getbufinfo({ buflisted = 1, bufloaded = 1 })) do
    files[#files + 1] = buffer.name ~= "" and vim.fs.relpath(root, buffer.name) or nil
  end
  return { folder = dir ~= root and vim.fs.relpath(root, dir) or nil, files = files }
end

return M
