package main

import (
	"cmp"
	"context"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
)

// browser does what little of one the OAuth cases need.
type browser struct {
	client http.Client
	origin string
	// key is the session's, which the pages' scripts keep and send.
	key string
}

type page struct {
	url  *url.URL
	body string
}

var (
	sessionKey = regexp.MustCompile(`data-session-key="([^"]+)"`)
	formAction = regexp.MustCompile(`<form [^>]*action="([^"]+)"`)
	formField  = regexp.MustCompile(`<(?:input|button) [^>]*name="(\w+)" value="([^"]*)"`)
)

// signIn follows the link of `connecta login`.
func (r *rig) signIn(ctx context.Context, g gateway) (*browser, error) {
	link, err := r.output(ctx, g.site, "login")
	if err != nil {
		return nil, err
	}
	b := &browser{origin: originOf(g.url)}
	b.client.Jar, _ = cookiejar.New(nil) // it has no way to fail
	_, err = b.agree(ctx, link)
	return b, err
}

// agree opens a page, and presses the first button of its form.
func (b *browser) agree(ctx context.Context, address string) (page, error) {
	shown, err := b.send(ctx, http.MethodGet, address, "", "")
	action := formAction.FindStringSubmatch(shown.body)
	if err != nil || action == nil {
		return shown, cmp.Or(err, fmt.Errorf("%s has no form", shown.url))
	}
	fields := url.Values{}
	for _, field := range formField.FindAllStringSubmatch(shown.body, -1) {
		if !fields.Has(field[1]) {
			fields.Set(field[1], html.UnescapeString(field[2]))
		}
	}
	return b.submit(ctx, html.UnescapeString(action[1]), fields)
}

const formType = "application/x-www-form-urlencoded"

func (b *browser) submit(ctx context.Context, action string, fields url.Values) (page, error) {
	return b.send(ctx, http.MethodPost, action, formType, "connecta_key="+b.key+"&"+fields.Encode())
}

// send follows redirects, and proves the session to a page that asks.
func (b *browser) send(ctx context.Context, method, address, contentType, body string) (page, error) {
	if strings.HasPrefix(address, "/") {
		address = b.origin + address
	}
	request, err := http.NewRequestWithContext(ctx, method, address, strings.NewReader(body))
	if err != nil {
		return page{}, err
	}
	request.Header = http.Header{"Accept": {"text/html"}, "Origin": {b.origin}, "Content-Type": {contentType}}
	response, err := b.client.Do(request)
	if err != nil {
		return page{}, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	shown := page{response.Request.URL, string(text)}
	if key := sessionKey.FindStringSubmatch(shown.body); key != nil {
		b.key = key[1]
	}
	switch resume := "connecta_resume=" + b.key; {
	case strings.Contains(shown.body, `<form method="post" data-resume>`) && (body != resume || shown.url.String() != address):
		return b.send(ctx, http.MethodPost, shown.url.String(), formType, resume)
	case response.StatusCode/100 != 2:
		return shown, fmt.Errorf("%s: %s", shown.url.Path, response.Status)
	}
	return shown, err
}
