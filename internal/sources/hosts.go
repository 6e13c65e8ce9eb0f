package sources

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// hostRule is an entry of a tenant's allowed hosts: a name, *.domain, an address or *, each with an optional :port, or a CIDR range.
type hostRule struct {
	name, port string
	network    netip.Prefix
}

// CheckHostRule says what is wrong with an entry of a tenant's allowed hosts.
func CheckHostRule(text string) error {
	_, err := parseHostRule(text)
	return err
}

func parseHostRule(text string) (hostRule, error) {
	if network, err := netip.ParsePrefix(text); err == nil {
		return hostRule{network: network}, nil
	}
	host, port, err := net.SplitHostPort(text)
	if err != nil {
		host, port = text, ""
	} else if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return hostRule{}, fmt.Errorf("%q is not a host with a port's number", text)
	}
	if address, err := netip.ParseAddr(host); err == nil {
		return hostRule{port: port, network: netip.PrefixFrom(address, address.BitLen())}, nil
	}
	if host != "*" && !isHostName(strings.TrimPrefix(host, "*.")) {
		return hostRule{}, fmt.Errorf("%q is not a host name, *.domain, address, CIDR range or *", text)
	}
	return hostRule{name: strings.ToLower(host), port: port}, nil
}

var (
	hostName = regexp.MustCompile(`^([\pL\pN_][\pL\pN_-]*\.)*[\pL\pN_][\pL\pN_-]*\.?$`)
	// mistypedAddress is such as 10.0.0.256 or 10.0.0, which no name looks like.
	mistypedAddress = regexp.MustCompile(`^[\d.]+$`)
)

func isHostName(text string) bool {
	return hostName.MatchString(text) && !mistypedAddress.MatchString(text)
}

func (r hostRule) allowsName(host, port string) bool {
	suffix, wildcard := strings.CutPrefix(r.name, "*")
	return r.allowsPort(port) && r.name != "" && (host == r.name || wildcard && strings.HasSuffix(host, suffix))
}

func (r hostRule) allowsAddress(address netip.Addr, port string) bool {
	return r.allowsPort(port) && r.network.Contains(address.Unmap())
}

func (r hostRule) allowsPort(port string) bool { return r.port == "" || r.port == port }

// ErrHostNotAllowed is in the error for a host that a tenant may not reach.
var ErrHostNotAllowed = errors.New("the operator has not allowed this host for your tenant (allowed_hosts)")

// DialWithin checks every connection, and dials the very address that it checked, so that DNS cannot change in between.
func DialWithin(allowedHosts []string) func(ctx context.Context, network, address string) (net.Conn, error) {
	dialer := net.Dialer{Timeout: 10 * time.Second}
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		if !strings.HasPrefix(network, "tcp") {
			return nil, fmt.Errorf("%s: %w", address, ErrHostNotAllowed)
		}
		checked, err := AllowedAddress(ctx, allowedHosts, address)
		if err != nil {
			return nil, err
		}
		return dialer.DialContext(ctx, network, checked)
	}
}

// AllowedAddress checks a host:port without connecting, and gives what may be dialled for it.
func AllowedAddress(ctx context.Context, allowedHosts []string, address string) (string, error) {
	var rules []hostRule
	for _, text := range allowedHosts {
		if rule, err := parseHostRule(text); err == nil {
			rules = append(rules, rule)
		}
	}
	refusal := fmt.Errorf("%s: %w", address, ErrHostNotAllowed)
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return "", refusal
	}
	if slices.ContainsFunc(rules, func(r hostRule) bool { return r.allowsName(strings.ToLower(host), port) }) {
		return address, nil
	}
	if !slices.ContainsFunc(rules, func(r hostRule) bool { return r.network.IsValid() }) {
		return "", refusal
	}
	resolved, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return "", err
	}
	for _, ip := range resolved {
		if slices.ContainsFunc(rules, func(r hostRule) bool { return r.allowsAddress(ip, port) }) {
			return net.JoinHostPort(ip.Unmap().String(), port), nil
		}
	}
	return "", refusal
}
