local util = require("util")

local function twice(n) return n * 2 end

function run(n)
  return util.helper(twice(n))
end
