defmodule App.Main do
  def run(n) when n > 0 do
    App.Util.helper(twice(n))
  end
  defp twice(n), do: n * 2
end
