# Prints the definitions that Ruby's own parser finds.
require "prism"

def visit(path, node)
  is_method = node.is_a?(Prism::DefNode)
  counts = is_method || node.is_a?(Prism::ClassNode) || node.is_a?(Prism::ModuleNode)
  if counts || node.is_a?(Prism::ConstantWriteNode)
    puts [path, node.location.start_line, node.name, counts ? 1 : 0].join("\t")
  end
  node.compact_child_nodes.each { |child| visit(path, child) } unless is_method
end

ARGV.each { |path| visit(path, Prism.parse_file(path).value) }
