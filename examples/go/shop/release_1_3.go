//go:build release1.3

package main

const release = "release-1.3"

type features struct{}

func newFeatures([]*product) features { return features{} }

func (features) page(item *product) []byte { return appendPage(nil, item) }

func (features) rank(found []*product) []*product { return found }

func (features) charge(placed order) int { return placed.Product.Cents }
