package profile

import (
	"context"
	"crypto/rand"
	"errors"
)

// CheckKeyring stores, reads and deletes an entry of its own in the system
// keyring. It returns false, and no error, if the computer has none.
func CheckKeyring(ctx context.Context) (present bool, err error) {
	const account = "doctor"
	k := keys{ring: systemKeyring{}}
	_, err = k.askKeyring(ctx, func() (string, error) {
		if err := k.ring.Set(account, rand.Text()); err != nil {
			return "", err
		}
		_, err := k.ring.Get(account)
		return "", errors.Join(err, k.ring.Delete(account))
	})
	if errors.Is(err, errNoKey) {
		return false, nil
	}
	return true, err
}
