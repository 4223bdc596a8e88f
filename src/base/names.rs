//! Picks the names that match what the user has typed, fast enough for every keystroke.

use std::ops::Range;

use memchr::memmem::Finder;

/// Paths or symbols. They share one string, because Lua's collector frees them on the main thread.
pub struct Names {
    text: String,
    /// Where each name is, and the same in lower case.
    spans: Vec<[Range<usize>; 2]>,
}

impl Names {
    pub fn new(names: impl IntoIterator<Item = String>) -> Self {
        let mut text = String::new();
        let mut append = |name: &str| {
            text.push_str(name);
            text.len() - name.len()..text.len()
        };
        let spans = names.into_iter().map(|name| [append(&name), append(&name.to_lowercase())]).collect();
        Self { text, spans }
    }

    /// The names that contain `query`: first those that start with it, or whose last part does,
    /// and among equals the shortest.
    pub fn matching(&self, query: &str, limit: usize) -> Vec<&str> {
        let query = query.to_lowercase();
        let finder = Finder::new(&query);
        let rank = |(index, [_, lower]): (usize, &[Range<usize>; 2])| {
            let lower = &self.text[lower.clone()];
            let at = finder.find(lower.as_bytes())?;
            let starts = at == 0 || lower.rsplit('/').next().is_some_and(|last| last.starts_with(&query));
            Some((!starts, lower.len(), index))
        };
        let mut found: Vec<_> = self.spans.iter().enumerate().filter_map(rank).collect();
        if found.len() > limit {
            found.select_nth_unstable(limit);
            found.truncate(limit);
        }
        found.sort_unstable();
        found.into_iter().map(|(_, _, index)| &self.text[self.spans[index][0].clone()]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn starts_come_first_and_then_short_names() {
        let names = Names::new(["domain.c", "src/deep/Main.rs", "src/main.rs", "lib.rs"].map(String::from));
        assert_eq!(names.matching("main", 9), ["src/main.rs", "src/deep/Main.rs", "domain.c"]);
        assert_eq!(names.matching("SRC/", 1), ["src/main.rs"]);
        assert_eq!(names.matching("", 2), ["lib.rs", "domain.c"]);
    }
}
