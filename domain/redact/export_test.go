package redact

var KnownAndGuessed = credentials
