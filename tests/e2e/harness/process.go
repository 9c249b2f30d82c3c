package harness

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A command that runs this long hangs.
const runLimit = 10 * time.Minute

// Sanitizers exit with 1, which is also an answer of pprof-diff's, so look for their reports.
var sanitizerReport = regexp.MustCompile(`(ERROR|WARNING|FATAL): \w+Sanitizer|:\d+: runtime error: `)

// A Process runs in the background, until the test ends at the latest.
type Process struct {
	PID            int
	t              testing.TB
	command        *exec.Cmd
	stdout, stderr output
	ended          chan struct{}
}

// Start starts any command, and keeps its output unless that already goes elsewhere.
func Start(t testing.TB, command *exec.Cmd) *Process {
	t.Helper()
	p := &Process{t: t, command: command, ended: make(chan struct{})}
	if command.Stdout == nil {
		command.Stdout = &p.stdout
	}
	if command.Stderr == nil {
		command.Stderr = &p.stderr
	}
	// The group lets Kill reach its children; the signal covers a test that crashes.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	Must(t, command.Start())
	p.PID = command.Process.Pid
	go func() {
		command.Wait() // its outcome is in ProcessState
		close(p.ended)
	}()
	t.Cleanup(func() {
		if p.Running() && t.Failed() {
			t.Logf("%q was running, and had said:\n%s", command.Args, p.Stderr())
		}
		if stderr := p.Kill().Stderr; sanitizerReport.MatchString(stderr) {
			t.Errorf("%q:\n%s", command.Args, stderr)
		}
	})
	return p
}

// Output runs any program in a directory, requires success and returns its standard output.
func Output(t testing.TB, dir, program string, arguments ...string) string {
	t.Helper()
	command := exec.Command(program, arguments...)
	command.Dir = dir
	result := Start(t, command).Wait()
	if result.Status != 0 {
		t.Fatalf("%q: exit status %d\n%s%s", command.Args, result.Status, result.Stdout, result.Stderr)
	}
	return result.Stdout
}

// Stdout returns the standard output so far.
func (p *Process) Stdout() string { return p.stdout.String() }

// Stderr returns the standard error so far.
func (p *Process) Stderr() string { return p.stderr.String() }

// Running says whether the process has yet to end.
func (p *Process) Running() bool {
	select {
	case <-p.ended:
		return false
	default:
		return true
	}
}

// Signal sends a signal to the process alone.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	Must(p.t, p.command.Process.Signal(signal))
}

// Wait waits for the process to end by itself.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(runLimit):
		p.t.Fatalf("%q hangs", p.command.Args)
	}
	return Result{p.Stdout(), p.Stderr(), p.command.ProcessState.ExitCode()}
}

// Stop sends SIGTERM and waits.
func (p *Process) Stop() Result {
	p.t.Helper()
	p.command.Process.Signal(syscall.SIGTERM) // fails only if it has ended
	return p.Wait()
}

// Kill ends the process and its children at once.
func (p *Process) Kill() Result {
	p.t.Helper()
	if p.Running() {
		syscall.Kill(-p.PID, syscall.SIGKILL)
	}
	return p.Wait()
}

// WaitForOutput waits until either stream matches a pattern, and returns the match and its groups.
func (p *Process) WaitForOutput(pattern string) (match []string) {
	p.t.Helper()
	wanted := regexp.MustCompile(pattern)
	Eventually(p.t, "output that matches "+pattern, func() bool {
		wasRunning := p.Running()
		text := p.Stdout() + p.Stderr()
		if match = wanted.FindStringSubmatch(text); match == nil && !wasRunning {
			p.t.Fatalf("%q ended without printing %s:\n%s", p.command.Args, pattern, text)
		}
		return match != nil
	})
	return match
}

type output struct {
	mutex sync.Mutex
	text  bytes.Buffer
}

func (o *output) Write(data []byte) (int, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	return o.text.String()
}
