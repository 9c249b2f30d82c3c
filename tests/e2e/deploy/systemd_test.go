package deploy

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "pprof-diff/tests/e2e/harness"
)

func TestUnitsAreValidAndHardened(t *testing.T) {
	tool := New(t)
	verify := []string{"verify", "--recursive-errors=no", "--man=no"}
	for _, name := range []string{"pprof-diff.service", "pprof-diff-once.service", "pprof-diff-once.timer"} {
		unit := regexp.MustCompile(`(?m)^(Exec\w+=)pprof-diff`).
			ReplaceAllString(shipped(t, "systemd/"+name), "${1}"+tool.Program)
		verify = append(verify, tool.WriteFile(name, unit))
	}
	if exec.Command("systemd-analyze", "--recursive-errors=no", "--version").Run() != nil {
		SkipWithout(t, "systemd-analyze 250 or later")
	}
	Output(t, "", "systemd-analyze", verify...)
	for _, name := range []string{"pprof-diff.service", "pprof-diff-once.service"} {
		// An exposure of at most 2.0, on a scale on which a plain unit has 9.6.
		Output(t, "", "systemd-analyze", "security", "--offline=true", "--threshold=20", tool.Path(name))
	}
}

func TestSysusersMakesTheUnitsUser(t *testing.T) {
	root := New(t)
	root.WriteFile("etc/passwd", "")
	said := Output(t, "", "sh", "-c", `systemd-sysusers --dry-run --root "$0" "$1" 2>&1`, root.Dir,
		shippedPath("systemd/sysusers.conf"))
	Contains(t, strings.ReplaceAll(said, "'", ""),
		"Creating user "+find(t, shipped(t, "systemd/pprof-diff.service"), `^User=(.*)`)+" ")
}

// A test cannot make the system's store, so this looks for its path in the program.
func TestUnitsWriteWhereReportsLook(t *testing.T) {
	program := Output(t, "", "cat", Program())
	for _, name := range []string{"pprof-diff.service", "pprof-diff-once.service"} {
		unit := shipped(t, "systemd/"+name)
		store := find(t, unit, `^Environment=PPROF_DIFF_DB=(.*)`)
		if !strings.Contains(program, store+"\x00") {
			t.Errorf("%s writes %s, which the program does not know", name, store)
		}
		if want := "/var/lib/" + find(t, unit, `^StateDirectory=(.*)`); filepath.Dir(store) != want {
			t.Errorf("%s can write only in %s", name, want)
		}
	}
}

// script turns a unit's environment and its commands of one kind into shell.
func script(unit, key string) (text string) {
	for _, line := range strings.Split(unit, "\n") {
		switch name, value, _ := strings.Cut(line, "="); name {
		case "Environment":
			text += "export " + value + "\n"
		case key:
			text += value + "\n"
		}
	}
	return text
}

func TestServiceStartsReloadsAndStops(t *testing.T) {
	unit := shipped(t, "systemd/pprof-diff.service")
	for _, command := range []string{"collect", "serve"} {
		t.Run(command, func(t *testing.T) {
			m := newMachine(t)
			service := m.shell(script(unit, "") + "COMMAND=" + command + "\nexec " +
				find(t, unit, `^ExecStart=(.*)`))
			m.waitForTheShopsProfiles()
			WaitForPort(t, m.listen)
			Contains(t, Get(t, "http://"+m.listen+"/metrics"), "pprof_diff_target_up")

			reload := fmt.Sprintf("MAINPID=%d\n%s", service.PID, script(unit, "ExecReload"))
			config := m.ReadFile("config.yaml")
			m.WriteFile("config.yaml", config+"\nmisspelt: 1\n")
			if m.shell(reload).Wait().Status == 0 {
				t.Error("reloading a bad file seemed to work")
			}
			m.WriteFile("config.yaml", strings.Replace(config, "my-service", "renamed", 1))
			m.shellOK(reload)
			Eventually(t, "the new name", func() bool {
				return strings.Contains(m.OK("list", "services"), "renamed")
			})
			if result := service.Stop(); result.Status != 0 {
				t.Errorf("stopped with %+v", result)
			}
		})
	}
}

func TestTimersServiceCollectsOnce(t *testing.T) {
	m := newMachine(t)
	m.shellOK(script(shipped(t, "systemd/pprof-diff-once.service"), "ExecStart"))
	m.waitForTheShopsProfiles()
}
