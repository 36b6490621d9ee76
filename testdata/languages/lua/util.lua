local M = {}
function M.helper(n) return M.inner(n) end
function M.inner(n) return n end
return M
