package window

import (
	"runtime"

	"github.com/ebitengine/purego"
	"github.com/ebitengine/purego/objc"
)

// AppKit runs only on the process's first thread, and only package initialisation is sure to be on it.
func init() { runtime.LockOSThread() } //nolint:gochecknoinits // See above.

type point struct{ X, Y float64 }

type size struct{ Width, Height float64 }

type rect struct {
	Origin point
	Size   size
}

func loadFrameworks() error {
	for _, name := range []string{"Cocoa", "WebKit"} {
		path := "/System/Library/Frameworks/" + name + ".framework/" + name
		if _, err := purego.Dlopen(path, purego.RTLD_GLOBAL|purego.RTLD_LAZY); err != nil {
			return err
		}
	}
	return nil
}

func class(name string) objc.ID { return objc.ID(objc.GetClass(name)) }

func send(to objc.ID, selector string, args ...any) objc.ID {
	return to.Send(objc.RegisterName(selector), args...)
}

func get[T any](from objc.ID, selector string, args ...any) T {
	return objc.Send[T](from, objc.RegisterName(selector), args...)
}

func alloc(name string) objc.ID { return send(class(name), "alloc") }

func nsString(text string) objc.ID { return send(class("NSString"), "stringWithUTF8String:", text) }

func goString(text objc.ID) string { return get[string](text, "UTF8String") }

func nsURL(address string) objc.ID { return send(class("NSURL"), "URLWithString:", nsString(address)) }

func onMainThread(work func()) {
	block := objc.NewBlock(func(objc.Block) { work() })
	defer block.Release() // The queue keeps a copy.
	send(send(class("NSOperationQueue"), "mainQueue"), "addOperationWithBlock:", block)
}
