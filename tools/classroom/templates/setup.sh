#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -euo pipefail

apt-get install -y curl gcc libc6-dev
curl --proto '=https' -sSf https://sh.rustup.rs |
    sh -s -- -y --profile minimal --default-toolchain RUST_VERSION --component rust-src
export PATH="$HOME/.cargo/bin:$PATH"
cd /autograder/source
cargo xtask setup
cargo xtask lab plan
