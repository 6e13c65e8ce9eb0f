package main

import (
	"errors"
	"net/url"
	"os"
	"strings"

	"quern/internal/delivery"
)

// readDeliverySettings reads how schedules send mail, and where their links lead.
func readDeliverySettings() (mail *delivery.MailServer, publicURL string, err error) {
	publicURL = strings.TrimRight(strings.TrimSpace(os.Getenv("QUERN_PUBLIC_URL")), "/")
	address, err := url.Parse(publicURL)
	if publicURL != "" && (err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" || strings.ContainsAny(publicURL, "?#|@")) {
		return nil, "", errors.New("QUERN_PUBLIC_URL must be where people reach the UI, such as https://quern.example.com")
	}
	mail, err = delivery.ParseMailServer(strings.TrimSpace(os.Getenv("QUERN_SMTP_URL")), strings.TrimSpace(os.Getenv("QUERN_MAIL_FROM")))
	return mail, publicURL, err
}
