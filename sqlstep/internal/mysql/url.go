package mysql

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"

	"github.com/go-sql-driver/mysql"

	"quern/sqlstep/internal/engine"
)

// tlsMode says when a connection is encrypted, and what is checked then.
type tlsMode struct {
	off, optional bool
	verify        engine.Verification
}

// tlsModes has the spellings of the Go driver, the mysql client and PostgreSQL.
var tlsModes = map[string]tlsMode{
	"false": {off: true}, "disable": {off: true}, "disabled": {off: true},
	"preferred": {optional: true}, "prefer": {optional: true},
	"skip-verify": {}, "require": {}, "required": {},
	"verify-ca": {verify: engine.VerifyChain}, "verify_ca": {verify: engine.VerifyChain},
	"true": {verify: engine.VerifyHost}, "verify-full": {verify: engine.VerifyHost}, "verify_identity": {verify: engine.VerifyHost},
}

// configure takes only the options it knows, as the driver has others that hand local files to the server.
func configure(source *url.URL, options engine.Options) (*mysql.Config, error) {
	config := mysql.NewConfig()
	config.Net, config.Addr = "tcp", net.JoinHostPort(source.Hostname(), cmp.Or(source.Port(), "3306"))
	config.User, config.DBName = source.User.Username(), strings.TrimPrefix(source.Path, "/")
	config.Passwd, _ = source.User.Password()
	config.DialFunc, config.Logger = options.Dial, &mysql.NopLogger{}
	mode, given := tlsMode{optional: true}, engine.Certificates{}
	certificates := map[string]*string{
		"sslrootcert": &given.CA, "ssl-ca": &given.CA, "sslcert": &given.Client, "ssl-cert": &given.Client, "sslkey": &given.Key, "ssl-key": &given.Key,
	}
	// Query would drop a malformed option in silence, and that could be the CA.
	query, err := url.ParseQuery(source.RawQuery)
	if err != nil {
		return nil, errors.New("its options are malformed")
	}
	for name, values := range query {
		switch {
		case name == "tls", name == "sslmode", name == "ssl-mode":
			var known bool
			if mode, known = tlsModes[strings.ToLower(values[0])]; !known {
				return nil, fmt.Errorf("%s must be disable, prefer, require, verify-ca or verify-full", name)
			}
		case certificates[name] != nil:
			if *certificates[name], err = engine.ReadPEM(name, values[0], options.Trusted); err != nil {
				return nil, err
			}
		case name == "socket" && options.Trusted:
			config.Net, config.Addr = "unix", values[0]
		case name == "socket":
			return nil, errors.New("only the operator may use a Unix socket")
		case name == "charset", name == "parseTime", name == "sslinline", name == "connect_timeout": // common in URLs, and settled elsewhere
		default:
			return nil, fmt.Errorf("the option %q is not supported", name)
		}
	}
	if config.User == "" || config.Net == "tcp" && source.Hostname() == "" {
		return nil, errors.New("it must name a user and a host")
	}
	if !mode.off {
		config.AllowFallbackToPlaintext = mode.optional && given == engine.Certificates{}
		config.TLS, err = given.TLS(source.Hostname(), mode.verify)
	}
	return config, err
}
