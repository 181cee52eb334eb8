# Goes before each of a solver's commands. Each command has a new shell, so this one takes up the folder, variables
# and functions of the last from $INPUT/state, and leaves its own in $OUTPUT for the next.
__swestream_files=("$INPUT/state" "$OUTPUT")
unset INPUT OUTPUT
# No process outlives a command, so the image's servers are started again, on the files that they left.
[[ ! -x /usr/local/bin/start-services ]] || /usr/local/bin/start-services

__swestream_save() {
    local - IFS=$'\n' __swestream_name
    set +euxv
    for __swestream_name in $(compgen -v); do
        case $__swestream_name in
        __swestream* | BASH* | COMP_* | EPOCH* | DIRSTACK | EUID | FUNCNAME | GROUPS | HISTCMD | IFS | LINENO) ;;
        PIPESTATUS | PPID | PWD | RANDOM | SECONDS | SHELLOPTS | SHLVL | SRANDOM | UID | _) ;;
        *) declare -p "$__swestream_name" ;;
        esac
    done
    declare -f
    printf '__swestream_old=$OLDPWD; builtin cd -- %q; export PWD OLDPWD=$__swestream_old\n' "$PWD"
} >|"${__swestream_files[1]}"

if [[ -s ${__swestream_files[0]} ]]; then
    unset $(compgen -e -X SHLVL)  # What the solver has unset must stay so.
    source "${__swestream_files[0]}" 2>/dev/null
fi
trap '{ __swestream_save; } 2>/dev/null' EXIT
