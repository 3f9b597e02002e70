#!/bin/sh
# The life of a patch, in a temporary folder. Needs `imagepatch` and `python3` on PATH.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -R "$here/checkout" "$here/diverged" "$here/imagepatch.yaml" "$work"
cd "$work"
cp -R checkout image
export PYTHONPATH=image PYTHONDONTWRITEBYTECODE=1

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

say "The image is broken: an import that this job never uses kills it"
run 1 python3 -m trainer

say "Look at the patch, then apply it"
run 0 imagepatch apply --path image --dry-run
run 0 imagepatch apply --path image
run 0 python3 -m trainer

say "A local checkout is copied over the image, and the patches are lost"
run 0 cp -R checkout/. image
run 1 imagepatch verify --path image

say "Apply again"
run 0 imagepatch apply --path image --after-overlay
run 0 python3 -m trainer

say "Someone's branch renames a function. That is drift, and it is never silent"
run 0 cp -R diverged/. image
run 1 imagepatch check --path image
