//! Prints the definitions that Zig's own parser finds.
const std = @import("std");
const Ast = std.zig.Ast;

fn report(path: []const u8, tree: Ast, token: Ast.TokenIndex) !void {
    var buffer: [4096]u8 = undefined;
    const line = tree.tokenLocation(0, token).line + 1;
    try std.fs.File.stdout().writeAll(try std.fmt.bufPrint(&buffer, "{s}\t{d}\t{s}\t1\n", .{ path, line, tree.tokenSlice(token) }));
}

fn visit(path: []const u8, tree: Ast, node: Ast.Node.Index) anyerror!void {
    var one: [1]Ast.Node.Index = undefined;
    var two: [2]Ast.Node.Index = undefined;
    if (tree.fullFnProto(&one, node)) |function| {
        try report(path, tree, function.name_token orelse return);
        // The members of a generic type are in the body of the function that returns it.
        const result = function.ast.return_type.unwrap() orelse return;
        if (tree.nodeTag(node) == .fn_decl and std.mem.eql(u8, tree.getNodeSource(result), "type"))
            try visit(path, tree, tree.nodeData(node).node_and_node[1]);
    } else if (tree.fullVarDecl(node)) |variable| {
        const value = variable.ast.init_node.unwrap() orelse return;
        if (tree.fullContainerDecl(&two, value) == null and tree.nodeTag(value) != .error_set_decl) return;
        try report(path, tree, variable.ast.mut_token + 1);
        try visit(path, tree, value);
    } else if (tree.fullContainerDecl(&two, node)) |container| {
        for (container.ast.members) |member| try visit(path, tree, member);
    } else if (tree.blockStatements(&two, node)) |statements| {
        for (statements) |statement| try visit(path, tree, statement);
    } else if (tree.nodeTag(node) == .@"return") {
        try visit(path, tree, tree.nodeData(node).opt_node.unwrap() orelse return);
    }
}

pub fn main() !void {
    const heap = std.heap.page_allocator;
    for ((try std.process.argsAlloc(heap))[1..]) |path| {
        const source = try std.fs.cwd().readFileAllocOptions(heap, path, 1 << 24, null, .of(u8), 0);
        const tree = try Ast.parse(heap, source, .zig);
        for (tree.rootDecls()) |node| try visit(path, tree, node);
    }
}
