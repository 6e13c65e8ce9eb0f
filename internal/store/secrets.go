package store

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/crypto/argon2"
)

func newSealer(secretKey string) (cipher.AEAD, error) {
	if secretKey == "" {
		return nil, errors.New("the secret key is empty")
	}
	key, err := hkdf.Key(sha256.New, []byte(secretKey), nil, "quern source url", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// newToken makes a key or a cookie of 256 random bits, for which a plain hash is enough.
func newToken(prefix string) string {
	random := make([]byte, 32)
	_, _ = rand.Read(random)
	return prefix + base64.RawURLEncoding.EncodeToString(random)
}

func hashToken(token string) []byte {
	hash := sha256.Sum256([]byte(token))
	return hash[:]
}

// The tag names the cost, so that a later one can be told apart.
const passwordScheme = "argon2id-t2-m19"

// hashing bounds the memory that a flood of sign-ins can take.
var hashing = make(chan struct{}, 4)

func hashPasswordWith(password, salt string) string {
	hashing <- struct{}{}
	defer func() { <-hashing }()
	return fmt.Sprintf("%s$%s$%x", passwordScheme, salt, argon2.IDKey([]byte(password), []byte(salt), 2, 19*1024, 1, 32))
}

func hashPassword(password string) string { return hashPasswordWith(password, rand.Text()) }

// passwordMatches takes as long for an empty hash, so that timing does not tell who is a member.
func passwordMatches(hash, password string) bool {
	salt, _, _ := strings.Cut(strings.TrimPrefix(hash, passwordScheme+"$"), "$")
	return subtle.ConstantTimeCompare([]byte(hashPasswordWith(password, salt)), []byte(hash)) == 1
}
