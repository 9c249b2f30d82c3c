package main

import (
	"fmt"
	"io"
	"log"
	"math/rand"
	"net/http"
	"time"
)

const (
	customerCount    = 4
	requestsPerVisit = 3
)

// startCustomers sends the shop about `rate` requests a second. The customers arrive together,
// so that they contend for its lock.
func startCustomers(origin string, rate int) {
	if rate <= 0 {
		return
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: customerCount}}
	pause := customerCount * requestsPerVisit * time.Second / time.Duration(rate)
	for customer := 0; customer < customerCount; customer++ {
		random := rand.New(rand.NewSource(time.Now().UnixNano() + int64(customer)))
		go func() {
			for range time.Tick(pause) {
				visit(client, origin, random)
			}
		}()
	}
}

func visit(client *http.Client, origin string, random *rand.Rand) {
	choice := fmt.Sprintf("id=%d&session=%d", random.Intn(productCount), random.Intn(sessionCount))
	for _, path := range [requestsPerVisit]string{
		"/search?q=" + goods[random.Intn(len(goods))],
		"/product?" + choice,
		"/checkout?coupon=SPRING-25&" + choice,
	} {
		response, err := client.Get(origin + path)
		if err != nil {
			log.Print(err)
			return
		}
		io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
}
