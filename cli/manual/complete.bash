# Adds what begins with the current word, from a list of words, @file or @side.
_pprof_diff_offer() {
    local words=$1
    if [[ $1 == @file || $1 == @side ]]; then
        compopt -o filenames 2>/dev/null
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
        words=
        [[ $1 == @side ]] && words='current previous latest'
    fi
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -W "$words" -- "$current")
}

_pprof_diff() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}
    local word command='' operands=@file
    local -A flags=()
    COMPREPLY=()

    # Bash makes three words of --flag=value.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
        [[ " $_pprof_diff_commands " == *" $word "* ]] && command=$word && break
    done
    _pprof_diff_describe "${command:-diff}"

    if [[ $previous == -* && ${flags[$previous]-@none} != @none ]]; then
        _pprof_diff_offer "${flags[$previous]}"
    elif [[ $current == -* ]]; then
        _pprof_diff_offer "${!flags[*]} --help"
    elif [[ $command == help ]]; then
        _pprof_diff_offer "$_pprof_diff_commands"
    elif [[ -z $command ]]; then
        _pprof_diff_offer "$_pprof_diff_commands"
        ((${#COMPREPLY[@]})) || _pprof_diff_offer @file
    elif [[ $operands != @* && " $operands " == *" $previous "* ]]; then
        _pprof_diff_offer @side
    else
        _pprof_diff_offer "$operands"
    fi
}

complete -F _pprof_diff pprof-diff
