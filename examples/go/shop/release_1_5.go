//go:build !release1.3 && !release1.4

package main

// New in this release are four mistakes for pprof-diff to find:
//
//	prerenderPages        holds 24 MiB from the start
//	(*auditLog).record    leaks 32 KiB with every order
//	notifyWarehouse       leaks a goroutine with every order
//	isValidCoupon         compiles a regular expression on every call

import (
	"regexp"
	"sort"
	"sync"
)

const release = "release-1.5"

type features struct {
	pages [][]byte
	audit *auditLog
}

func newFeatures(catalog []*product) features {
	return features{pages: prerenderPages(catalog), audit: &auditLog{}}
}

func prerenderPages(catalog []*product) [][]byte {
	pages := make([][]byte, len(catalog))
	for id, item := range catalog {
		pages[id] = appendPage(make([]byte, 0, 4096), item)
	}
	return pages
}

func (f features) page(item *product) []byte { return f.pages[item.ID] }

func (features) rank(found []*product) []*product {
	sort.Slice(found, func(a, b int) bool { return found[a].Cents < found[b].Cents })
	return found
}

func (f features) charge(placed order) int {
	f.audit.record(placed)
	go notifyWarehouse(make(chan order), placed)
	if isValidCoupon(placed.Coupon) {
		return placed.Product.Cents * 9 / 10
	}
	return placed.Product.Cents
}

func isValidCoupon(coupon string) bool {
	return regexp.MustCompile(`^(SPRING|SUMMER|AUTUMN|WINTER)-[0-9]{2,4}$`).MatchString(coupon)
}

// notifyWarehouse waits for ever, because nothing reads the channel.
func notifyWarehouse(queue chan<- order, placed order) {
	queue <- placed
}

type auditLog struct {
	mutex   sync.Mutex
	entries [][]byte
}

// record keeps a short slice of a large buffer, and nothing ever trims the log.
func (a *auditLog) record(placed order) {
	entry := append(make([]byte, 0, 32<<10), placed.Product.Name...)
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.entries = append(a.entries, entry)
}
