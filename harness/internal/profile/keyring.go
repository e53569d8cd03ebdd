package profile

import (
	"runtime"
	"slices"

	"github.com/godbus/dbus/v5"
	"github.com/zalando/go-keyring"
)

// systemKeyring is the Keychain on macOS and the Secret Service elsewhere.
type systemKeyring struct{}

func (systemKeyring) Get(account string) (string, error) { return keyring.Get(keyringService, account) }

func (systemKeyring) Set(account, secret string) error {
	return keyring.Set(keyringService, account, secret)
}

func (systemKeyring) Delete(account string) error { return keyring.Delete(keyringService, account) }

func (systemKeyring) Present() bool {
	if runtime.GOOS == "darwin" {
		return true
	}
	// The library would start a bus of its own, whose keyring no later run could find.
	bus, err := dbus.SessionBusPrivateNoAutoStartup()
	if err != nil {
		return false
	}
	defer func() { _ = bus.Close() }()
	if bus.Auth(nil) != nil || bus.Hello() != nil {
		return false
	}
	return slices.ContainsFunc([]string{"ListNames", "ListActivatableNames"}, func(method string) bool {
		var names []string
		err := bus.BusObject().Call("org.freedesktop.DBus."+method, 0).Store(&names)
		return err == nil && slices.Contains(names, "org.freedesktop.secrets")
	})
}
