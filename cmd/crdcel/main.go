// Command crdcel is controller-gen plus CEL.
package main

import (
	"os"

	"github.com/crdcel/crdcel/pkg/cli"
)

func main() {
	os.Exit(cli.Main())
}
