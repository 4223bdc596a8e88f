-- Where the agent's window goes, and how large it is.
local config = require("f1.core.options")

local M = {}

local SPLITS = { left = "left", right = "right", top = "above", bottom = "below" }
local FLOAT_SIZE, SPLIT_SIZE = 0.85, 0.4

---@type table<string, integer> the size that the user last gave the split, by side
local sizes = {}

---@param side string
---@return boolean
local function is_vertical(side)
  return side == "left" or side == "right"
end

---@param size number a share, up to 1, or a number of cells
---@param whole integer
---@return integer
local function cells(size, whole)
  return math.max(1, math.min(math.floor(size <= 1 and size * whole or size), whole - 2))
end

---@return vim.api.keyset.win_config
function M.config()
  local side, size = config.get().window.side, config.get().window.size
  local columns, lines = vim.o.columns, vim.o.lines - vim.o.cmdheight
  if side == "float" then
    local width, height = cells(size or FLOAT_SIZE, columns), cells(size or FLOAT_SIZE, lines)
    local row, col = (lines - height - 2) / 2, (columns - width - 2) / 2
    return { relative = "editor", width = width, height = height, row = row, col = col, border = "rounded" }
  end
  local extent = cells(sizes[side] or size or SPLIT_SIZE, is_vertical(side) and columns or lines)
  return { win = -1, split = SPLITS[side], [is_vertical(side) and "width" or "height"] = extent }
end

---The option that keeps the split's size when other windows open.
---@return string
function M.fixed_option()
  return is_vertical(config.get().window.side) and "winfixwidth" or "winfixheight"
end

---Makes the size of this split the one that the next gets.
---@param win integer
function M.remember(win)
  local side = config.get().window.side
  sizes[side] = is_vertical(side) and vim.api.nvim_win_get_width(win) or vim.api.nvim_win_get_height(win)
end

return M
