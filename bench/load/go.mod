module pprof-diff/bench/load

go 1.18

require pprof-diff/examples v0.0.0

replace pprof-diff/examples => ../../examples/go
