// Command toolref prints the tool reference, docs/tools.md.
package main

import (
	"fmt"

	"porthole/harness/internal/tools"
)

func main() { fmt.Print(tools.Reference()) }
