package main

// What every release has in common. The files release_*.go hold the rest.

import (
	"bytes"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"
)

const (
	productCount = 6000
	sessionCount = 2000
)

var (
	colours = strings.Fields("red green blue black white grey amber teal")
	goods   = strings.Fields("kettle lamp chair desk mug rug clock vase shelf stool bowl")
)

type product struct {
	ID          int
	Name        string
	Description string
	Cents       int
}

type order struct {
	Product *product
	Session int
	Coupon  string
}

type shop struct {
	features // differs from release to release

	catalog []*product
	index   map[string][]int // from a word to the products that have it

	mutex    sync.Mutex
	sessions [sessionCount][]byte
	sold     map[int]int
}

func newShop() *shop {
	s := &shop{catalog: loadCatalog(), sold: map[int]int{}}
	s.index = buildIndex(s.catalog)
	for session := range s.sessions {
		s.touchSession(session)
	}
	s.features = newFeatures(s.catalog)
	return s
}

func loadCatalog() []*product {
	catalog := make([]*product, productCount)
	for id := range catalog {
		name := colours[id%len(colours)] + " " + goods[id%len(goods)]
		catalog[id] = &product{
			ID:          id,
			Name:        name,
			Description: strings.Repeat("A fine "+name+" for any home. ", 60),
			Cents:       500 + id%9000,
		}
	}
	return catalog
}

func buildIndex(catalog []*product) map[string][]int {
	index := map[string][]int{}
	for _, item := range catalog {
		for _, word := range strings.Split(item.Description[:600], " ") {
			index[word] = append(index[word], item.ID)
		}
	}
	return index
}

// touchSession replaces a session's state, so sessions churn but never grow.
func (s *shop) touchSession(session int) {
	state := bytes.Repeat([]byte{byte(session)}, 2048)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.sessions[session] = state
}

// reserve holds the lock across a slow call, which gives the mutex and block profiles content.
func (s *shop) reserve(item *product) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	time.Sleep(time.Millisecond)
	s.sold[item.ID]++
}

func (s *shop) serveProduct(w http.ResponseWriter, r *http.Request) {
	s.touchSession(number(r, "session", sessionCount))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Write(s.page(s.catalog[number(r, "id", productCount)]))
}

func (s *shop) serveSearch(w http.ResponseWriter, r *http.Request) {
	var found []*product
	for _, id := range s.index[r.FormValue("q")] {
		if len(found) == 0 || found[len(found)-1].ID != id {
			found = append(found, s.catalog[id])
		}
		if len(found) == 10 {
			break
		}
	}
	writeJSON(w, s.rank(found))
}

func (s *shop) serveCheckout(w http.ResponseWriter, r *http.Request) {
	placed := order{
		Product: s.catalog[number(r, "id", productCount)],
		Session: number(r, "session", sessionCount),
		Coupon:  r.FormValue("coupon"),
	}
	s.reserve(placed.Product)
	writeJSON(w, map[string]int{"cents": s.charge(placed)})
}

func appendPage(page []byte, item *product) []byte {
	page = append(page, fmt.Sprintf("<h1>%s</h1><b>%d</b><p>", item.Name, item.Cents)...)
	return append(page, item.Description...)
}

// number reads a parameter as an index below limit.
func number(r *http.Request, name string, limit int) int {
	value, _ := strconv.ParseUint(r.FormValue(name), 10, 31)
	return int(value) % limit
}
