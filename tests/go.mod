module pprof-diff/tests

go 1.18
