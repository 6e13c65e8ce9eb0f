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

// tlsModes maps the spellings of the Go driver, the mysql client and PostgreSQL to the driver's.
var tlsModes = map[string]string{
	"false": "false", "disable": "false", "disabled": "false",
	"preferred": "preferred", "prefer": "preferred",
	"skip-verify": "skip-verify", "require": "skip-verify", "required": "skip-verify",
	"true": "true", "verify-full": "true", "verify_identity": "true",
}

// configure takes only the options it knows, as the driver has others that hand local files to the server.
func configure(source *url.URL, options engine.Options) (*mysql.Config, error) {
	config := mysql.NewConfig()
	config.Net, config.Addr = "tcp", net.JoinHostPort(source.Hostname(), cmp.Or(source.Port(), "3306"))
	config.User, config.DBName = source.User.Username(), strings.TrimPrefix(source.Path, "/")
	config.Passwd, _ = source.User.Password()
	config.TLSConfig, config.DialFunc, config.Logger = "preferred", options.Dial, &mysql.NopLogger{}
	for name, values := range source.Query() {
		switch {
		case name == "tls", name == "sslmode", name == "ssl-mode":
			if config.TLSConfig = tlsModes[strings.ToLower(values[0])]; config.TLSConfig == "" {
				return nil, fmt.Errorf("%s must be disable, prefer, require or verify-full", name)
			}
		case name == "socket" && options.Trusted:
			config.Net, config.Addr = "unix", values[0]
		case name == "socket":
			return nil, errors.New("only the operator may use a Unix socket")
		case name == "charset", name == "parseTime", name == "connect_timeout": // common in URLs, and settled elsewhere
		default:
			return nil, fmt.Errorf("the option %q is not supported", name)
		}
	}
	if config.User == "" || config.Net == "tcp" && source.Hostname() == "" {
		return nil, errors.New("it must name a user and a host")
	}
	return config, nil
}
