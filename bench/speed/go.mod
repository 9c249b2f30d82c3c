module pprof-diff/bench/speed

go 1.18
