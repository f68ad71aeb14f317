// Package connect holds what the clients of all servers share: TLS, a user and a
// password, and a time-out. For a server named "redis" the flags are
//
//	--redis-tls  --redis-ca FILE  --redis-cert FILE  --redis-key FILE
//	--redis-user NAME  --redis-password-file FILE  --redis-timeout DURATION
//
// and the password may also be in QUARRY_REDIS_PASSWORD. No flag or address takes a
// password, since other users can read a process's arguments.
package connect

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"
)

// DefaultTimeout is how long a server may be silent or out of reach.
const DefaultTimeout = 30 * time.Second

// Options says how to reach a server. The zero value is plain TCP with no user.
type Options struct {
	// TLS is implied by any of the files, which are in PEM. CAFile replaces the
	// system's authorities. CertFile and KeyFile identify the client.
	TLS                       bool
	CAFile, CertFile, KeyFile string
	User                      string
	// Password comes before PasswordFile, and that before the environment.
	Password     Secret
	PasswordFile string
	// Timeout is [DefaultTimeout] if 0.
	Timeout time.Duration
}

// AddFlags adds the flags of a server, whose name is in lower case.
func (o *Options) AddFlags(flags *pflag.FlagSet, server string) {
	flags.BoolVar(&o.TLS, server+"-tls", false, "connect with TLS")
	flags.StringVar(&o.CAFile, server+"-ca", "", "connect with TLS, and trust the authorities in this PEM `FILE`")
	flags.StringVar(&o.CertFile, server+"-cert", "", "connect with TLS, and show the client certificate in this PEM `FILE`")
	flags.StringVar(&o.KeyFile, server+"-key", "", "the PEM `FILE` of that certificate's key, if it is apart")
	flags.StringVar(&o.User, server+"-user", "", "log in as `NAME`")
	flags.StringVar(&o.PasswordFile, server+"-password-file", "", "read the password from `FILE` (default from "+variable(server)+")")
	flags.DurationVar(&o.Timeout, server+"-timeout", DefaultTimeout, "give up when the server has not answered for this `DURATION`")
}

func variable(server string) string { return "QUARRY_" + strings.ToUpper(server) + "_PASSWORD" }

// Settings is [Options] with its files and the environment read.
type Settings struct {
	// TLS is nil for plain TCP.
	TLS      *tls.Config
	User     string
	Password Secret
	Timeout  time.Duration
}

// Load reads the password and the certificates of a server.
func (o Options) Load(server string) (s Settings, err error) {
	s = Settings{User: o.User, Password: o.Password, Timeout: cmp.Or(o.Timeout, DefaultTimeout)}
	switch {
	case o.Timeout < 0:
		return s, fmt.Errorf("--%s-timeout is %v: it must be positive", server, o.Timeout)
	case s.Password.Reveal() != "":
	case o.PasswordFile == "":
		s.Password = NewSecret(os.Getenv(variable(server)))
	default:
		text, err := os.ReadFile(o.PasswordFile)
		if err != nil { // the path is left out, since it may be the password itself
			return s, fmt.Errorf("--%s-password-file cannot be read: %w", server, errors.Unwrap(err))
		}
		s.Password = NewSecret(strings.TrimRight(strings.TrimPrefix(string(text), "\ufeff"), "\r\n"))
	}
	if o.TLS || o.CAFile != "" || o.CertFile != "" || o.KeyFile != "" {
		s.TLS, err = o.loadTLS(server)
	}
	return s, err
}

func (o Options) loadTLS(server string) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if o.CAFile != "" {
		text, err := os.ReadFile(o.CAFile)
		if err != nil {
			return nil, fmt.Errorf("--%s-ca: %w", server, err)
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("--%s-ca: %s holds no certificate in PEM", server, o.CAFile)
		}
	}
	if o.CertFile != "" || o.KeyFile != "" {
		pair, err := tls.LoadX509KeyPair(o.CertFile, cmp.Or(o.KeyFile, o.CertFile))
		if err != nil {
			return nil, fmt.Errorf("--%s-cert and --%[1]s-key: %w", server, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// CheckAddress refuses an address or URL that may hold a password, and does not
// quote it. Call it before the address is parsed or printed, and not from a flag's
// Set method, whose errors quote the value.
func CheckAddress(server, address string) error {
	if strings.ContainsAny(address, "@?") {
		return fmt.Errorf("the %s address must hold no user, password or query: use --%[1]s-user, and %s or --%[1]s-password-file", server, variable(server))
	}
	return nil
}
