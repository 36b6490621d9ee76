// Command orangu reviews code and reports on repositories.
package main

import (
	"os"

	"github.com/orangu/orangu/cmd/orangu/internal/cli"
)

func main() { os.Exit(cli.Main()) }
