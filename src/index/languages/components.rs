//! Vue, Svelte and Astro. A component's definitions and imports are those of its scripts.

use std::ops::Range;

use super::javascript::syntax;
use crate::index::syntax::embedded::{keep_only, scripts};
use crate::index::syntax::{ByPath, Language, Lookup, Syntax};

pub const VUE: Language = Language::new("Vue", "vue", SCRIPTS);
pub const SVELTE: Language = Language::new("Svelte", "svelte", Syntax { lookup: WITH_EXTENSION, ..SCRIPTS });
pub const ASTRO: Language = Language::new(
    "Astro",
    "astro",
    Syntax {
        lookup: WITH_EXTENSION,
        prepare: |text| {
            let front = front_matter(text);
            let rest = scripts(text, front.as_ref().map_or(0, |it| it.end));
            Some(keep_only(text, front.into_iter().chain(rest)))
        },
        ..SCRIPTS
    },
);

/// The grammar of TSX reads all four dialects that a script may be in, but for casts such as `<T>x`.
const SCRIPTS: Syntax = Syntax {
    prepare: |text| Some(keep_only(text, scripts(text, 0))),
    ..syntax(tree_sitter_typescript::LANGUAGE_TSX)
};

/// `./Card` never means `Card.svelte`, as it may mean `Card.vue`.
const WITH_EXTENSION: Lookup = Lookup::Path(ByPath { index: None, ..super::javascript::LOOKUP });

/// The code between the two `---` that an Astro component starts with.
fn front_matter(text: &str) -> Option<Range<usize>> {
    let code = text.trim_start().strip_prefix("---")?;
    let start = text.len() - code.len();
    Some(start..start + code.find("\n---")? + 1)
}
