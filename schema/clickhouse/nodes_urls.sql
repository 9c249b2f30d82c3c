SELECT substitution FROM cluster({cluster}, system, macros) WHERE macro = 'pprof_diff_url'
