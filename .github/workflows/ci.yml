name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95.0 --profile default && rustup default 1.95.0
      - run: go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.7 && echo ~/go/bin >> "$GITHUB_PATH"
      - run: .ci/run

  # What a student has: the newest stable Rust, and the pinned one beside it for kernels.
  systems:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-24.04-arm]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --no-self-update && rustup default stable
      - run: cargo xtask setup
      - run: cargo xtask ptx --check
      - run: cargo test --locked --no-fail-fast
      - run: cargo xtask run-all --device emulator
      - run: cargo xtask lab verify

  archives:
    if: github.ref_type == 'tag'
    strategy:
      matrix:
        # A program needs a glibc as new as its builder's, so these are the oldest runners.
        include:
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: ubuntu-22.04, target: x86_64-pc-windows-gnu, packages: gcc-mingw-w64-x86-64-win32 }
          - { os: macos-latest, target: aarch64-apple-darwin }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - if: matrix.packages
        run: sudo apt-get update -qq && sudo apt-get install -qq ${{ matrix.packages }}
      - run: rustup toolchain install 1.95.0 --target ${{ matrix.target }} && rustup default 1.95.0
      - run: cargo xtask dist --target ${{ matrix.target }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/*

  release:
    needs: [checks, systems, archives]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" cbe-* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
