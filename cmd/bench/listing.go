package main

import (
	"encoding/json"
	"errors"
)

// listingSize is in bytes of compact JSON, and of the instructions' text.
type listingSize struct {
	MetaTools    int `json:"metaToolsBytes"`
	Instructions int `json:"instructionsBytes"`
	// Direct is that of all the catalogs' Tools, as their own servers list them.
	Direct int `json:"directBytes"`
	Tools  int `json:"tools"`
}

// measureListing compares what a client is given by the gateway, and by the servers behind it.
func measureListing(e endpoint, catalogs map[string]catalog) (size listingSize, err error) {
	for _, c := range catalogs {
		size.Direct, size.Tools = size.Direct+len(c.tools), size.Tools+c.count
	}
	c, err := connect(e)
	if err != nil {
		return size, err
	}
	defer c.close()
	var given struct {
		Instructions string
		Tools        json.RawMessage
	}
	err = errors.Join(c.request(initialize, &given), c.request(toolsList, &given))
	size.MetaTools, size.Instructions = len(given.Tools), len(given.Instructions)
	return size, err
}

func (s listingSize) markdown() string {
	return table([]string{"What a client is given", "Bytes"}, [][]string{
		{english.Sprintf("connecta's tool list (%d) and instructions (%d)", s.MetaTools, s.Instructions), english.Sprint(s.MetaTools + s.Instructions)},
		{english.Sprintf("The %d tools, listed directly", s.Tools), english.Sprint(s.Direct)},
	})
}
