# Offers a list of words, @file or @side.
_pprof_diff_offer() {
    case $1 in
    @file) _files ;;
    @side) _alternative 'sides:side:(current previous latest)' 'files:profile:_files' ;;
    *) compadd -- "$@" ;;
    esac
}

local -a flags operands
if ((CURRENT == 2)) && [[ $words[2] != -* ]]; then
    _describe command summaries || _files
    return
fi

_pprof_diff_describe $words[2]
if (($#operands)); then
    shift words
    ((CURRENT--))
else
    _pprof_diff_describe diff
fi
local rest=${${(M)operands:#@*}:-@side}
_arguments -S $flags '--help[show flags and examples]' \
    "1:operand:{_pprof_diff_offer $operands}" "*:operand:{_pprof_diff_offer $rest}"
