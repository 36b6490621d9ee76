// Package soundcode contains the benchmarks that measure the text rules: how often they object to sound code,
// and how long they take. Each claim is printed, since a false alarm can only be told by reading it.
//
//	ORANGU_FOLDERS=$(go env GOROOT)/src:/usr/lib/python3.11 go test -run '^$' -bench Folders -benchtime 1x
//	ORANGU_HISTORIES=$HOME/vite:$HOME/poetry go test -run '^$' -bench Histories -benchtime 1x
//	ORANGU_HISTORIES=$HOME/umami:$HOME/netbox go test -run '^$' -bench Infrastructure -benchtime 1x
//	go test -run '^$' -bench HundredFiles -benchtime 1x
package soundcode
