# shellcheck shell=bash
# Completion for bash. Commands, options and examples come from the program itself.

# The first words of the entries under one heading of a help text. From CLI11 2.5 on, headings are in capitals
# and options are indented further.
_tacit_entries() { # HEADING TEXT
    sed -n "/^$1:/I,/^\$/s/^ \{2,10\}\(-h, *\)\?\([^ ]\+\).*/\2/p" <<<"$2"
}

_tacit() {
    local program=${COMP_WORDS[0]} typed=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local command=() help word words value
    program=${program/#\~/$HOME}
    help=$("$program" --help 2>/dev/null)
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        _tacit_entries Subcommands "$help" | grep -qxF -- "$word" || continue
        command+=("$word")
        help=$("$program" "${command[@]}" --help 2>/dev/null)
    done

    # What the previous word takes, if it is an option: DEVICE:{auto,cpu,gpu}, for instance.
    value=$(awk -v option="$previous" '$1 == option && index($0, "  " option " " $2) { print $2 }' <<<"$help")
    if [[ $previous == -* && $value == *"{"*"}"* ]]; then
        words=$(sed 's/.*{\(.*\)}.*/\1/; y/,/ /' <<<"$value")
    elif [[ $typed == -* ]]; then
        words=$(_tacit_entries Options "$help")
    elif [[ $previous == init ]]; then
        words=$("$program" init 2>/dev/null | sed '/^$/,$d; s/ .*//')
    else
        words=$(_tacit_entries Subcommands "$help")
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$typed")
}

# Where there is nothing to offer, the shell completes the names of files.
complete -o default -F _tacit tacit
