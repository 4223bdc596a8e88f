-- The tests that a schema of options is made of.
local M = {}

---@alias f1.Check { [1]: string, [2]: fun(value: any): any } what is expected, and the test for it

---@param kind string
---@return f1.Check
function M.a(kind)
  return {
    "a " .. kind,
    function(value)
      return type(value) == kind
    end,
  }
end

---@param choices string[]
---@return f1.Check
function M.one_of(choices)
  return {
    "one of " .. table.concat(choices, ", "),
    function(value)
      return vim.list_contains(choices, value)
    end,
  }
end

---@param least number
---@param most number
---@param whole? boolean
---@return f1.Check
function M.between(least, most, whole)
  return {
    ("a %snumber from %s to %s"):format(whole and "whole " or "", least, most),
    function(value)
      return type(value) == "number" and value >= least and value <= most and not (whole and value % 1 ~= 0)
    end,
  }
end

---@param least integer
---@return f1.Check
function M.strings(least)
  return {
    least > 0 and "a list of one or more strings" or "a list of strings",
    function(value)
      return vim.islist(value) and #value >= least and vim.iter(value):all(M.a("string")[2])
    end,
  }
end

return M
