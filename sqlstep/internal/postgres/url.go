package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/lib/pq"
)

// noFile cannot exist. Given no path at all, lib/pq would look for credentials in the home directory.
const noFile = os.DevNull + "/none"

func configure(source *url.URL, trusted bool) (pq.Config, error) {
	read := isolatedConfig
	if trusted {
		read = func(source *url.URL) (pq.Config, error) { return pq.NewConfig(source.String()) }
	}
	config, err := read(source)
	if err != nil {
		return pq.Config{}, fmt.Errorf("the source's URL cannot be used: %w", err)
	}
	config.SSLMode = cmp.Or(config.SSLMode, pq.SSLModePrefer)
	config.ApplicationName = cmp.Or(config.ApplicationName, "quern")
	config.ClientEncoding = "UTF8"
	config.Datestyle = "" // each transaction sets the output style, and keeps the server's order of day and month
	config.BinaryParameters = false
	return config, nil
}

// isolatedConfig reads the URL and nothing else: no environment variable, and no file.
func isolatedConfig(source *url.URL) (pq.Config, error) {
	config := pq.Config{
		Host: source.Hostname(), Port: 5432, User: source.User.Username(), Database: strings.TrimPrefix(source.Path, "/"),
		Passfile: noFile, SSLCert: noFile, SSLSNI: true,
	}
	config.Password, _ = source.User.Password()
	options, err := url.ParseQuery(source.RawQuery)
	if err != nil {
		return config, errors.New("its options are malformed")
	}
	if port := source.Port(); port != "" && !options.Has("port") {
		options.Set("port", port)
	}
	config.SSLInline = options.Get("sslinline") == "true"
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
	case strings.ContainsRune(config.User+config.Database+config.Options+config.ApplicationName, 0):
		return config, errors.New("it holds a NUL character")
	}
	return config, nil
}

func setOption(config *pq.Config, name, value string) error {
	plain := map[string]*string{
		"host": &config.Host, "user": &config.User, "password": &config.Password, "dbname": &config.Database,
		"options": &config.Options, "application_name": &config.ApplicationName,
	}
	certificates := map[string]*string{"sslcert": &config.SSLCert, "sslkey": &config.SSLKey, "sslrootcert": &config.SSLRootCert}
	switch {
	case plain[name] != nil:
		*plain[name] = value
	case certificates[name] != nil && (config.SSLInline || name == "sslrootcert" && value == "system"):
		*certificates[name] = value
	case certificates[name] != nil, name == "passfile", name == "service":
		return fmt.Errorf("the option %s reads a file on Quern's machine, which only the operator may ask for", name)
	case name == "port":
		port, err := strconv.ParseUint(value, 10, 16)
		if err != nil {
			return errors.New("its port is not a number up to 65535")
		}
		config.Port = uint16(port)
	case name == "sslmode":
		return setSSLMode(config, pq.SSLMode(value))
	case name == "search_path", strings.EqualFold(name, "timezone"):
		if strings.ContainsRune(value, 0) {
			return errors.New("it holds a NUL character")
		}
		if config.Runtime == nil {
			config.Runtime = map[string]string{}
		}
		config.Runtime[name] = value
	case name == "sslinline", name == "connect_timeout":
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
