#!/bin/bash
# CMake starts each compilation through this. The lists that it reads and writes lie beside it.
state=${0%/*} arguments=("$@")
for ((at = 1; at < $# - 1; at++)); do
    case ${arguments[at]} in
    -c) source=${arguments[at + 1]} source_at=$((at + 1)) ;;
    -o) object=${arguments[at + 1]} object_at=$((at + 1)) ;;
    -MF) listing=${arguments[at + 1]} ;;
    esac
done

listed() {
    [[ $source ]] && grep -qxF -- "$source" "$state/$1"
}

build_empty() {
    echo "$PWD/$object" >>"$state/emptied"
    if [[ $listing ]]; then echo "$object: ${source// /\\ }" >"$listing"; fi
    exec as -o "$object" --noexecstack /dev/null
}

# The compiler is given a file that includes the test file, or its renamed copy, and then the canary.
add_canary() {
    local number wrapper included=$source renamed=$state/renamed first=()
    read -r number _ < <(cksum <<<"$object")
    wrapper=$state/unit-$number.${source##*.}
    if [[ -f $renamed$source ]]; then
        included=$renamed$source first=(-iquote "${source%/*}")
        for argument in "${arguments[@]}"; do
            if [[ $argument == -I/* ]]; then first+=("-I$renamed${argument#-I}"); fi
        done
    fi
    { echo "#include \"$included\"" && sed "s/CANARY_NUMBER/$number/" "$state/canary.h"; } >"$wrapper"
    touch -d 2001-01-01 "$wrapper" # Ninja would take a newer one for a reason to build again.
    arguments[source_at]=$wrapper
    arguments=("$1" "${first[@]}" "${arguments[@]:1}")
}

# The object's place in the cache: a digest of the command, and of the source with all that it includes.
cached_as() {
    local preprocess=("${arguments[@]}") text=$object.i key
    [[ $SWESTREAM_COMPILED && $object == *.o && $source != *.[sS] ]] || return
    preprocess[object_at]=$text
    # The assembler's own includes are not in the text.
    "${preprocess[@]}" -E 2>/dev/null && ! grep -qE '\.(incbin|include)\b' "$text" &&
        read -r key _ < <(printf '%s\0' "$PWD" "${arguments[@]}" | cat - "$text" | b2sum -l 256) &&
        echo "$SWESTREAM_COMPILED/$key"
    rm -f "$text"
}

if listed left-out; then build_empty; fi
if listed tests; then add_canary "$1"; fi
# Optimising and debug information only cost time, and a newer compiler's warnings must not stop old code.
arguments+=(-O0 -g0 -w -fno-lto -fmax-errors=5 -fdiagnostics-color=never -pipe)
cached=$(cached_as)
if [[ -f $cached ]]; then exec cp "$cached" "$object" 2>"$object.log"; fi
"${arguments[@]}" 2>"$object.log"
status=$?
if ((!status)) && [[ $cached ]]; then cp "$object" "$cached.part" && mv "$cached.part" "$cached"; fi
cat "$object.log" >&2
# A test file with errors holds up no other. A compiler that was killed has found none.
if ((status)) && listed tests && ! grep -qE 'Killed signal|internal compiler error|memory exhausted' "$object.log"; then
    echo "$source" >>"$state/broken"
    build_empty
fi
exit $status
