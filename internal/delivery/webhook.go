package delivery

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"quern/internal/refusal"
	"quern/internal/report"
	"quern/internal/store"
)

// webhookChannel posts JSON that is signed as Standard Webhooks says.
type webhookChannel struct{ posted }

const secretPrefix = "whsec_"

// Admit makes a secret for a recipient that brings none.
func (webhookChannel) Admit(ctx context.Context, to store.Recipient, rules Rules) (store.Recipient, error) {
	if to.Secret == "" {
		key := make([]byte, 32)
		_, _ = rand.Read(key)
		to.Secret = secretPrefix + base64.StdEncoding.EncodeToString(key)
	}
	if key, err := base64.StdEncoding.DecodeString(strings.TrimPrefix(to.Secret, secretPrefix)); err != nil || len(key) < 24 || len(key) > 64 {
		return to, refusal.New(refusal.Invalid, "A webhook's secret must be %s and then 24 to 64 bytes in base64.", secretPrefix)
	}
	return to, checkURL(ctx, to.Address, rules)
}

func (webhookChannel) Write(_ context.Context, message Message) ([]byte, error) {
	type data struct {
		Schedule string `json:"schedule"`
		Alert    string `json:"alert,omitempty"`
		Test     bool   `json:"test"`
		report.Document
	}
	kind := "schedule.report"
	if message.Alert != "" {
		kind = "schedule.alert"
	}
	return json.Marshal(map[string]any{
		"type": kind, "timestamp": message.DueAt.Format(time.RFC3339),
		"data": data{Schedule: message.Schedule, Alert: message.Alert, Test: message.Test, Document: message.Document},
	})
}

func (webhookChannel) Send(ctx context.Context, parcel Parcel) error {
	signer, err := standardwebhooks.NewWebhook(parcel.To.Secret)
	if err != nil {
		return Permanent("its secret cannot be read")
	}
	now := time.Now()
	signature, err := signer.Sign(parcel.ID, now, parcel.Body)
	if err != nil {
		return fmt.Errorf("sign the body: %w", err)
	}
	header := http.Header{}
	header.Set(standardwebhooks.HeaderWebhookID, parcel.ID)
	header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	err = post(ctx, parcel, header)
	// Any other status may be a receiver in the middle of a deploy.
	if reply, ok := errors.AsType[statusError](err); ok && reply.code == http.StatusGone {
		return Permanent("%w", err)
	}
	return err
}
