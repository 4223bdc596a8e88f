//! Picks the names that match what the user has typed, fast enough for every keystroke.

use memchr::memmem::Finder;

/// Paths or symbols.
pub struct Names {
    /// Each name, and the same in lower case.
    names: Vec<(String, String)>,
}

impl Names {
    pub fn new(names: impl IntoIterator<Item = String>) -> Self {
        let with_lower_case = |name: String| (name.to_lowercase(), name);
        Self { names: names.into_iter().map(with_lower_case).map(|(lower, name)| (name, lower)).collect() }
    }

    /// The names that contain `query`: first those that start with it, or whose last part does,
    /// and among equals the shortest.
    pub fn matching(&self, query: &str, limit: usize) -> Vec<&str> {
        let query = query.to_lowercase();
        let finder = Finder::new(&query);
        let rank = |(index, (_, lower)): (usize, &(String, String))| {
            let at = finder.find(lower.as_bytes())?;
            let starts = at == 0 || lower.rsplit('/').next().is_some_and(|last| last.starts_with(&query));
            Some((!starts, lower.len(), index))
        };
        let mut found: Vec<_> = self.names.iter().enumerate().filter_map(rank).collect();
        if found.len() > limit {
            found.select_nth_unstable(limit);
            found.truncate(limit);
        }
        found.sort_unstable();
        found.into_iter().map(|(_, _, index)| self.names[index].0.as_str()).collect()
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
