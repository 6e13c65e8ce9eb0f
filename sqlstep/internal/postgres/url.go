package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"

	"github.com/lib/pq"
)

// noFile cannot exist. Given no path at all, lib/pq would look for credentials in the home directory.
const noFile = os.DevNull + "/none"

// settings is what a source's URL says.
type settings struct {
	pq.Config
	// searchPath is a list of literals. Each transaction sets it, as a pooler refuses it on connecting.
	searchPath          string
	wantsChannelBinding bool
	mode                pq.SSLMode // as SSLMode was before it came to name a registered tls.Config
	tlsKey              string
}

// foreignOptions are in the URLs that hosting services hand out. They tune other clients, and change no result.
var foreignOptions = strings.Fields(`pgbouncer supa connection_limit pool_timeout socket_timeout statement_cache_size prepareThreshold
	keepalives keepalives_idle keepalives_interval keepalives_count tcp_user_timeout connect_timeout`)

func configure(source *url.URL, trusted bool) (*settings, error) {
	options, err := url.ParseQuery(source.RawQuery)
	if err != nil {
		return nil, errors.New("its options are malformed")
	}
	s := &settings{}
	if err := s.takeOwn(options); err != nil {
		return nil, err
	}
	if trusted {
		rest := *source
		rest.RawQuery = options.Encode()
		s.Config, err = pq.NewConfig(rest.String())
	} else {
		s.Config, err = isolatedConfig(source, options)
	}
	if err != nil {
		return nil, err
	}
	s.SSLMode = cmp.Or(s.SSLMode, pq.SSLModePrefer)
	s.ApplicationName = cmp.Or(s.ApplicationName, "quern")
	s.ClientEncoding = "UTF8"
	s.Datestyle = "" // each transaction sets the output style, and keeps the server's order of day and month
	s.BinaryParameters = false
	return s, s.secure(trusted)
}

var schemaName = regexp.MustCompile(`"(?:[^"]|"")*"|[^,\s]+`)

// takeOwn removes the options that lib/pq would pass on to the server, which does not know them.
func (s *settings) takeOwn(options url.Values) error {
	take := func(name string) string {
		defer options.Del(name)
		return options.Get(name)
	}
	for _, name := range foreignOptions {
		options.Del(name)
	}
	if take("gssencmode") == "require" {
		return errors.New("GSSAPI encryption is not supported; use sslmode")
	}
	if take("ssl") == "true" && !options.Has("sslmode") {
		options.Set("sslmode", "require")
	}
	s.wantsChannelBinding = take("channel_binding") == "require"
	path := cmp.Or(take("search_path"), take("currentSchema"))
	if schema := take("schema"); schema != "" && path == "" {
		path = pq.QuoteIdentifier(schema)
	}
	if strings.ContainsRune(path, 0) {
		return errors.New("it holds a NUL character")
	}
	var schemas []string
	for _, name := range schemaName.FindAllString(path, -1) {
		if len(name) > 1 && name[0] == '"' {
			name = strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
		} else {
			name = strings.ToLower(name)
		}
		schemas = append(schemas, pq.QuoteLiteral(name))
	}
	s.searchPath = strings.Join(schemas, ", ")
	return nil
}

// isolatedConfig reads the URL and nothing else: no environment variable, and no file.
func isolatedConfig(source *url.URL, options url.Values) (pq.Config, error) {
	config := pq.Config{
		Host: source.Hostname(), Port: 5432, User: source.User.Username(), Database: strings.TrimPrefix(source.Path, "/"),
		Passfile: noFile, SSLSNI: true,
	}
	config.Password, _ = source.User.Password()
	if port := source.Port(); port != "" && !options.Has("port") {
		options.Set("port", port)
	}
	for name := range options {
		if err := setOption(&config, name, options.Get(name)); err != nil {
			return config, err
		}
	}
	if config.SSLRootCert == "system" {
		config.SSLMode = pq.SSLModeVerifyFull
	}
	switch {
	case config.Host == "" || strings.ContainsAny(config.Host, "/@,"):
		return config, errors.New("it must name one host; only the operator may use a Unix socket")
	case config.User == "":
		return config, errors.New("it names no user")
	case strings.ContainsRune(config.User+config.Database+config.Options+config.ApplicationName+config.Runtime["timezone"], 0):
		return config, errors.New("it holds a NUL character")
	}
	return config, nil
}

func setOption(config *pq.Config, name, value string) error {
	plain := map[string]*string{
		"host": &config.Host, "user": &config.User, "password": &config.Password, "dbname": &config.Database,
		"options": &config.Options, "application_name": &config.ApplicationName,
		"sslcert": &config.SSLCert, "sslkey": &config.SSLKey, "sslrootcert": &config.SSLRootCert, // which secure checks
	}
	switch {
	case plain[name] != nil:
		*plain[name] = value
	case name == "passfile", name == "service":
		return fmt.Errorf("the option %s reads a file on Quern's machine, which only the operator may ask for", name)
	case name == "port":
		port, err := strconv.ParseUint(value, 10, 16)
		if err != nil {
			return errors.New("its port is not a number up to 65535")
		}
		config.Port = uint16(port)
	case name == "sslmode":
		return setSSLMode(config, pq.SSLMode(value))
	case strings.EqualFold(name, "timezone"):
		config.Runtime = map[string]string{"timezone": value}
	case name == "sslinline": // PEM text is known by its first line
	default:
		return fmt.Errorf("the option %q is not supported", name)
	}
	return nil
}

func setSSLMode(config *pq.Config, mode pq.SSLMode) error {
	switch mode {
	case pq.SSLModeDisable, pq.SSLModeAllow, pq.SSLModePrefer, pq.SSLModeRequire, pq.SSLModeVerifyCA, pq.SSLModeVerifyFull:
		config.SSLMode = mode
		return nil
	default:
		return errors.New("sslmode must be disable, allow, prefer, require, verify-ca or verify-full")
	}
}
