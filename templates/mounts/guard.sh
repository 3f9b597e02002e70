# Written by imagepatch. Ends the job if its mounts were made for another image.

# The arguments are a message, the lines that `stat` should print, and the files.
_imagepatch_guard() (
    [ -z "${IMAGEPATCH_ANY_IMAGE-}" ] || exit 0
    message=$1 expected=$2
    shift 2
    PATH=/usr/bin:/bin:${PATH-}
    if ! command -v stat >/dev/null; then
        echo "imagepatch: this image has no stat, so its mounts were not checked" >&2
        exit 0
    fi
    found=$(stat -L -c '%s %Y %n;' "$@" 2>/dev/null) || :
    [ "$found" != "$expected" ] || exit 0
    for path in "$@"; do
        line=$(stat -L -c '%s %Y %n;' "$path" 2>/dev/null) || break
        case $expected in *"$line"*) ;; *) break ;; esac
    done
    printf "$message\n" "$path" >&2
    exit 1
)
