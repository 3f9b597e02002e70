#!/bin/sh
# Runs this bundle on the first Python that it covers. -I -S keep that Python's packages out, and -B writes no bytecode.
case $0 in */*) bundle=${0%/*} ;; *) bundle=. ;; esac
first=
versioned="python3.15 python3.14 python3.13 python3.12 python3.11 python3.10 python3.15t python3.14t"
for python in ${IMAGEPATCH_PYTHON:-python3 python /usr/bin/python3 $versioned}; do
    command -v "$python" >/dev/null || continue
    first=${first:-$python}
    if "$python" -I -S -B "$bundle" --is-covered 2>/dev/null; then
        exec "$python" -I -S -B "$bundle" "$@"
    fi
done
[ -z "$first" ] || exec "$first" -E -S -B "$bundle" "$@"
echo "error: there is no Python on PATH to run imagepatch with" >&2
echo "  fix: install python3 in the image, or name one in IMAGEPATCH_PYTHON" >&2
exit 3
