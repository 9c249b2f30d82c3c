module pprof-diff/bench/soak

go 1.18

require pprof-diff/tests v0.0.0

require pprof-diff/examples v0.0.0 // indirect

replace pprof-diff/tests => ../../tests

replace pprof-diff/examples => ../../examples/go
