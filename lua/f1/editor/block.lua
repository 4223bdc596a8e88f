-- Takes F1's lines out of a buffer once they have gone from its file.
--
-- F1's edits keep a file's modification time, so Neovim never sees one and never asks. That leaves
-- the buffers that were read while the lines were in. Only lines that the file itself has lost are
-- taken out, so the user's typing and their own quotations of the markers are safe.
local M = {}

local MARKER = "<!-- F1-MEMORY:"
local POLL_MS = 500

---@type table<integer, { on_disk: string[], with_block: string[]?, poll: uv.uv_fs_poll_t }> by buffer
local followed = {}

---@param buf integer
---@return string[]? lines nil when the file is gone
local function read_file(buf)
  local ok, lines = pcall(vim.fn.readfile, vim.api.nvim_buf_get_name(buf))
  return ok and lines or nil
end

---Compares ASCII only, which is the same in a file and in its buffer whatever the encoding.
---@param old string[]
---@param new string[]
---@return integer[][] hunks each the start and the count in `old`, then in `new`
local function diff(old, new)
  local function ascii(lines)
    return (table.concat(lines, "\n"):gsub("[\128-\255]", "")) .. (#lines > 0 and "\n" or "")
  end
  local compare = vim.text.diff or vim.diff ---@diagnostic disable-line: deprecated
  return compare(ascii(old), ascii(new), { result_type = "indices" }) --[[@as integer[][] ]]
end

---@param line integer
---@param hunks integer[][]
---@return integer? line where it is after `hunks`; nil if they changed it
local function moved(line, hunks)
  local shift = 0
  for _, hunk in ipairs(hunks) do
    local start, removed, _, added = unpack(hunk)
    if line >= start and line < start + removed then
      return nil
    end
    shift = shift + (start < line and added - removed or 0)
  end
  return line + shift
end

---@param buf integer
---@param before string[] the file as the buffer knows it
---@param now string[]
---@return integer[] lines of the buffer, in order
local function stale_lines(buf, before, now)
  local typing, stale = diff(before, vim.api.nvim_buf_get_lines(buf, 0, -1, false)), {}
  for _, hunk in ipairs(diff(before, now)) do
    local first, last = hunk[1], hunk[1] + hunk[2] - 1
    if table.concat(before, "\n", first, last):find(MARKER, 1, true) then
      for line = first, last do
        stale[#stale + 1] = moved(line, typing)
      end
    end
  end
  return stale
end

---@param lines string[]
---@return boolean
local function has_marker(lines)
  return table.concat(lines, "\n"):find(MARKER, 1, true) ~= nil
end

---@param buf integer
---@return boolean? any
local function take_out(buf)
  local entry = followed[buf]
  local now = entry and read_file(buf)
  local stale = entry and stale_lines(buf, entry.on_disk, now or {}) or {}
  if #stale == 0 then
    return
  end
  entry.with_block, entry.on_disk = entry.on_disk, now or {}
  local modified, modifiable = vim.bo[buf].modified, vim.bo[buf].modifiable
  vim.bo[buf].modifiable = true
  for line in vim.iter(stale):rev() do
    vim.api.nvim_buf_set_lines(buf, line - 1, line, false, {})
  end
  if not now then
    -- Read again, it is the buffer of a new file, and Neovim doesn't miss the old one.
    local typed = vim.api.nvim_buf_get_lines(buf, 0, -1, false)
    vim.api.nvim_buf_call(buf, function()
      vim.cmd("silent noautocmd edit!")
    end)
    vim.api.nvim_buf_set_lines(buf, 0, -1, false, typed)
  end
  vim.bo[buf].modified, vim.bo[buf].modifiable = modified, modifiable
  return true
end

function M.take_out_all()
  vim.iter(vim.tbl_keys(followed)):each(take_out)
end

---Takes the block out of the buffers to which an undo has brought it back, while their files have none.
---@return boolean any
function M.take_out_strays()
  local any = false
  for buf, entry in pairs(followed) do
    if
      entry.with_block
      and not has_marker(read_file(buf) or {})
      and has_marker(vim.api.nvim_buf_get_lines(buf, 0, -1, false))
    then
      local on_disk = entry.on_disk
      entry.on_disk = entry.with_block
      any = take_out(buf) or any
      entry.on_disk = on_disk
    end
  end
  return any
end

---Watches the file of a buffer that holds F1's lines.
---@param buf integer
function M.follow(buf)
  local poll = followed[buf] and followed[buf].poll or assert(vim.uv.new_fs_poll())
  followed[buf] = { on_disk = read_file(buf) or {}, poll = poll }
  poll:start(
    vim.api.nvim_buf_get_name(buf),
    POLL_MS,
    vim.schedule_wrap(function()
      take_out(buf)
    end)
  )

  local group = vim.api.nvim_create_augroup("f1.block." .. buf, {})
  local function on(events, callback)
    vim.api.nvim_create_autocmd(events, { group = group, buffer = buf, callback = callback })
  end
  on("BufWritePre", function()
    take_out(buf)
  end)
  on({ "BufWritePost", "BufReadPost" }, function()
    followed[buf].on_disk = read_file(buf) or {}
  end)
  on("BufUnload", function()
    followed[buf] = nil
    poll:close()
    vim.api.nvim_del_augroup_by_id(group)
  end)
end

-- A plugin manager may have loaded F1 after these were read.
for _, buf in ipairs(vim.api.nvim_list_bufs()) do
  if
    vim.api.nvim_buf_get_name(buf):match("%.md$") and vim.fn.match(vim.fn.getbufline(buf, 1, 500), "^" .. MARKER) >= 0
  then
    M.follow(buf)
  end
end

return M
