# Publishes the library for each platform, in a release that is named after the hash of its sources.
# `lua/f1/core/download.lua` looks for it there.
name: release

on:
  push:
    branches: [main]
    paths: [Cargo.lock, Cargo.toml, scripts/link_args.rs, "src/**"]
  workflow_dispatch:

permissions:
  contents: read

concurrency: release-${{ github.sha }}

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, library: libf1_core.so }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, library: libf1_core.so }
          - { os: macos-15, target: aarch64-apple-darwin, library: libf1_core.dylib }
          - { os: macos-15-intel, target: x86_64-apple-darwin, library: libf1_core.dylib }
          - { os: windows-2025, target: x86_64-pc-windows-msvc, library: f1_core.dll }
    runs-on: ${{ matrix.os }}
    env:
      TARGET: ${{ matrix.target }}
      LIBRARY: target/${{ matrix.target }}/release/${{ matrix.library }}
    outputs:
      tag: ${{ steps.package.outputs.tag }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      # On Windows the Rust tests need Neovim's lua51.dll too.
      - uses: rhysd/action-setup-vim@v1
        with:
          neovim: true
          version: stable
      - run: rustup update stable && rustup default stable

      - name: Test the library
        run: cargo test --locked
      - name: Test the plugin
        if: runner.os == 'Linux'
        run: make test-lua

      - name: Build for glibc 2.17
        if: runner.os == 'Linux'
        run: |
          python3 -m venv "$RUNNER_TEMP/zig"
          "$RUNNER_TEMP/zig/bin/pip" install cargo-zigbuild ziglang
          PATH="$RUNNER_TEMP/zig/bin:$PATH" cargo zigbuild --release --locked --lib --target "$TARGET.2.17"
      - name: Build
        if: runner.os != 'Linux'
        run: cargo build --release --locked --lib --target "$TARGET"

      - name: Load it in Neovim, and name it
        id: package
        run: |
          tag=$(nvim --clean -l scripts/package.lua "$LIBRARY" | tr -d '\r')
          echo "tag=$tag" >> "$GITHUB_OUTPUT"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/f1_core-*
          if-no-files-found: error

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
      TAG: ${{ needs.build.outputs.tag }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: dist
          merge-multiple: true
      - name: Check that every platform saw the same sources
        run: test -z "$(find dist -type f ! -name "f1_core-${TAG#library-}-*")"
      - name: Publish, unless these sources have a release
        run: |
          gh release view "$TAG" > /dev/null 2>&1 ||
            gh release create "$TAG" dist/* --target "$GITHUB_SHA" --prerelease \
              --notes "The library for these sources. The plugin's build step downloads it."
