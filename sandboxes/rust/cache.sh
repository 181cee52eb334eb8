# Tests run as other users, who add to what is compiled here.
umask 0

# Cargo compiles again whatever is newer than its output. So sources date from 2001, as /testbed does, and what the image
# compiled from 2002. A patched file is then newer than both, whatever the clock says.
settle_cache() {
    mkdir -p "$CARGO_HOME/vendor" "$CARGO_TARGET_DIR"
    find "$CARGO_HOME/vendor" -newermt 2001-01-02 -exec chmod a+rX,go-w {} + -exec touch -d '2001-01-01 UTC' {} +
    find "$CARGO_TARGET_DIR" -newermt 2002-01-02 ! -type l -exec chmod a+rwX {} + -exec touch -d '2002-01-01 UTC' {} +
    find "$CARGO_HOME" -maxdepth 1 -name '.*' -type f -delete
}
trap settle_cache EXIT
