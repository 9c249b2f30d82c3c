module pprof-diff/examples

go 1.18
