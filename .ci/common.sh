# Sourced by the scripts in this folder, which then run from the root of the repository.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
root=$PWD
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")

fail() {
    echo "error: $*" >&2
    exit 1
}

# Puts Rust $2, and the further packages of conda-forge, first on PATH for the job $1. Without micromamba
# to fetch them, the script ends here: with a note on a contributor's machine, and an error in CI.
use_rust() {
    local job=$1 version=$2 prefix=$target/rust-$2
    shift 2
    if [[ $(cat "$prefix/complete" 2>/dev/null) != "$*" ]]; then
        if ! command -v micromamba >/dev/null; then
            [[ ${CI:-} != true ]] || fail "$job needs micromamba, to install Rust $version"
            echo "skipped $job: it needs micromamba, to install Rust $version"
            exit 0
        fi
        rm -rf "$prefix"
        micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge \
            "rust=$version.0" "$@"
        echo "$*" >"$prefix/complete"
    fi
    export PATH=$prefix/bin:$PATH
    [[ $(rustc --version) == "rustc $version."* ]] || fail "expected Rust $version in $prefix"
}

# The oldest supported Rust, with its wasm32 target.
use_minimum_rust() {
    local version
    version=$(sed -n 's/^rust-version = "\(.*\)"$/\1/p' Cargo.toml)
    use_rust "$1" "$version" "rust-std-wasm32-unknown-unknown=$version.0"
    export CARGO_TARGET_DIR=$target/minimum-rust
}
