-- Loading all of F1 at once would hold the editor at the first `:F1`, so some parts wait until they are used.

---A module that is loaded when one of its fields is first wanted.
---@param name string
---@return table
return function(name)
  return setmetatable({}, {
    __index = function(_, key)
      return require(name)[key]
    end,
  })
end
