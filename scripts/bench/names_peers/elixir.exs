# Prints the definitions that Elixir's own parser finds.
functions = ~w(def defp defmacro defmacrop defguard defguardp defdelegate)a

for path <- System.argv() do
  report = fn meta, name -> IO.puts("#{path}\t#{meta[:line]}\t#{name}\t1") end

  Macro.prewalk(Code.string_to_quoted!(File.read!(path), warnings: false), fn
    {kind, meta, [{:__aliases__, _, parts} | _]} = node when kind in [:defmodule, :defprotocol] ->
      report.(meta, Macro.to_string({:__aliases__, [], parts}))
      node

    {kind, meta, [head | _]} = node ->
      if kind in functions do
        name = with {:when, _, [call | _]} <- head, do: call
        with {name, _, _} when is_atom(name) and name != :unquote <- name, do: report.(meta, name)
        nil
      else
        node
      end

    node ->
      node
  end)
end
