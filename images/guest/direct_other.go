//go:build !linux

package guest

import "io"

// Only Linux lets a program make its own system calls.
func directly(conn io.ReadWriter) io.ReadWriter { return conn }
