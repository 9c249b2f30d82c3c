package soak

// The services under watch, and a record of what was done to them.

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pprof-diff/tests/e2e/harness"
)

// A replica is one address, at which processes come and go.
type replica struct {
	*harness.Process
	service, address string
	versions         []string // of each process that has run here
}

type fleet struct {
	t              *testing.T
	shops, proxies []*replica
	binaries       map[string]string
}

// startFleet starts three example shops, which name their release, and two Traefiks, which do not.
func startFleet(t *testing.T) *fleet {
	f := &fleet{t: t, binaries: map[string]string{}}
	for _, version := range []string{"release-1.4", "release-1.5"} {
		f.binaries[version] = harness.BuildShop(t, version)
	}
	for _, version := range []string{"3.0.0", "3.6.9"} {
		f.binaries[version] = filepath.Join(harness.Conda(t, "traefik="+version), "traefik")
	}
	for len(f.shops) < 3 {
		f.shops = append(f.shops, f.add("shop", "release-1.4"))
	}
	for len(f.proxies) < 2 {
		f.proxies = append(f.proxies, f.add("traefik", "3.0.0"))
	}
	return f
}

func (f *fleet) all() []*replica {
	return append(append([]*replica{}, f.shops...), f.proxies...)
}

func (f *fleet) add(service, version string) *replica {
	r := &replica{service: service, address: harness.FreeAddress(f.t)}
	f.start(r, version)
	return r
}

func (f *fleet) start(r *replica, version string) {
	flags := "-rate=15 -lifetime=0 -listen="
	if r.service == "traefik" {
		flags = "--global.checknewversion=false --global.sendanonymoususage=false --api.insecure " +
			"--api.debug --metrics.prometheus --entrypoints.traefik.address="
	}
	r.Process = harness.Start(f.t, exec.Command(f.binaries[version], strings.Fields(flags+r.address)...))
	r.versions = append(r.versions, version)
	harness.WaitForPort(f.t, r.address)
}

func (f *fleet) deploy(replicas []*replica, version string) {
	for _, r := range replicas {
		r.Stop()
		f.start(r, version)
	}
}
