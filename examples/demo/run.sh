#!/bin/sh
# The life of a patch, in a temporary folder. Needs `imagepatch` and `python3` on PATH, and no engine or network.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$here/checkout" "$here/diverged" "$here/imagepatch.yaml" "$here/toy_image.py" "$work"
cd "$work"
cp -R checkout app
export PYTHONPATH=app PYTHONDONTWRITEBYTECODE=1 XDG_CACHE_HOME="$work/cache"

say() { printf '\n== %s\n' "$1"; }
# Shows and runs a command. The demo stops if its exit code is not the first argument.
run() {
    wanted=$1
    shift
    printf '$ %s\n' "$*"
    code=0
    "$@" 2>&1 || code=$?
    [ "$code" = "$wanted" ] || { echo "exit code $code, not $wanted"; exit 1; }
}

say "The job is broken: an import that it never uses kills it"
run 1 python3 -m trainer

say "A patch's own test proves that it cures the fault, and the job runs with the patches before anything is written"
run 0 imagepatch test --path app
run 0 imagepatch run --path app -- python3 -m trainer

say "Look at the patches, then apply them"
run 0 imagepatch apply --path app --dry-run
run 0 imagepatch apply --path app
run 0 python3 -m trainer

say "A checkout is copied over the code. The patches are lost, so apply them again"
run 0 cp -R checkout/. app
run 1 imagepatch verify --path app
run 0 imagepatch apply --path app --after-overlay

say "The same spec patches an image in an OCI layout. toy_image.py stands in for Docker"
run 0 python3 toy_image.py make checkout oci:images:v1
run 0 imagepatch build --from oci:images:v1 --tag oci:images:v1-patched
run 0 python3 toy_image.py run oci:images:v1-patched

say "Upstream's next version renames a function. That is drift, and it is never silent"
run 0 cp -R diverged/. checkout
run 0 python3 toy_image.py make checkout oci:images:v2
run 1 imagepatch check --image oci:images:v2

say "Carry the spec to the new version, and build again"
run 0 imagepatch update --from oci:images:v1 --to oci:images:v2
run 0 imagepatch build --from oci:images:v2 --tag oci:images:v2-patched
run 0 python3 toy_image.py run oci:images:v2-patched
