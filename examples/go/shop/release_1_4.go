//go:build release1.4

package main

// New in this release: cheap products come first, and there are coupons. Neither costs memory.

import (
	"regexp"
	"sort"
)

const release = "release-1.4"

var couponPattern = regexp.MustCompile(`^(SPRING|SUMMER|AUTUMN|WINTER)-[0-9]{2,4}$`)

type features struct{}

func newFeatures([]*product) features { return features{} }

func (features) page(item *product) []byte { return appendPage(nil, item) }

func (features) rank(found []*product) []*product {
	sort.Slice(found, func(a, b int) bool { return found[a].Cents < found[b].Cents })
	return found
}

func (features) charge(placed order) int {
	if couponPattern.MatchString(placed.Coupon) {
		return placed.Product.Cents * 9 / 10
	}
	return placed.Product.Cents
}
