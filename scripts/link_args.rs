//! Cargo's build script. Neovim provides the Lua symbols at run time, which macOS must be told.

fn main() {
    println!("cargo::rerun-if-changed=scripts/link_args.rs");
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "macos") {
        println!("cargo::rustc-link-arg=-Wl,-undefined,dynamic_lookup");
    }
}
