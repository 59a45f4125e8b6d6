package connpool

// BusyAtOnce makes a TLS server count as busy from its first request.
func (p *Pool) BusyAtOnce() {
	if p.direct != nil {
		p.direct.secure.busyRate = 1
	}
}
