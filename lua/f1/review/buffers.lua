-- The buffers of the files under review, and those that stand in for a file that must not be opened.
local project = require("f1.core.project")

local M = {}

-- Neovim 0.11 takes a scheme with a digit, such as `f1://`, for the start of a relative path.
local STAND_IN = "stand-in://"
-- Opening a larger file just to step past it would hold up the editor.
local MAX_OPENED_BYTES = 4 * 2 ^ 20

---What the list opens for an entry. Opening a link would open the file that it leads to, and a write
---would go there too.
---@param root string
---@param entry f1.Entry
---@return string name
---@return boolean stands_in
function M.name_for(root, entry)
  local path = vim.fs.joinpath(root, entry.path)
  local stat = entry.last == nil and vim.uv.fs_stat(path)
  local is_taken = stat and (vim.startswith(entry.what, "deleted") or stat.size > MAX_OPENED_BYTES)
  if entry.shown == "link" or is_taken then
    return STAND_IN .. path:gsub("^/", ""), true
  end
  return path, false
end

---@param buf integer
---@return string? path absolute, of the file that `buf` stands in for
function M.stood_for(buf)
  local name = vim.api.nvim_buf_get_name(buf)
  local path = vim.startswith(name, STAND_IN) and name:sub(#STAND_IN + 1)
  return path and (vim.fn.has("win32") == 1 and path or "/" .. path) or nil
end

---@param root string
---@param buf integer
---@return string? path from the root, if the buffer is one of its files
function M.path_of(root, buf)
  local name, prefix = M.stood_for(buf), root .. "/"
  if name then
    return vim.startswith(name, prefix) and name:sub(#prefix + 1) or nil
  end
  name = vim.api.nvim_buf_get_name(buf)
  local path = name ~= "" and vim.bo[buf].buftype == "" and project.relative(root, name)
  return path and vim.fn.isabsolutepath(path) == 0 and path or nil
end

---@param root string
---@return table<integer, string> paths from the root, of the loaded buffers
function M.loaded(root)
  local paths = {}
  for _, info in ipairs(vim.fn.getbufinfo({ bufloaded = 1 })) do
    paths[info.bufnr] = M.path_of(root, info.bufnr)
  end
  return paths
end

---@param root string
---@return string[] paths from the root
function M.unsaved(root)
  local paths = {}
  for buf, path in pairs(M.loaded(root)) do
    paths[#paths + 1] = vim.bo[buf].modified and path or nil
  end
  return paths
end

---Reads a buffer's file anew, which also works out its line ends and its encoding again.
---@param buf integer
function M.reread(buf)
  vim.api.nvim_buf_call(buf, function()
    local view = vim.fn.winsaveview()
    vim.cmd("silent! keepalt edit!")
    vim.fn.winrestview(view)
  end)
end

---The lines that Neovim makes of `bytes`, with options such as `++ff=dos`.
---@param bytes string
---@param options string
---@return string[]
function M.decode(bytes, options)
  local path, buf = vim.fn.tempname(), vim.api.nvim_create_buf(false, true)
  local file = assert(io.open(path, "wb"))
  file:write(bytes)
  file:close()
  vim.api.nvim_buf_call(buf, function()
    vim.cmd(("silent noautocmd keepalt 0read ++edit %s %s"):format(options, vim.fn.fnameescape(path)))
  end)
  local lines = vim.api.nvim_buf_get_lines(buf, 0, -2, false)
  vim.cmd("noautocmd bwipeout! " .. buf)
  vim.fn.delete(path)
  return lines
end

-- A stand-in has no 'buftype', or the quickfix list would open a new window instead of reusing its one.
-- Neovim itself must never write it.
local group = vim.api.nvim_create_augroup("f1.review.stand_in", {})
vim.api.nvim_create_autocmd("BufWriteCmd", { group = group, pattern = STAND_IN .. "*", callback = function() end })
vim.api.nvim_create_autocmd("BufReadCmd", {
  group = group,
  pattern = STAND_IN .. "*",
  callback = function(event)
    local path, options = assert(M.stood_for(event.buf)), vim.bo[event.buf]
    local target, stat = vim.uv.fs_readlink(path), vim.uv.fs_stat(path)
    local is_large = not target and stat ~= nil and stat.size > MAX_OPENED_BYTES
    local text = is_large and "This file is too large to show. `:F1 review reject` takes its change back." or target
    options.swapfile, options.modifiable = false, true
    vim.api.nvim_buf_set_lines(event.buf, 0, -1, false, text and vim.split(text, "\n") or {})
    options.modified, options.modifiable = false, not is_large
  end,
})

return M
