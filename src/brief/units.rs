//! Divides a file into the units that are ranked: its definitions, and blocks of what lies between them.

use std::ops::RangeInclusive;

use crate::index::symbols::{Kind, Symbol};
use crate::index::words::Words;

/// A block ends at a blank line once it has this many lines, and anywhere at twice as many.
const BLOCK_LINES: u32 = 12;

#[derive(Clone)]
pub struct Unit<'a> {
    /// Empty for a block.
    pub name: &'a str,
    pub owner: &'a str,
    pub kind: Option<Kind>,
    pub is_public: bool,
    /// Where its comment starts, where it starts itself, the line of its name, and where it ends.
    pub doc: u32,
    pub first: u32,
    pub line: u32,
    pub last: u32,
}

impl<'a> Unit<'a> {
    pub fn of(symbol: &Symbol<'a>) -> Self {
        let &Symbol { name, owner, kind, is_public, doc, first, line, last, .. } = symbol;
        Self { name, owner, kind: Some(kind), is_public, doc, first, line, last }
    }

    fn block(line: u32) -> Self {
        Self { name: "", owner: "", kind: None, is_public: false, doc: line, first: line, line, last: line }
    }

    /// `Owner.name`, or nothing for a block.
    pub fn title(&self) -> String {
        if self.owner.is_empty() { self.name.into() } else { format!("{}.{}", self.owner, self.name) }
    }

    pub fn span(&self) -> RangeInclusive<u32> {
        self.doc..=self.last
    }
}

/// Each line belongs to one unit, the innermost. So a class has the lines that its methods leave.
pub struct Units<'a> {
    pub all: Vec<Unit<'a>>,
    /// For each line, from 0, its unit's place in `all`.
    by_line: Vec<Option<u32>>,
}

impl<'a> Units<'a> {
    pub fn new(symbols: &[Symbol<'a>], words: &Words) -> Self {
        let count = words.line_count();
        let mut all: Vec<_> = symbols.iter().filter(|it| it.last <= count).map(Unit::of).collect();
        all.sort_by_key(|unit| (unit.doc, u32::MAX - unit.last));
        let mut by_line = vec![None; count as usize + 1];
        for (unit, place) in all.iter().zip(0..) {
            by_line.get_mut(unit.doc as usize..=unit.last as usize).unwrap_or_default().fill(Some(place));
        }
        let mut is_open = false;
        for line in 1..=count {
            let length = all.last().map_or(0, |block| line.saturating_sub(block.first));
            let is_blank = words.width(line) == 0;
            if by_line[line as usize].is_some() || is_blank && (!is_open || length >= BLOCK_LINES) {
                is_open = false;
                continue;
            }
            if !is_open || length >= 2 * BLOCK_LINES && !is_blank {
                all.push(Unit::block(line));
                is_open = true;
            }
            let place = all.len() - 1;
            by_line[line as usize] = Some(place as u32);
            if !is_blank {
                all[place].last = line;
            }
        }
        Self { all, by_line }
    }

    /// The place in `all` of the unit that `line` belongs to.
    pub fn at(&self, line: u32) -> Option<usize> {
        self.by_line.get(line as usize).copied().flatten().map(|place| place as usize)
    }

    /// The lines that belong to the unit at `place`.
    pub fn lines(&self, place: usize) -> impl Iterator<Item = u32> {
        self.all[place].span().filter(move |line| self.at(*line) == Some(place))
    }
}

/// The innermost of `symbols` around `line`.
pub fn around<'a, 's>(symbols: &'s [Symbol<'a>], line: u32) -> Option<&'s Symbol<'a>> {
    symbols.iter().filter(|it| (it.first..=it.last).contains(&line)).min_by_key(|it| it.last - it.first)
}
