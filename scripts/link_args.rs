//! Cargo's build script.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

fn main() {
    // Lua's functions come from the Neovim that loads the library, so macOS must leave them unresolved.
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("macos") {
        println!("cargo::rustc-link-arg=-Wl,-undefined,dynamic_lookup");
    }

    // The index's cache is valid only for the code and the grammars that filled it.
    let mut hasher = DefaultHasher::new();
    for path in ["Cargo.lock", "src/index"] {
        println!("cargo::rerun-if-changed={path}");
        hash_files(Path::new(path), &mut hasher);
    }
    println!("cargo::rustc-env=F1_INDEX_VERSION={}", hasher.finish());
}

fn hash_files(path: &Path, hasher: &mut DefaultHasher) {
    let Ok(entries) = path.read_dir() else { return std::fs::read(path).ok().hash(hasher) };
    let mut paths: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths.iter().for_each(|path| hash_files(path, hasher));
}
