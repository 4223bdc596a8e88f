//! Where a node lies in its file.

use tree_sitter::{Node, Point, Range};

/// The first and last line of `node`, from 1.
pub fn lines(node: Node) -> (u32, u32) {
    let (start, end) = (node.start_position(), node.end_position());
    // Some nodes take in the line break that ends them.
    (start.row as u32 + 1, (end.row + usize::from(end.column > 0)).max(start.row + 1) as u32)
}

/// The whole lines of `node`, cut where a blank line is followed by one that starts at the margin.
/// Empty if there is no such place.
pub fn paragraphs(source: &str, node: Node) -> Vec<Range> {
    let Point { row, column } = node.start_position();
    let mut at = (node.start_byte() - column, Point::new(row, 0));
    let (mut starts, mut follows_blank) = (vec![at], false);
    for line in source.get(at.0..).unwrap_or_default().split_inclusive('\n') {
        if at.0 >= node.end_byte() {
            break;
        } else if follows_blank && line.starts_with(|c: char| !c.is_whitespace() && !"{}".contains(c)) {
            starts.push(at);
        }
        follows_blank = line.trim().is_empty();
        // A language may have added the last line's break.
        at = (at.0 + line.len() + usize::from(!line.ends_with('\n')), Point::new(at.1.row + 1, 0));
    }
    let ends = starts.iter().skip(1).chain((starts.len() > 1).then_some(&at));
    let range = |(start, end): (&(usize, Point), &(usize, Point))| Range {
        start_byte: start.0,
        start_point: start.1,
        end_byte: end.0,
        end_point: end.1,
    };
    starts.iter().zip(ends).map(range).collect()
}
