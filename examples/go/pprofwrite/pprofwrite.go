// Package pprofwrite makes pprof files with known contents, for examples and tests.
package pprofwrite

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"os"
	"path/filepath"
	"sort"
	"strconv"
	"strings"
	"time"
)

// A Sample's Stack lists functions from the root to the leaf: "main.main;cache.Put:40". A frame
// may end with a line number. Its file is named after its package: "cache.go".
type Sample struct {
	Stack       string
	Values      []int64
	ObjectBytes int64 // the label "bytes" of Go's heap profiles, unless 0
	Labels      map[string]string
}

// A Profile's types are written "name/unit".
type Profile struct {
	SampleTypes []string
	PeriodType  string
	Period      int64
	Time        time.Time
	Duration    time.Duration
	BuildID     string
	Samples     []Sample
}

// Heap returns a Go heap profile of samples made by InUse. Its period of 1 says that every
// allocation was recorded; Go's default is 524288.
func Heap(samples ...Sample) Profile {
	return Profile{
		SampleTypes: []string{
			"alloc_objects/count", "alloc_space/bytes", "inuse_objects/count", "inuse_space/bytes",
		},
		PeriodType: "space/bytes",
		Period:     1,
		Samples:    samples,
	}
}

// InUse returns a heap sample of `count` live objects of `objectBytes` each.
func InUse(stack string, count, objectBytes int64) Sample {
	size := count * objectBytes
	return Sample{Stack: stack, Values: []int64{count, size, count, size}, ObjectBytes: objectBytes}
}

// At returns the profile with its time set.
func (p Profile) At(taken time.Time) Profile {
	p.Time = taken
	return p
}

// Write saves the profile gzipped, and makes the directory if need be.
func (p Profile) Write(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, p.Gzipped(), 0o644)
}

// Gzipped returns the profile as Go serves it.
func (p Profile) Gzipped() []byte {
	var out bytes.Buffer
	writer := gzip.NewWriter(&out)
	writer.Write(p.Plain())
	writer.Close()
	return out.Bytes()
}

// Plain returns the profile's protocol buffer. The field numbers are those of proto/profile.proto.
func (p Profile) Plain() []byte {
	e := encoder{texts: map[string]int64{}, functions: map[string]int64{}, frames: map[string]int64{}}
	e.text("")
	for _, sampleType := range p.SampleTypes {
		e.add(1, e.valueType(sampleType))
	}
	if p.BuildID != "" {
		e.mapping = 1
		e.add(3, message{}.number(1, e.mapping).number(5, e.text("/bin/program")).
			number(6, e.text(p.BuildID)).number(7, 1))
	}
	for _, sample := range p.Samples {
		e.add(2, e.sample(sample))
	}
	if p.PeriodType != "" {
		e.add(11, e.valueType(p.PeriodType))
	}
	if !p.Time.IsZero() {
		e.out = e.out.number(9, p.Time.UnixNano())
	}
	return e.out.number(10, int64(p.Duration)).number(12, p.Period)
}

type message []byte

func (m message) varint(value int64) message {
	var digits [binary.MaxVarintLen64]byte
	return append(m, digits[:binary.PutUvarint(digits[:], uint64(value))]...)
}

func (m message) number(field, value int64) message {
	return m.varint(field << 3).varint(value)
}

func (m message) nested(field int64, content []byte) message {
	return append(m.varint(field<<3|2).varint(int64(len(content))), content...)
}

// An encoder adds each string, function and location to the output when it is first used.
type encoder struct {
	out                      message
	texts, functions, frames map[string]int64
	mapping                  int64
}

func (e *encoder) add(field int64, content []byte) {
	e.out = e.out.nested(field, content)
}

func (e *encoder) text(text string) int64 {
	if _, known := e.texts[text]; !known {
		e.texts[text] = int64(len(e.texts))
		e.add(6, []byte(text))
	}
	return e.texts[text]
}

func (e *encoder) valueType(text string) message {
	name, unit, _ := strings.Cut(text, "/")
	return message{}.number(1, e.text(name)).number(2, e.text(unit))
}

func (e *encoder) function(name string) int64 {
	if e.functions[name] == 0 {
		e.functions[name] = int64(len(e.functions)) + 1
		directory, base := filepath.Split(name)
		pkg, _, _ := strings.Cut(base, ".")
		e.add(5, message{}.number(1, e.functions[name]).number(2, e.text(name)).
			number(4, e.text(directory+pkg+".go")).number(5, 1))
	}
	return e.functions[name]
}

func (e *encoder) location(frame string) int64 {
	if e.frames[frame] == 0 {
		e.frames[frame] = int64(len(e.frames)) + 1
		name, line := frame, int64(0)
		if colon := strings.LastIndexByte(frame, ':'); colon >= 0 {
			if number, err := strconv.ParseInt(frame[colon+1:], 10, 64); err == nil {
				name, line = frame[:colon], number
			}
		}
		e.add(4, message{}.number(1, e.frames[frame]).number(2, e.mapping).
			nested(4, message{}.number(1, e.function(name)).number(2, line)))
	}
	return e.frames[frame]
}

func (e *encoder) sample(sample Sample) message {
	var locations, values message
	frames := strings.Split(sample.Stack, ";")
	for i := len(frames) - 1; i >= 0; i-- {
		locations = locations.varint(e.location(frames[i]))
	}
	for _, value := range sample.Values {
		values = values.varint(value)
	}
	out := message{}.nested(1, locations).nested(2, values)
	if sample.ObjectBytes != 0 {
		out = out.nested(3, message{}.number(1, e.text("bytes")).number(3, sample.ObjectBytes))
	}
	var keys []string
	for key := range sample.Labels {
		keys = append(keys, key)
	}
	sort.Strings(keys)
	for _, key := range keys {
		out = out.nested(3, message{}.number(1, e.text(key)).number(2, e.text(sample.Labels[key])))
	}
	return out
}
