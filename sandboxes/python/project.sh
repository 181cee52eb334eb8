# Functions that install the project in the current folder.
compiled_sources=/opt/toolchain/compiled-sources.sha256

uv_install() {
    uv pip install --python /opt/toolchain/bin/python --no-cache --no-config --no-sources --no-build-isolation "$@"
}

site_packages() {
    python -c 'import sysconfig; print(sysconfig.get_path("purelib"))'
}

install_project() {
    local log
    # No setuptools for Python 3.6 has the standard hook for editable installs.
    if python -c 'import sys; sys.exit(sys.version_info < (3, 7))' || [ ! -e setup.py ]; then
        log=$(mktemp)
        if (set -o pipefail && uv_install "$@" --editable . 2>&1 | tee "$log"); then return; fi
        grep -qE "no attribute '\w+_editable'" "$log" || return
    fi
    if [ -e setup.py ]; then develop "$@"; else install_metadata "$@"; fi
}

develop() {
    if [[ " $* " != *" --no-deps "* ]]; then
        uv_install "$@" --requirement setup.py || echo "left out: the requirements that setup.py computes"
    fi
    python setup.py --quiet build_ext --inplace --force develop --no-deps
}

# For a back end that makes only wheels: keeps the wheel's metadata and commands, and puts the source in place of its code.
install_metadata() {
    local origin
    uv_install "$@" .
    git clean -dfxq -- build
    origin=$(grep -l '"file:///testbed' "$(site_packages)"/*.dist-info/direct_url.json)
    (
        cd "$(site_packages)"
        cut -d, -f1 "${origin%/*}/RECORD" | grep -v -e '\.dist-info/' -e '^\.\./' | xargs -rd '\n' rm -f --
        find . -type d -empty -delete
    )
    put_on_path
}

put_on_path() {
    local folder
    for folder in src lib python ""; do
        if [ -d "$PWD/$folder" ]; then echo "$PWD/$folder"; fi
    done >"$(site_packages)/testbed.pth"
}

# Takes the options with which git lists the files.
hash_compiled_sources() {
    git ls-files -z "$@" -- setup.py '*.[ch]' '*.[ch]pp' '*.cc' '*.cxx' '*.pyx' '*.px[di]' '*.tp' '*.rs' '*.f' '*.f90' \
        '*.pyf' '*.in' '*meson.build' '*meson.options' '*CMakeLists.txt' '*Cargo.toml' |
        { xargs -0 -r sha256sum -- 2>&1 || true; } | sha256sum
}

# Installs the project, and lets any user do so again: the tests have no rights, and must rebuild what a patch changes.
install_compiled_project() {
    touch "$compiled_sources"
    install_project "$@"
    find /opt/toolchain/ -newer "$compiled_sources" ! -type l -exec chmod a+rwX {} +
    hash_compiled_sources --cached >"$compiled_sources"
}

# Builds the extensions again unless they were built from these very sources.
rebuild() {
    local now
    now=$(hash_compiled_sources --cached --others --exclude-standard)
    if [ -e "$compiled_sources" ] && [ "$now" != "$(cat "$compiled_sources")" ]; then
        install_project --offline --no-deps --reinstall
    fi
}

# Fails unless the named packages are imported from /testbed.
finish() {
    mkdir -p /testbed/.git/info
    printf '%s\n' __pycache__/ '*.egg-info/' .pytest_cache/ '*.so' >>/testbed/.git/info/exclude
    python -B "$INPUT/probe.py" "$@"
}
