package result_test

import (
	"encoding/base64"
	"fmt"
	"strings"
	"testing"

	"github.com/connecta/connecta/domain/rawjson"
	"github.com/connecta/connecta/domain/redact"
	"github.com/connecta/connecta/domain/result"
)

func orders(count int) string {
	rows := make([]string, count)
	for i := range rows {
		rows[i] = fmt.Sprintf(`{"id":%d,"name":"row-%06d","email":"user%d@example.com","status":"%s","amount":%d,"region":"eu-west",`+
			`"createdAt":"2026-02-%02dT12:00:00Z","tags":["sample","t%d"],"note":"Renewal reviewed by team."}`,
			i, i, i, []string{"paid", "refunded", "void", "open"}[i%4], i, i%28+1, i%10)
	}
	return `{"items":[` + strings.Join(rows, ",") + `]}`
}

func prose(count int) string {
	return strings.Repeat("The café's \"winter menu\" starts on Monday, and the terrace closes.\n冬のメニューは月曜日に始まります。\n\tSee the notes from last week's meeting for what is still open, and for who has agreed to do it.\n", count)
}

// replyKinds each make a result of about 230 bytes a unit.
var replyKinds = []struct {
	name string
	make func(units int) string
}{
	{"json", func(n int) string { return texts(orders(n)) }},
	{"escaped", func(n int) string { return texts(strings.ReplaceAll(orders(n), "by team", `\u003cus%20`)) }},
	{"echoed-once", func(n int) string { return texts(strings.Replace(orders(n), "Renewal", token, 1)) }},
	{"echoed-in-every-row", func(n int) string { return texts(strings.ReplaceAll(orders(n), "Renewal", token)) }},
	{"structured", func(n int) string { return `{"content":[],"structuredContent":` + orders(n) + `}` }},
	{"twice", func(n int) string {
		return strings.TrimSuffix(texts(orders(n/2)), "}") + `,"structuredContent":` + orders(n/2) + `}`
	}},
	{"numbers", func(n int) string { return `{"structuredContent":{"samples":[` + strings.Repeat("1,", 110*n) + `1]}}` }},
	{"prose", func(n int) string { return texts(prose(n)) }},
	{"prose-in-ascii", func(n int) string {
		return rawjson.EscapeFunc(texts(prose(n*4/5)), func(r rune) bool { return r > '~' })
	}},
	{"image", func(n int) string {
		return `{"content":[{"type":"image","mimeType":"image/png","data":"` + base64.StdEncoding.EncodeToString([]byte(prose(n*3/4))) + `"}]}`
	}},
}

// BenchmarkReply takes a JSON-RPC reply to the content that is sent on: whole,
// as a preview, or as its first bytes. Time should grow as the bytes do.
func BenchmarkReply(b *testing.B) {
	secrets := redact.New([]string{token})
	for _, kind := range replyKinds {
		for _, size := range []struct {
			name  string
			units int
		}{{"1KB", 4}, {"23KB", 100}, {"300KB", 1300}, {"8MB", 34_000}} {
			b.Run(kind.name+"/"+size.name, func(b *testing.B) {
				reply := []byte(`{"jsonrpc":"2.0","id":2,"result":` + kind.make(size.units) + `}`)
				b.ReportAllocs()
				b.SetBytes(int64(len(reply)))
				for b.Loop() {
					message, _ := rawjson.Parse(reply)
					r, _ := result.Parse(message.Get("result"))
					r.Redact(secrets)
					if r.IsError() || len(r.PlanContent(defaults).Content(id)) == 0 || r.Format() == "" {
						b.Fatal("the result was misread")
					}
				}
			})
		}
	}
}
