// Package event defines the envelope of everything the log stores, the hash
// chain that binds a stream, and the contract that every log backend keeps.
package event

import (
	"strings"
	"time"
	"unicode/utf8"

	"github.com/connecta/connecta/domain/rawjson"
)

// Position orders events across streams. It is not dense, and it differs
// between stores. Zero is before the first event.
type Position int64

// Revision numbers a stream's events from 1. Zero is a stream with no events.
type Revision int64

// TimeLayout is the one spelling of an event's time: UTC, to the microsecond.
const TimeLayout = "2006-01-02T15:04:05.000000Z"

// Spell writes a time in TimeLayout.
func Spell(at time.Time) string { return at.UTC().Format(TimeLayout) }

// Storable replaces what SQL text cannot hold, NUL and bad UTF-8, with U+FFFD.
func Storable(text string) string {
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return text
	}
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// Actor is who caused an event.
type Actor struct {
	Kind      string `json:"kind"`
	ID        string `json:"id,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

// System is the actor of what the gateway does unasked.
var System = Actor{Kind: "system"}

// Event is one stored fact. Its bytes never change once appended.
type Event struct {
	// Position is given by the store, and is the only field outside the hash.
	Position  Position
	ID        string // a UUID, chosen before the first attempt to append
	Stream    string
	Revision  Revision
	Type      string
	Version   int // of the shape of Data
	Time      time.Time
	Actor     Actor
	RequestID string
	Data      []byte // one compact JSON object
	Hash      Hash
}

// Fact is the data of an event of a known type.
type Fact interface {
	EventType() (name string, version int)
}

// New wraps a fact in an envelope. Seal then gives it its place in a stream.
func New(id string, at time.Time, actor Actor, requestID string, fact Fact) Event {
	name, version := fact.EventType()
	return Event{
		ID:        id,
		Type:      name,
		Version:   version,
		Time:      at.UTC().Truncate(time.Microsecond),
		Actor:     actor,
		RequestID: requestID,
		Data:      rawjson.Marshal(fact),
	}
}

// CallStreamPrefix begins the name of every stream of call traffic.
const CallStreamPrefix = "calls-"

// CallStream names the stream that one process writes on one UTC day.
func CallStream(process string, at time.Time) string {
	return CallStreamPrefix + process + "-" + at.UTC().Format(dayLayout)
}

const dayLayout = "20060102"

// CallDay returns when the day of a call stream began.
func CallDay(stream string) (day time.Time, ofCalls bool) {
	day, err := time.Parse(dayLayout, stream[strings.LastIndexByte(stream, '-')+1:])
	return day, err == nil && strings.HasPrefix(stream, CallStreamPrefix)
}

// Scope selects the streams that a reader follows.
type Scope int

const (
	// AllStreams is the whole log.
	AllStreams Scope = iota
	// StateStreams leaves out call traffic, and costs nothing for it.
	StateStreams
)

// Covers reports whether a stream is in the scope.
func (s Scope) Covers(stream string) bool {
	return s == AllStreams || !strings.HasPrefix(stream, CallStreamPrefix)
}
