//! The library's memory, apart from Neovim's.
//!
//! glibc's allocator keeps what each thread has freed. After a large project that is hundreds of
//! megabytes, which also slow every `fork` that Neovim makes. mimalloc gives it back when asked.

use std::sync::Once;

use mimalloc::sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
use tree_sitter::Parser;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The only way to make a parser. Its trees are on this heap too, which makes it a tenth faster.
pub fn parser() -> Parser {
    static SHARED: Once = Once::new();
    // SAFETY: tree-sitter has allocated nothing before the first parser, and other callers wait here.
    SHARED.call_once(|| unsafe {
        tree_sitter::set_allocator(Some(mi_malloc), Some(mi_calloc), Some(mi_realloc), Some(mi_free));
    });
    Parser::new()
}

/// Returns the free pages to the system.
pub fn shrink() {
    mimalloc::collect(true);
}
