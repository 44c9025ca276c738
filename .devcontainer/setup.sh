#!/usr/bin/env bash
# Takes a clean Debian 13, as root, to where the first lab can be checked.
set -euo pipefail
cd "$(dirname "$0")/.."

apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends \
    ca-certificates gcc git libc6-dev rustup

# The compiler that builds kernels does for the host too.
version=$(sed -n 's/.*const RUST_VERSION.*"\(.*\)".*/\1/p' platform/ptx-builder/src/toolchain.rs)
rustup set profile minimal
rustup default "$version"
rustup component add rust-src clippy rustfmt

cargo xtask setup
cargo xtask lab
