// Package ui serves the dashboard: one HTML shell at every page's path, and the
// assets that `npm run build` leaves in dist. Both are public and hold no data.
// Nothing is read, parsed or compressed until a browser asks.
package ui

import (
	"bytes"
	"cmp"
	_ "embed"
	"html/template"
	"io"
	"net/http"
	"sync"

	"github.com/connecta/connecta/adapters/web"
	"github.com/connecta/connecta/domain/settings"
)

const (
	faviconPath = "/ui/favicon.svg"

	// There is no form-action, which Chromium applies to redirects too: the
	// sign-in form ends at a provider.
	pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src 'self'; " +
		"connect-src 'self'; base-uri 'none'; frame-ancestors 'none'"
	// An SVG that is opened by itself is a document, and could run scripts.
	imagePolicy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
)

var (
	//go:embed shell.html
	shellText string
	//go:embed favicon.svg
	ownFavicon string

	shell = sync.OnceValue(func() *template.Template { return template.Must(template.New("shell").Parse(shellText)) })
)

// Dashboard serves the pages.
type Dashboard struct {
	// Branding returns the settings in force.
	Branding func() settings.Branding
}

// Routes returns the routes. The pages are those of src/router.tsx.
func (d Dashboard) Routes() []web.Route {
	routes := []web.Route{
		{Pattern: "GET " + assetsPath + "{name}", Handler: serveAsset},
		{Pattern: "GET " + faviconPath, Handler: d.favicon},
	}
	for _, page := range []string{
		"{$}", "endpoints", "connectors", "connectors/{id}", "activity", "audit", "tokens", "settings", "access", "tools", "config",
	} {
		routes = append(routes, web.Route{Pattern: "GET /" + page, Handler: d.page})
	}
	return routes
}

func (d Dashboard) page(w http.ResponseWriter, _ *http.Request) {
	branding := d.Branding()
	var page bytes.Buffer
	err := shell().Execute(&page, map[string]any{
		"Branding": describe(branding), "Scheme": branding.Theme.ColorScheme, "ThemeColor": branding.ThemeColor,
		"SchemeScript": assetPath("scheme-*.js"), "Style": assetPath("style-*.css"), "Script": assetPath("app-*.js"),
		"Font": assetPath("hanken-grotesk-latin-wght-*.woff2"),
	})
	if err != nil {
		web.Error(w, http.StatusInternalServerError, "the page could not be made")
		return
	}
	web.HTML(w, http.StatusOK, pagePolicy, page.Bytes())
}

func (d Dashboard) favicon(w http.ResponseWriter, _ *http.Request) {
	header := w.Header()
	header.Set("Content-Type", "image/svg+xml")
	header.Set("Cache-Control", "max-age=3600")
	header.Set("Content-Security-Policy", imagePolicy)
	_, _ = io.WriteString(w, cmp.Or(d.Branding().FaviconSVG, ownFavicon)) // a client that has gone cannot be told
}
