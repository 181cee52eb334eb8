# Functions that install the project in the current folder.
compiled_sources=/opt/toolchain/compiled-sources.sha256

install_project() {
    if python -c 'import sys; sys.exit(sys.version_info < (3, 7))' || [ ! -e setup.py ]; then
        uv pip install --python /opt/toolchain/bin/python --no-cache --no-config --no-sources --no-build-isolation \
            "$@" --editable .
    else
        # No setuptools for Python 3.6 has the standard hook for editable installs.
        python setup.py --quiet build_ext --inplace --force develop --no-deps
    fi
}

put_on_path() {
    local folder packages
    packages=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
    for folder in "$@" ""; do
        if [ -d "$PWD/$folder" ]; then echo "$PWD/$folder"; fi
    done >"$packages/testbed.pth"
}

hash_compiled_sources() {
    git ls-files -z --cached --others --exclude-standard -- setup.py '*.[ch]' '*.[ch]pp' '*.cc' '*.cxx' '*.pyx' '*.px[di]' \
        '*.rs' '*.f' '*.f90' '*.in' '*meson.build' '*CMakeLists.txt' '*Cargo.toml' |
        { xargs -0 -r sha256sum -- 2>&1 || true; } | sha256sum
}

# Installs the project, and lets any user do so again: the tests have no rights, and must rebuild what a patch changes.
install_compiled_project() {
    touch "$compiled_sources"
    install_project "$@"
    find /opt/toolchain/ -newer "$compiled_sources" ! -type l -exec chmod a+rwX {} +
    hash_compiled_sources >"$compiled_sources"
}

# Builds the extensions again unless they were built from these very sources.
rebuild() {
    if [ -e "$compiled_sources" ] && [ "$(hash_compiled_sources)" != "$(cat "$compiled_sources")" ]; then
        install_project --offline --no-deps --reinstall
    fi
}

# Fails unless the named packages are imported from /testbed.
finish() {
    mkdir -p /testbed/.git/info
    printf '%s\n' __pycache__/ '*.egg-info/' .pytest_cache/ '*.so' >>/testbed/.git/info/exclude
    python -B "$INPUT/probe.py" "$@"
}
