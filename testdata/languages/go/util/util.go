package util

type lid struct{}

func (lid) Open() {}

type Box struct{ lid }

func New() (*Box, error) { return nil, nil }
