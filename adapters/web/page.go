package web

import (
	"bytes"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"html/template"
	"net/http"
)

var (
	//go:embed page.html
	layoutText string
	//go:embed page.css
	style string
	//go:embed page.js
	script string

	layout  = template.Must(template.New("page").Parse(layoutText))
	message = template.Must(template.New("message").Parse(`<p>{{.}}</p>`))

	// The policy has no form-action, which Chromium applies to redirects too: a
	// consent form ends at a client's address, whose scheme may be its own.
	policy = "default-src 'none'; style-src " + hashSource(style) + "; script-src " + hashSource(script) +
		"; img-src data:; base-uri 'none'; frame-ancestors 'none'"
)

func hashSource(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Page answers with a page whose heading is the title, and whose content is the
// body applied to data. Only page.js runs there, and only page.css styles it.
func Page(w http.ResponseWriter, status int, title string, body *template.Template, data any) {
	var content, page bytes.Buffer
	err := body.Execute(&content, data)
	if err == nil {
		err = layout.Execute(&page, map[string]any{
			"Title": title, "Style": template.CSS(style), "Script": template.JS(script), "Content": template.HTML(content.String()),
		})
	}
	if err != nil {
		Error(w, http.StatusInternalServerError, "the page could not be made")
		return
	}
	HTML(w, status, policy, page.Bytes())
}

// HTML answers with a whole page, which no cache may keep and no frame may show.
func HTML(w http.ResponseWriter, status int, policy string, page []byte) {
	header := w.Header()
	header.Set("Content-Type", "text/html; charset=utf-8")
	header.Set("Cache-Control", "no-store")
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Frame-Options", "DENY")
	header.Set("Referrer-Policy", "same-origin") // under no-referrer a form is posted with Origin: null
	w.WriteHeader(status)
	_, _ = w.Write(page) // a client that has gone cannot be told
}

// Message answers with a page of one paragraph.
func Message(w http.ResponseWriter, status int, title, text string) {
	Page(w, status, title, message, text)
}

// SeeOther sends a browser on, by an answer that no cache may keep.
func SeeOther(w http.ResponseWriter, location string) {
	w.Header().Set("Location", location)
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(http.StatusSeeOther)
}
