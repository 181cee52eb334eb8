export GOGC=400
# Tests run as other users, who add to Go's caches.
umask 0
overlay=$(/usr/bin/python3 -I "$INPUT/overlay.py")

# Compiles packages as the grader will. One that does not compile is left for the tests to report.
warm() {
    go list -overlay "$overlay" -e -export -deps -f '{{with .Error}}{{.}}{{end}}' "$@" || true
}

# Compiles only what the package in this folder and its tests import. The arguments are build flags.
warm_imports() {
    warm "$@" testing $(go list -overlay "$overlay" -e -test -deps -f '{{if and .DepOnly (not .ForTest)}}{{.ImportPath}}{{end}}' "$@" .)
}

# Go deletes what its cache has not used for five days, and an image is kept for longer.
keep_cache() {
    find "$GOCACHE" -type f ! -newermt 2099-01-01 -exec touch -d 2100-01-01 {} +
}
trap keep_cache EXIT
