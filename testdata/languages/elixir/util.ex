defmodule App.Util do
  def helper(n), do: n
end
