# Sourced by the scripts in this folder, which then run from the root of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")

fail() {
    echo "error: $*" >&2
    exit 1
}

# Puts the oldest supported Rust, with its wasm32 target, first on PATH. Without micromamba to
# fetch it, the script ends here: with a note on a contributor's machine, and an error in CI.
use_minimum_rust() {
    local version prefix
    version=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
    prefix=$target/rust-$version
    if [[ ! -e $prefix/complete ]]; then
        if ! command -v micromamba >/dev/null; then
            [[ ${CI:-} != true ]] || fail "$1 needs micromamba, to install Rust $version"
            echo "skipped $1: it needs micromamba, to install Rust $version"
            exit 0
        fi
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
            "rust=$version.0" "rust-std-wasm32-unknown-unknown=$version.0"
        touch "$prefix/complete"
    fi
    export PATH=$prefix/bin:$PATH CARGO_TARGET_DIR=$target/minimum-rust
    [[ $(rustc --version) == "rustc $version."* ]] || fail "expected Rust $version in $prefix"
}
