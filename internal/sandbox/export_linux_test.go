package sandbox

// AsOnOldestKernel gives a sandbox that uses only what the oldest kernel that its method accepts would offer.
func (s *Sandbox) AsOnOldestKernel() *Sandbox {
	old := *s
	old.landlockVersion = 0
	if s.method == Landlock {
		old.landlockVersion = landlockSignals
	}
	return &old
}

// HasUnixSockets reports whether a job can make Unix sockets of its own.
func (s *Sandbox) HasUnixSockets() bool {
	return s.method == Bubblewrap || s.landlockVersion >= landlockSockets
}
