# Installs the lists in $INPUT as of $day, and build back ends as of $build_day.
cd "$INPUT"
export UV_PYTHON=/opt/toolchain/bin/python UV_CACHE_DIR=/tmp/uv UV_LINK_MODE=copy UV_NO_PROGRESS=1

add() {
    local options=(--exclude-newer "$1T00:00:00Z") name
    # A release of the project itself might hold the fix.
    if [ -e project.txt ]; then options+=(--excludes project.txt); fi
    if [ -e exact.txt ]; then
        while read -r name; do options+=(--exclude-newer-package "$name=false"); done <exact.txt
    fi
    until uv pip install "${options[@]}" "${@:2}" 2>&1 | tee /tmp/uv.log; do
        name=$(tr -s ' \n' ' ' </tmp/uv.log | grep -oP 'no versions of \K([\w.-]+)(?=.*`\1` was filtered)') || name=
        name=${name%%$'\n'*}
        if grep -qiE "has no publish time|^warning: .?${name//[-_.]/[-_.]}-[0-9].* is missing an upload date" /tmp/uv.log; then
            echo "error: the package index gives no upload dates. Set PIP_INDEX_URL to one that does (PEP 700)."
            exit 1
        fi
        [[ $name && " ${options[*]} " != *" $name=false "* ]] || return
        # A registry may have lost every release that a package had by then.
        echo "$name has no release from before $1, so it goes undated"
        options+=(--exclude-newer-package "$name=false")
    done
}

if [ "$fresh" ]; then
    uv pip list --quiet --format=freeze --exclude pip | cut -d= -f1 | xargs -r uv pip uninstall --quiet
    add "$build_day" setuptools wheel
fi
if [ -e pins.txt ]; then pins=(--constraint pins.txt); else pins=(); fi
add "$day" "${pins[@]}" --requirement needed.txt
if [ -e optional.txt ] && ! add "$day" "${pins[@]}" --requirement needed.txt --requirement optional.txt; then
    while read -r line; do
        add "$day" "${pins[@]}" --requirement needed.txt "$line" || echo "left out: $line"
    done <optional.txt
fi
if [ -e build.txt ]; then add "$build_day" --requirement build.txt; fi

# Test runs write no byte code, so each would compile these again. Some packages ship files that are not valid Python.
packages=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
python -W ignore -m compileall -qq -x '/(pip|tests)/' "$packages" || true

# A solver's linters and formatters. They change no installed version, and one that does not fit is left out.
if [ -e tools.txt ]; then
    uv pip list --quiet --format=freeze --exclude pip >installed.txt
    tool=("$day" --only-binary :all: --constraint installed.txt)
    if ! add "${tool[@]}" --requirement tools.txt; then
        while read -r line; do add "${tool[@]}" "$line" || echo "left out: $line"; done <tools.txt
    fi
fi
