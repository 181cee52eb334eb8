# Debian's launcher reads these. The container is the sandbox: Chromium cannot make its own inside one.
cat >/etc/chromium.d/swestream <<'FLAGS'
export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --headless --no-sandbox --disable-gpu --disable-dev-shm-usage --no-first-run"
export CHROMIUM_FLAGS="$CHROMIUM_FLAGS --disable-background-networking --disable-component-update --disable-sync"
FLAGS
for name in google-chrome google-chrome-stable chromium-browser; do ln -s /usr/bin/chromium "/usr/local/bin/$name"; done
