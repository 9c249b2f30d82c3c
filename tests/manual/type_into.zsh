# usage: zsh type_into.zsh bash|zsh TEXT
# Types "pprof-diff TEXT", Tab and Enter into a new shell, and prints the arguments that arrive.
zmodload zsh/zpty
if [[ $1 == bash ]]; then
    zpty shell bash --norc -i
    zpty -w shell 'source "$PAGES/bash/pprof-diff"'
else
    zpty shell zsh -f -i
    zpty -w shell 'fpath=("$PAGES/zsh" $fpath); autoload compinit; compinit -u'
fi
zpty -w shell 'pprof-diff() { printf "<%s<%s>%s>\n" "" "$*" ""; }; echo RE""ADY'
zpty -r shell seen '*READY*'
zpty -w shell "pprof-diff $2"$'\t'
zpty -r shell seen '*<<*>>*'
print -r -- ${${seen##*<<}%%>>*}
zpty -d shell
